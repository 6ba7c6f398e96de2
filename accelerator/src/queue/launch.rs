//! Binds arguments and launches device programs, with no allocation after the first time.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytemuck::Pod;
use isofold_core::Result;

use super::{RunQueue, Step};
use crate::backend::{Argument, Geometry, Module, Place, Stream};
use crate::memory::{Access, Block, Span};
use crate::program::{Program, ProgramKey, ProgramText, Source};
use crate::tuning::{CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP};
use crate::{MemoryKind, invalid};

/// The widest grid that every driver takes. Threads of a larger launch loop.
const MOST_GPU_THREADS: usize = 1 << 30;

/// A queue's loaded programs, and the lists that each launch fills anew.
#[derive(Default)]
pub(crate) struct Launcher {
    loaded: HashMap<(ProgramKey, ProgramKey), Loaded>,
    pub(crate) lists: Lists,
}

pub(crate) struct Loaded {
    pub(crate) program: Arc<Program>,
    pub(crate) module: Box<dyn Module>,
}

#[derive(Default)]
pub(crate) struct Lists {
    arguments: Vec<Argument>,
    values: Vec<u8>,
    uses: Vec<(Arc<Block>, Access)>,
}

impl Launcher {
    /// The program that runs the `terms` source inside the `skeleton`, compiled if it is new.
    pub(crate) fn prepare<'a>(
        &'a mut self,
        queue: &'a RunQueue,
        (skeleton, terms): (ProgramKey, ProgramKey),
        text: impl FnOnce() -> Result<ProgramText>,
    ) -> Result<(&'a mut Loaded, Arguments<'a>)> {
        let loaded = match self.loaded.entry((skeleton, terms)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let device = queue.device();
                let program = device.programs.get_or_compile(device, *entry.key(), text)?;
                let module = program.load(&*queue.timeline().stream)?;
                entry.insert(Loaded { program, module })
            }
        };
        let mut arguments = Arguments::new(queue, &mut self.lists);
        if let Some(number) = loaded.program.fault_number() {
            let memory = queue.timeline().stream.fault_memory();
            arguments.lists.arguments.push(Argument::Array(Place { memory, offset: 0 }));
            arguments.value(&number);
        }
        Ok((loaded, arguments))
    }
}

/// The values of a launch, in the order of its [`Source`]'s parameters.
pub(crate) struct Arguments<'a> {
    queue: &'a RunQueue,
    lists: &'a mut Lists,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(queue: &'a RunQueue, lists: &'a mut Lists) -> Self {
        Self { queue, lists }
    }

    /// Binds an array that the kernel reads.
    pub(crate) fn input(&mut self, span: Span<'_>) -> Result<()> {
        let place = self.track(span, Access::Read)?;
        self.lists.arguments.push(Argument::Array(place));
        Ok(())
    }

    /// Binds an array that the kernel reads and writes.
    pub(crate) fn output(&mut self, span: Span<'_>) -> Result<()> {
        let place = self.track(span, Access::Write)?;
        self.lists.arguments.push(Argument::Array(place));
        Ok(())
    }

    /// Binds a copy of `value`.
    pub(crate) fn value<T: Pod>(&mut self, value: &T) {
        self.bytes(bytemuck::bytes_of(value));
    }

    /// Binds a copy of a value's bytes.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let start = self.lists.values.len();
        self.lists.values.extend_from_slice(bytes);
        self.lists.arguments.push(Argument::Value(start..self.lists.values.len()));
    }

    /// Binds the present value of a [`Constant`](crate::Constant), given its span and version.
    pub(crate) fn constant(&mut self, span: Span<'_>, version: u64) -> Result<()> {
        let memory = self.track(span, Access::Read)?.memory;
        self.lists.arguments.push(Argument::Constant { memory, bytes: span.len(), version });
        Ok(())
    }

    pub(crate) fn pointer(&mut self, span: Span<'_>, access: Access) -> Result<()> {
        let place = self.track(span, access)?;
        self.lists.arguments.push(Argument::Pointer(place));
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
    pub(crate) fn submit(&self, work: impl FnOnce(&dyn Stream) -> Result<()>) -> Result<Step> {
        let uses = self.lists.uses.iter().map(|(block, access)| (block, *access));
        self.queue.submit(uses, work)
    }

    /// Launches the module's first entries, one for each geometry.
    ///
    /// # Safety
    /// The arguments match the parameters, and the kernels are sound on them.
    pub(crate) unsafe fn launch(
        &self,
        module: &mut dyn Module,
        grids: &[Geometry],
    ) -> Result<Step> {
        self.queue.runner().0.tally.launches.add(grids.len());
        self.submit(|_| {
            grids.iter().enumerate().try_for_each(|(entry, &grid)| {
                // SAFETY: the caller vouches for the kernel, and the uses are recorded.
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

impl RunQueue {
    /// Runs the source's body once for each position of `0..count`, on an OpenCL or CUDA queue.
    ///
    /// `source` is called only for a key that the device has not compiled.
    ///
    /// # Safety
    /// Equal keys mean equal sources. `bind` follows the source's parameters, and the caller has
    /// the outputs to itself. The body stays inside its arrays, and positions do not race.
    pub(crate) unsafe fn launch_source(
        &self,
        key: ProgramKey,
        count: usize,
        source: impl FnOnce() -> Result<Source>,
        bind: impl FnOnce(&mut Arguments<'_>) -> Result<()>,
    ) -> Result<()> {
        let target = self.device().target()?;
        let groups = if target.cpu_shaped {
            let most = self.device().info.compute_units() * CPU_GROUPS_PER_UNIT;
            count.div_ceil(CPU_POSITIONS_PER_GROUP).min(most)
        } else {
            count.min(MOST_GPU_THREADS).div_ceil(target.group_size)
        };
        self.with_launcher(|launcher| {
            let keys = (ProgramKey::of::<Source>(), key);
            let (loaded, mut arguments) =
                launcher.prepare(self, keys, || Ok(source()?.for_launch()))?;
            bind(&mut arguments)?;
            arguments.value(&(count as u64));
            if count > 0 {
                let grid = Geometry::linear(groups, target.group_size);
                // SAFETY: the caller vouches for the source and its arguments.
                unsafe { arguments.launch(&mut *loaded.module, &[grid]) }
                    .map_err(|error| loaded.program.blame(error))?;
            }
            Ok(())
        })
    }
}
