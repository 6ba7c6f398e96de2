//! The launch of a kernel that adds terms to any elements.

mod device;
mod host;

use std::sync::Mutex;

use isofold_core::Result;
use isofold_core::internal::Spills;
use isofold_profile::Activity;

pub(crate) use self::device::unbound;
use crate::backend::host::Threads;
use crate::memory::{Buffer, Span};
use crate::queue::Label;
use crate::terms::kernel::scatter::ScatterTarget;
use crate::terms::{Algorithm, DeviceTerms, Effect, HostTerms};
use crate::unrounded::{CellArray, round};
use crate::{MemoryKind, RunQueue, lock};

/// In one kernel. A spill names its scatter in three bits.
pub(crate) const MOST_SCATTERS: usize = 8;

/// The targets of a kernel's scatters, in order.
#[derive(Default)]
pub(crate) struct ScatterTargets<'a>([Option<ScatterTarget<'a>>; MOST_SCATTERS]);

impl<'a> ScatterTargets<'a> {
    pub(crate) fn push(&mut self, target: ScatterTarget<'a>) {
        *self.0.iter_mut().find(|place| place.is_none()).expect("the call was checked") =
            Some(target);
    }
}

/// The pairs in which a plain array's terms are summed.
struct Pairs {
    cells: Buffer,
    spills: Mutex<Spills>,
}

pub(crate) struct Scatters<'a> {
    pub(crate) queue: &'a RunQueue,
    pub(crate) targets: ScatterTargets<'a>,
}

impl Scatters<'_> {
    /// Gives `add` the cells of each scatter, and then rounds those that are not a target's own.
    /// That follows a fault too, since the other indices have run.
    fn with_cells(&self, add: impl FnOnce(&[CellArray<'_>]) -> Result<Result<()>>) -> Result<()> {
        let (queue, targets) = (self.queue, self.targets.0.iter().flatten());
        let mut scratch = [const { None }; MOST_SCATTERS];
        for (pairs, target) in
            scratch.iter_mut().zip(targets.clone()).filter(|(_, target)| target.needs_pairs())
        {
            let bytes = target.len() * target.rule.cell_bytes();
            // SAFETY: the buffer is ours alone, and the fill writes all of it.
            unsafe {
                let cells = Buffer::uninit(queue.runner(), MemoryKind::Device, bytes)?;
                queue.fill_words(cells.span(), target.rule.empty_word())?;
                *pairs = Some(Pairs { cells, spills: Mutex::default() });
            }
        }
        let mut arrays = [self.cells_of(0, &scratch); MOST_SCATTERS];
        let arrays = &mut arrays[..targets.clone().count()];
        (0..)
            .zip(&mut *arrays)
            .for_each(|(number, cells)| *cells = self.cells_of(number, &scratch));
        let outcome = add(arrays)?;
        for (pairs, target) in scratch.iter().zip(targets) {
            let Some(Pairs { cells, spills }) = pairs else { continue };
            // SAFETY: the target is exclusive, and has a number for each pair.
            unsafe { round(queue, target.rule, cells.span(), &lock(spills), target.span(), true)? };
        }
        outcome
    }

    fn cells_of<'s>(&'s self, number: usize, scratch: &'s [Option<Pairs>]) -> CellArray<'s> {
        let target = self.targets.0[number].expect("there is such a scatter");
        let (span, spills): (Span<'_>, _) = match &scratch[number] {
            Some(Pairs { cells, spills }) => (cells.span(), Some(spills)),
            None => (target.span(), target.spills),
        };
        CellArray { span, rule: target.rule, spills, is_empty: target.needs_pairs() }
    }
}

impl<T> Algorithm<T> for Scatters<'_> {
    type Output = ();

    const ACTIVITY: Activity = Activity::Kernel;
    const EFFECT: Effect = Effect::Scatters;

    fn name() -> String {
        "scatter".into()
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        // SAFETY: the runs lie below the count, and do not overlap.
        let run: host::Run<'_> = &|positions, batches| unsafe { terms.run(positions, batches) };
        // SAFETY: the cells are exclusive, and the kernel checks each index against their number.
        self.with_cells(|arrays| unsafe {
            host::scatter(self.queue, threads, arrays, terms.count(), terms.cost(), run)
        })
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        self.with_cells(|arrays| {
            // SAFETY: as above.
            unsafe { device::scatter(self.queue, arrays, terms, &label) }.map(Ok)
        })
    }
}
