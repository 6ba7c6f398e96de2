//! The values of one launch, and the record of the memory that it uses.

use std::sync::Arc;

use isofold_core::Result;

use super::{Label, RunQueue, SyncPoint};
use crate::backend::{Geometry, LaunchArgument, Module, Place, Stream};
use crate::memory::{Access, Block, Span};
use crate::program::Parameters;
use crate::{MemoryKind, invalid};

#[derive(Default)]
pub(crate) struct Lists {
    arguments: Vec<LaunchArgument>,
    values: Vec<u8>,
    uses: Vec<(Arc<Block>, Access)>,
}

/// The values of a launch, in the order of its parameters.
pub(crate) struct Arguments<'a> {
    queue: &'a RunQueue,
    lists: &'a mut Lists,
    /// Whether a `Size` has 32 bits.
    pub(super) narrow: bool,
    pub(super) fault_number: u32,
}

impl Parameters for Arguments<'_> {
    fn array(&mut self, _: &str, _: &str, span: Span<'_>, access: Access) -> Result<()> {
        let place = self.track(span, access)?;
        self.lists.arguments.push(LaunchArgument::Array(place));
        Ok(())
    }

    fn scratch(&mut self, _: &str, span: Span<'_>) -> Result<()> {
        self.pointer(span, Access::Write)
    }

    fn constant(&mut self, _: &str, _: &str, span: Span<'_>, _: usize, version: u64) -> Result<()> {
        let memory = self.track(span, Access::Read)?.memory;
        self.lists.arguments.push(LaunchArgument::Constant { memory, bytes: span.len(), version });
        Ok(())
    }

    fn value(&mut self, _: &str, _: &str, bytes: &[u8]) {
        self.bytes(bytes);
    }

    fn size(&mut self, _: &str, value: usize) {
        match self.narrow {
            true => self.bytes(&u32::try_from(value).expect("the form is narrow").to_ne_bytes()),
            false => self.bytes(&value.to_ne_bytes()),
        }
    }

    fn fault_record(&mut self) {
        let timeline = self.queue.timeline();
        let memory = timeline.stream.fault_memory();
        self.lists.arguments.push(LaunchArgument::Pointer(Place { memory, offset: 0 }));
        self.bytes(&self.fault_number.to_ne_bytes());
        self.bytes(&timeline.next_number().to_ne_bytes());
    }
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(queue: &'a RunQueue, lists: &'a mut Lists) -> Self {
        Self { queue, lists, narrow: false, fault_number: 0 }
    }

    /// Binds a copy of a value's bytes.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let start = self.lists.values.len();
        self.lists.values.extend_from_slice(bytes);
        self.lists.arguments.push(LaunchArgument::Value(start..self.lists.values.len()));
    }

    pub(crate) fn pointer(&mut self, span: Span<'_>, access: Access) -> Result<()> {
        let place = self.track(span, access)?;
        self.lists.arguments.push(LaunchArgument::Pointer(place));
        Ok(())
    }

    fn track(&mut self, span: Span<'_>, access: Access) -> Result<Place> {
        if let Some(block) = span.block_on(self.queue)? {
            if block.kind() == MemoryKind::Host {
                return Err(invalid(format!(
                    "kernels on {} cannot reach an array in host memory; \
                     make it in device, pinned or unified memory",
                    self.queue.device().info.id()
                )));
            }
            self.lists.uses.push((Arc::clone(block), access));
        }
        Ok(span.place())
    }

    /// Queues `work` in order with the other uses of the bound arrays.
    pub(crate) fn submit(
        &self,
        label: Label,
        work: &mut dyn FnMut(&dyn Stream) -> Result<()>,
    ) -> Result<SyncPoint> {
        let uses = self.lists.uses.iter().map(|(block, access)| (block, *access));
        self.queue.submit(uses, label, work)
    }

    /// Launches each of the module's entries that has a geometry.
    ///
    /// # Safety
    /// The arguments match the parameters, and the kernels are sound on them.
    pub(crate) unsafe fn launch(
        &self,
        module: &mut dyn Module,
        grids: &[Option<Geometry>],
        label: Label,
    ) -> Result<SyncPoint> {
        self.queue.runner().0.tally.launches.add(grids.iter().flatten().count());
        self.submit(label, &mut |_| {
            grids.iter().enumerate().try_for_each(|(entry, &grid)| {
                let Some(grid) = grid else { return Ok(()) };
                // SAFETY: the arguments match by this function's contract, and the recorded uses
                // keep their memory allocated and in order.
                unsafe { module.launch(entry, grid, &self.lists.arguments, &self.lists.values) }
            })
        })
    }
}

impl Drop for Arguments<'_> {
    fn drop(&mut self) {
        self.lists.arguments.clear();
        self.lists.values.clear();
        self.lists.uses.clear();
    }
}
