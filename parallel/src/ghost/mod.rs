//! Keeps copies of other ranks' items up to date.

mod accumulate;
mod cartesian;
mod directory;
mod fields;
mod halo;
mod migrate;
mod packing;
mod side;
mod sum_messages;

use std::fmt;
use std::mem::take;

use isofold_core::Result;

use crate::call::RankCall;
use crate::collectives::{Buffers, fit};
use crate::{OperationKind, Request, World};
use accumulate::Accumulation;
pub use cartesian::Cartesian;
pub use fields::{GhostFields, GhostFieldsMut, MigrantFields};
use packing::Packer;
use side::Side;

/// What errors call the making of an exchange.
const BUILDING: &str = "building a GhostExchange";

/// A plan for copying items from the ranks that own them into the ghosts of those that need them.
///
/// It is built once, and serves any fields with that numbering. An item of an array with several
/// dimensions is a row. All the fields of an exchange go in one message to each neighbour, and
/// exchanges allocate nothing after the first.
///
/// ```
/// use isofold_parallel::{GhostExchange, Launcher};
///
/// Launcher::threads(3).launch(|world| -> isofold_core::Result<()> {
///     // A ring of 6 cells. Each rank stores its own 2, then the cell on either side.
///     let first = 2 * world.rank() as u64;
///     let (left, right) = ((first + 5) % 6, (first + 2) % 6);
///     let mut ghosts = GhostExchange::new(world, first..first + 2, [left, right])?;
///
///     let mut cell = vec![first, first + 1, 0, 0];
///     let mut heat = vec![0.5; 4];
///     ghosts.start((&cell, &heat))?;
///     // Work on the interior.
///     ghosts.finish((&mut cell, &mut heat))?;
///     assert_eq!(cell[2..], [left, right]);
///     Ok(())
/// })?;
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[doc(alias("IVariableSynchronizer", "synchronize", "halo"))]
pub struct GhostExchange {
    world: World,
    sends: Side,
    receives: Side,
    /// The messages out and in, while no exchange is open.
    buffers: (Vec<u8>, Vec<u8>),
    open: Option<Request<(Vec<u8>, Vec<u8>)>>,
    packer: Packer,
    /// Made by the first `start_accumulate`.
    accumulation: Option<Accumulation>,
}

impl GhostExchange {
    /// For fields that hold the `owned` items and then the `ghosts`, each in the order of these
    /// global ids. Collective, and blocks.
    ///
    /// A ghost's id may repeat, and may be one of the rank's own. An id that is owned twice, or
    /// needed and not owned, is an error on every rank.
    #[track_caller]
    pub fn new(
        world: &World,
        owned: impl IntoIterator<Item = u64>,
        ghosts: impl IntoIterator<Item = u64>,
    ) -> Result<Self> {
        let owned: Vec<_> = owned.into_iter().zip(0..).collect();
        let ghosts = ghosts.into_iter().zip(owned.len()..);
        Self::with_positions(world, owned, ghosts)
    }

    /// [`new`](Self::new) for any layout, such as a grid inside its halo. Each item is a global id
    /// and a position in the local fields.
    ///
    /// `owned` may leave out the items that no rank needs. No other item may have a ghost's
    /// position.
    #[track_caller]
    pub fn with_positions(
        world: &World,
        owned: impl IntoIterator<Item = (u64, usize)>,
        ghosts: impl IntoIterator<Item = (u64, usize)>,
    ) -> Result<Self> {
        let call = RankCall::internal(BUILDING);
        let (sends, receives) = directory::connect(
            world,
            call,
            owned.into_iter().collect(),
            ghosts.into_iter().collect(),
        )?;
        Ok(Self::of_sides(world, sends, receives))
    }

    /// The number of this rank's ghosts.
    pub fn ghost_count(&self) -> usize {
        self.receives.len
    }

    fn of_sides(world: &World, sends: Side, receives: Side) -> Self {
        Self {
            world: world.share(),
            sends,
            receives,
            buffers: Default::default(),
            open: None,
            packer: Packer::default(),
            accumulation: None,
        }
    }

    /// Reads the items that other ranks need from `fields`, and starts to send them. The fields
    /// are free to change as soon as it returns. Collective.
    #[track_caller]
    pub fn start(&mut self, fields: impl GhostFields) -> Result<()> {
        self.start_from(RankCall::new(OperationKind::GhostExchange), &fields, self.extent())
    }

    /// Waits for the open exchange, and writes the ghosts of `fields`, which must have the item
    /// sizes of those that it started with.
    #[track_caller]
    pub fn finish(&mut self, mut fields: impl GhostFieldsMut) -> Result<()> {
        let call = RankCall::new(OperationKind::GhostExchange);
        if self.open.is_none() {
            return Err(self.world.refuse(&call, "`finish` was called with no exchange open"));
        }
        let mut expected = self.packer.item_bytes.iter();
        let mut matches = true;
        self.inspect(&call, &fields, self.extent(), |bytes| {
            matches &= expected.next() == Some(&bytes)
        })?;
        if !matches || expected.next().is_some() {
            let sizes = &self.packer.item_bytes;
            return Err(self.world.refuse(
                &call,
                format_args!(
                    "`finish` needs fields like those of `start`, with items of {sizes:?} bytes"
                ),
            ));
        }
        self.wait()?;
        self.unpack(&mut fields)
    }

    fn wait(&mut self) -> Result<()> {
        self.buffers = self.open.take().expect("an exchange is open").wait()?;
        Ok(())
    }

    fn unpack(&mut self, fields: &mut impl GhostFieldsMut) -> Result<()> {
        self.packer.unpack(&self.receives, fields, &self.buffers.1)
    }

    /// [`start`](Self::start) and [`finish`](Self::finish), with nothing between.
    #[track_caller]
    pub fn exchange(&mut self, fields: impl GhostFieldsMut) -> Result<()> {
        self.start_from(RankCall::new(OperationKind::GhostExchange), &fields, self.extent())?;
        self.finish(fields)
    }

    /// The fields must have `extent` items.
    fn start_from(
        &mut self,
        call: RankCall,
        fields: &impl GhostFields,
        extent: usize,
    ) -> Result<()> {
        if self.open.is_some() {
            return Err(self
                .world
                .refuse(&call, "`start` was called before the last exchange was finished"));
        }
        let mut item_bytes = take(&mut self.packer.item_bytes);
        item_bytes.clear();
        self.inspect(&call, fields, extent, |bytes| item_bytes.push(bytes))?;
        let total: usize = item_bytes.iter().sum();
        self.packer.item_bytes = item_bytes;

        fit(&mut self.buffers.0, self.sends.len.saturating_mul(total))?;
        fit(&mut self.buffers.1, self.receives.len.saturating_mul(total))?;
        self.packer.pack(&self.sends, fields, &mut self.buffers.0)?;

        let buffers = take(&mut self.buffers);
        self.open = Some(self.world.start(
            call.with_len(total),
            buffers.0.len(),
            |task: &mut Buffers<u8>| {
                (task.send, task.receive) = buffers;
                self.sends.messages(total, &mut task.sends);
                self.receives.messages(total, &mut task.receives);
                Ok(task.exchange())
            },
        )?);
        Ok(())
    }

    /// The items that a field needs in order to have every position.
    fn extent(&self) -> usize {
        self.sends.extent.max(self.receives.extent)
    }

    /// Checks that every field has `extent` items, and reports the size of its items.
    fn inspect(
        &self,
        call: &RankCall,
        fields: &impl GhostFields,
        extent: usize,
        mut report: impl FnMut(usize),
    ) -> Result<()> {
        let mut number = 0;
        fields.each(&mut |field| {
            let (items, item_bytes) = (field.layout)(self.sends.list.grid());
            self.require_items(call, format_args!("field {number}"), items, extent)?;
            number += 1;
            report(item_bytes);
            Ok(())
        })
    }

    fn require_items(
        &self,
        call: &RankCall,
        what: fmt::Arguments<'_>,
        items: usize,
        extent: usize,
    ) -> Result<()> {
        let problem = match self.sends.list.grid() {
            [] if items < extent => {
                format!("{what} has {items} items, but the exchange uses position {}", extent - 1)
            }
            grid @ [_, ..] if items != grid.iter().product::<usize>() => format!(
                "{what} does not fit this rank's grid of {grid:?}: its shape must start with those \
                 extents, or it must have an item for each cell"
            ),
            _ => return Ok(()),
        };
        Err(self.world.refuse(call, problem))
    }
}

impl fmt::Debug for GhostExchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GhostExchange")
            .field("sent", &self.sends.len)
            .field("ghosts", &self.receives.len)
            .finish_non_exhaustive()
    }
}
