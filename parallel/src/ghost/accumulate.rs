//! The way back: the unrounded terms of ghosts go to their owners.

use std::any::TypeId;
use std::collections::HashMap;
use std::mem::take;

use bytemuck::cast_slice_mut;
use isofold_core::internal::{Cell, ItemList, Spill, in_standard_mode};
use isofold_core::{Error, ErrorKind, Result, Unrounded};

use super::GhostExchange;
use super::side::Side;
use super::sum_messages::SumMessages;
use crate::call::RankCall;
use crate::collectives::at_least;
use crate::engine::{Task, Yields};
use crate::transport::Step;
use crate::{OperationKind, Request};

/// What accumulations keep between calls.
pub(super) struct Accumulation {
    /// The owned items that are ghosts somewhere, each once.
    shared: ItemList,
    /// The place in that list of each item that the neighbours have.
    places: Vec<usize>,
    messages: SumMessages,
    /// The cells of one list.
    cells: Vec<u64>,
    open: Option<(Request<SumMessages>, ItemType)>,
}

/// The type of the terms, and the cells of one item.
type ItemType = (TypeId, usize);

#[derive(Default)]
struct Accumulate {
    messages: SumMessages,
    has_sent_spills: bool,
}

impl Task for Accumulate {
    fn has_next_step(&self) -> bool {
        !self.has_sent_spills
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        self.has_sent_spills = true;
        self.messages.exchange_spills()
    }
}

impl Yields<SumMessages> for Accumulate {
    fn finish(&mut self) -> SumMessages {
        take(&mut self.messages)
    }
}

impl GhostExchange {
    /// Takes the terms out of the ghosts of `sums`, and starts to send them to their owners. The
    /// ghosts are left with none, and more may be added to any item meanwhile. Collective.
    ///
    /// An ordinary float takes 16 bytes of a message.
    #[doc(alias = "reverse_comm", alias = "reduceFromGhostItems")]
    #[track_caller]
    pub fn start_accumulate<S: Unrounded>(&mut self, sums: &mut S) -> Result<()> {
        let call =
            RankCall::new(OperationKind::GhostExchange).named("accumulate").moving::<S::Term>();
        let item_cells = self.cells_of_an_item(&call, sums)?;
        let (ghosts, owned) = (&self.receives, &self.sends);
        let state = self.accumulation.get_or_insert_with(|| Accumulation::new(owned));
        if state.open.is_some() {
            return Err(self.world.refuse(&call, "the last accumulation was not finished"));
        }
        let messages = &mut state.messages;
        messages.lay_out(ghosts, owned, item_cells * size_of::<S::Cell>())?;
        let cells = cells_in::<S::Cell>(&mut state.cells, ghosts.len * item_cells)?;
        sums.read(Some(&ghosts.list), cells)?;
        messages.put_cells(ghosts, item_cells, cells);
        cells.fill(Cell::EMPTY);
        sums.write(Some(&ghosts.list), cells)?;
        messages.put_spills(ghosts, item_cells, take_spills_of_ghosts(sums, ghosts, item_cells));

        let bytes = messages.bytes_to_send();
        let request =
            self.world.start(call.with_len(item_cells), bytes, |task: &mut Accumulate| {
                task.messages = take(messages);
                task.has_sent_spills = !S::Cell::IS_PAIR;
                Ok(task.messages.exchange_cells())
            })?;
        state.open = Some((request, (TypeId::of::<S::Term>(), item_cells)));
        Ok(())
    }

    /// Waits for the open accumulation, and adds what has come to the owned items of `sums`, which
    /// must have items like those that it started with. Nothing is rounded.
    #[track_caller]
    pub fn finish_accumulate<S: Unrounded>(&mut self, sums: &mut S) -> Result<()> {
        let call = RankCall::new(OperationKind::GhostExchange).named("accumulate");
        let item_cells = self.cells_of_an_item(&call, sums)?;
        let is_alike =
            |(_, item): &mut (_, ItemType)| *item == (TypeId::of::<S::Term>(), item_cells);
        let state = self.accumulation.as_mut();
        let Some(((request, _), state)) =
            state.and_then(|state| Some((state.open.take_if(is_alike)?, state)))
        else {
            let problem = "no accumulation of items of this type and size is open";
            return Err(self.world.refuse(&call, problem));
        };
        state.messages = request.wait()?;
        state.add_received(&self.sends, item_cells, sums)
    }

    /// [`start_accumulate`](Self::start_accumulate) and
    /// [`finish_accumulate`](Self::finish_accumulate), with nothing between.
    ///
    /// ```
    /// # use isofold_core::{ExactSums, Result};
    /// # use isofold_parallel::{GhostExchange, Launcher};
    /// # Launcher::threads(3).launch(|world| -> Result<()> {
    /// // Each rank owns one cell, and has rank 0's as a ghost.
    /// let mut ghosts = GhostExchange::new(world, [world.rank() as u64], [0])?;
    /// let mut charge = ExactSums::<f64>::new(2);
    /// charge.add(1, [1e100, 0.1, -1e100][world.rank()]);
    /// ghosts.accumulate(&mut charge)?;
    /// assert_eq!(charge.values(), [if world.rank() == 0 { 0.1 } else { 0.0 }, 0.0]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn accumulate(&mut self, sums: &mut impl Unrounded) -> Result<()> {
        self.start_accumulate(sums)?;
        self.finish_accumulate(sums)
    }

    /// Checks that the array has every position.
    fn cells_of_an_item(&self, call: &RankCall, sums: &impl Unrounded) -> Result<usize> {
        let (items, cells) = sums.items_and_cells(self.sends.list.grid());
        self.require_items(call, format_args!("the array"), items, self.extent()).map(|()| cells)
    }
}

impl Accumulation {
    fn new(owned: &Side) -> Self {
        let mut shared = owned.list.indices().to_vec();
        shared.sort_unstable();
        shared.dedup();
        let place = |item| shared.binary_search(item).expect("it is listed");
        let places = owned.list.indices().iter().map(place).collect();
        Self {
            shared: ItemList::new(shared).on_grid(owned.list.grid()),
            places,
            messages: SumMessages::default(),
            cells: Vec::new(),
            open: None,
        }
    }

    /// Adds the cells and the spills that have arrived to the `owned` items of `sums`.
    fn add_received<S: Unrounded>(
        &mut self,
        owned: &Side,
        item_cells: usize,
        sums: &mut S,
    ) -> Result<()> {
        let Self { shared, places, messages, cells, .. } = self;
        let cells = cells_in::<S::Cell>(cells, shared.indices().len() * item_cells)?;
        sums.read(Some(shared), cells)?;

        // The place of a received cell in the list's cells, and in the array.
        let locate = |first_item: usize, cell: usize| {
            let (place, within) = (places[first_item + cell / item_cells], cell % item_cells);
            (place * item_cells + within, shared.indices()[place] * item_cells + within)
        };
        in_standard_mode(sums.spills(), |spills| {
            for (neighbour, (_, items)) in owned.neighbours.iter().enumerate() {
                let received = messages.cells_from(neighbour, items.len() * item_cells);
                for (number, &other) in received.iter().enumerate() {
                    let (listed, cell) = locate(items.start, number);
                    cells[listed].absorb(other, |lost| spills.push(Spill::new(cell, lost)));
                }
            }
        });
        if S::Cell::IS_PAIR {
            for (neighbour, (rank, items)) in owned.neighbours.iter().enumerate() {
                for spill in messages.spills_from(neighbour) {
                    if spill.cell() >= items.len() * item_cells {
                        let message = format!("rank {rank} accumulates other items");
                        return Err(Error::new(ErrorKind::Mismatch, message));
                    }
                    let (_, cell) = locate(items.start, spill.cell());
                    sums.spills().push(spill.moved_to(cell));
                }
            }
        }
        messages.free_spills();
        sums.write(Some(shared), cells)
    }
}

/// Room for so many cells.
fn cells_in<C: Cell>(words: &mut Vec<u64>, len: usize) -> Result<&mut [C]> {
    let bytes = len * size_of::<C>();
    let words = at_least(words, bytes.div_ceil(size_of::<u64>()))?;
    Ok(cast_slice_mut(&mut cast_slice_mut::<_, u8>(words)[..bytes]))
}

/// Takes the ghosts' spills out of `sums`. They come sorted, and count cells along the list.
fn take_spills_of_ghosts(
    sums: &mut impl Unrounded,
    ghosts: &Side,
    item_cells: usize,
) -> Vec<Spill> {
    let (all, mut taken) = (sums.spills().take(), Vec::new());
    let listed = if all.is_empty() { &[] } else { ghosts.list.indices() };
    let places: HashMap<usize, usize> = listed.iter().copied().zip(0..).collect();
    for spill in all {
        match places.get(&(spill.cell() / item_cells)) {
            Some(place) => {
                taken.push(spill.moved_to(place * item_cells + spill.cell() % item_cells))
            }
            None => sums.spills().push(spill),
        }
    }
    taken.sort_unstable_by_key(|spill| spill.cell());
    taken
}
