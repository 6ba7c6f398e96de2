//! Folds on an OpenCL or CUDA device, and the memory that this needs.

use isofold_core::Result;

use super::layout::{FoldLayout, Parts, ResultSize, SUM_WORDS};
use super::result_buffer::{ResultBuffer, SpareBuffers};
use super::targets::{TargetArrays, list_targets};
use crate::backend::{Geometry, Module, Target};
use crate::program::{Parameters, ProgramKey, ProgramText, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::terms::{DeviceTerms, Positions};
use crate::tuning::{
    CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP, GPU_GROUPS_PER_UNIT, GPU_TERMS_PER_THREAD,
    MOST_TERMS_PER_GROUP,
};
use crate::{GenericDeviceStorage, RunQueue};

const WORD: usize = size_of::<u64>();

/// The entry points, after all that they use.
const CODE: &str = concat!(
    include_str!("c/accumulator.h"),
    include_str!("c/block_sum.h"),
    include_str!("c/fold_cpu.h"),
    include_str!("c/window.h"),
    include_str!("c/fold_gpu.h"),
    include_str!("c/reduce.h"),
);

/// What `c/reduce.h` and `c/many.h` work in. It only grows.
pub(super) struct FoldScratch {
    /// All zeros between launches.
    pub(super) totals: GenericDeviceStorage,
    pub(super) groups: GenericDeviceStorage,
    /// Stays empty where the kernel writes straight to the host's buffer.
    on_device: GenericDeviceStorage,
    on_host: SpareBuffers,
}

/// An operator and a type of term.
#[derive(Clone, Copy)]
pub(super) struct FoldOperation {
    pub(super) key: ProgramKey,
    pub(super) parts: Parts,
}

/// Where a result goes.
#[derive(Clone, Copy)]
enum FoldOutput<'a> {
    /// Unrounded.
    Host(&'a ResultBuffer),
    Targets(TargetArrays<'a>),
    /// Only the text is wanted.
    Nowhere,
}

impl FoldScratch {
    pub(super) fn new(queue: &RunQueue) -> Self {
        let [totals, groups, on_device] = [(); 3].map(|()| GenericDeviceStorage::new(queue));
        Self { totals, groups, on_device, on_host: SpareBuffers::default() }
    }

    /// Queues a reduction, and the copy of its result to the host.
    pub(super) fn launch(
        &mut self,
        queue: &RunQueue,
        operation: FoldOperation,
        terms: &dyn DeviceTerms,
        label: Label,
    ) -> Result<ResultBuffer> {
        let buffer = self.on_host.take(queue, ResultSize::of(operation.parts)?)?;
        self.fold(queue, operation, terms, FoldOutput::Host(&buffer), label)?;
        let to = buffer.span();
        if queue.device().target()?.single_pass {
            queue.runner().0.tally.bytes_to_host.add(to.len());
        } else {
            // SAFETY: the buffer is ours alone, and the storage has grown to hold the result.
            unsafe { queue.copy_bytes(to, self.on_device.span().slice(0..to.len()))? };
        }
        Ok(buffer)
    }

    /// Queues a reduction that rounds into exclusive targets of one element each.
    pub(super) fn launch_into(
        &mut self,
        queue: &RunQueue,
        operation: FoldOperation,
        terms: &dyn DeviceTerms,
        targets: TargetArrays<'_>,
        label: Label,
    ) -> Result<()> {
        self.fold(queue, operation, terms, FoldOutput::Targets(targets), label)
    }

    fn fold(
        &mut self,
        queue: &RunQueue,
        operation: FoldOperation,
        terms: &dyn DeviceTerms,
        destination: FoldOutput<'_>,
        label: Label,
    ) -> Result<()> {
        let target = queue.device().target()?;
        let mut fold = DeviceFold::new(queue, target, self, operation, terms, destination)?;
        // SAFETY: the skeleton runs each position once, and has the scratch and the destination to
        // itself.
        let launched = unsafe { queue.run_program(&Positions::row_major(terms), &mut fold, label) };
        // The first pass may have run alone, and left the totals other than zero.
        launched.inspect_err(|_| self.totals.deallocate())
    }
}

/// The program that a CUDA device would compile.
pub(crate) fn text(queue: &RunQueue, parts: Parts, terms: &dyn DeviceTerms) -> Result<String> {
    let (scratch, key) = (&mut FoldScratch::new(queue), ProgramKey::of::<()>());
    let operation = FoldOperation { key, parts };
    let fold =
        DeviceFold::new(queue, Target::CUDA, scratch, operation, terms, FoldOutput::Nowhere)?;
    Ok(ProgramText::new(&Positions::row_major(terms), &fold, Target::CUDA).text)
}

struct DeviceFold<'a> {
    queue: &'a RunQueue,
    target: Target,
    scratch: &'a mut FoldScratch,
    operation: FoldOperation,
    destination: FoldOutput<'a>,
    size: ResultSize,
    count: usize,
    weight: usize,
    groups: usize,
}

impl<'a> DeviceFold<'a> {
    fn new(
        queue: &'a RunQueue,
        target: Target,
        scratch: &'a mut FoldScratch,
        operation: FoldOperation,
        terms: &dyn DeviceTerms,
        destination: FoldOutput<'a>,
    ) -> Result<Self> {
        let (size, count, weight) =
            (ResultSize::of(operation.parts)?, terms.region().count, terms.weight());
        Ok(Self { queue, target, scratch, operation, destination, size, count, weight, groups: 0 })
    }

    fn has_targets(&self) -> bool {
        matches!(self.destination, FoldOutput::Targets(_))
    }

    /// The groups for these terms, and those of any input that fills the device.
    fn group_counts(&self, module: &mut dyn Module) -> (usize, usize) {
        let Target { cpu_shaped, group_size, .. } = self.target;
        let (per_unit, least_terms) = if cpu_shaped {
            (CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP)
        } else {
            let resident = module.resident_groups(group_size);
            (resident.unwrap_or(GPU_GROUPS_PER_UNIT), group_size * GPU_TERMS_PER_THREAD)
        };
        let filling = self.queue.device().compute_units() * per_unit;
        let most = filling.max(self.count.div_ceil(MOST_TERMS_PER_GROUP));
        (self.count.div_ceil(least_terms).clamp(1, most), most)
    }

    fn grow_scratch(&mut self, groups: usize) -> Result<()> {
        let (FoldScratch { totals, groups: words, on_device, .. }, size) =
            (&mut *self.scratch, self.size);
        for (storage, words) in [
            (totals, size.sums * SUM_WORDS + 1),
            (words, (groups * size.words).max(1)),
            (on_device, if self.target.single_pass { 0 } else { size.total() }),
        ] {
            storage.grow_afresh(words * WORD)?;
        }
        Ok(())
    }
}

impl Skeleton for DeviceFold<'_> {
    fn key(&self) -> ProgramKey {
        self.operation.key.variant(self.has_targets().into())
    }

    fn text(&self) -> SkeletonText {
        let layout = FoldLayout::of(self.operation.parts);
        SkeletonText {
            term_fields: Some(layout.term_fields()),
            code: layout.code(self.weight, self.has_targets()) + CODE,
            second_entry: (!self.target.single_pass).then_some("iso_finish"),
            ..SkeletonText::default()
        }
    }

    fn plan(&mut self, module: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        let most_groups;
        (self.groups, most_groups) = self.group_counts(module);
        self.grow_scratch(most_groups)?;
        let passes = [Some(self.groups), (!self.target.single_pass).then_some(1)];
        Ok(passes.map(|groups| Some(Geometry::linear(groups?, self.target.group_size))))
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let FoldScratch { totals, groups, on_device, .. } = &*self.scratch;
        list.size("count", self.count);
        list.value("u32", "group_count", &(self.groups as u32).to_ne_bytes());
        list.scratch("totals", totals.span())?;
        list.scratch("groups", groups.span())?;
        match self.destination {
            FoldOutput::Targets(targets) => list_targets(targets, list),
            FoldOutput::Host(buffer) if self.target.single_pass => {
                list.scratch("result", buffer.span())
            }
            _ => list.scratch("result", on_device.span()),
        }
    }
}
