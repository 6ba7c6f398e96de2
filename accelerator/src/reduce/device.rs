//! Folds on an OpenCL or CUDA device, and the memory that this needs.

use isofold_core::Result;
use isofold_core::internal::Words;

use super::layout::{Layout, Parts, ResultSize, SUM_WORDS};
use crate::backend::{Geometry, Module, Target};
use crate::memory::{Access, Buffer};
use crate::program::{Parameters, ProgramKey, ProgramText, Skeleton, SkeletonText};
use crate::terms::{DeviceTerms, Positions};
use crate::tuning::{
    CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP, GPU_GROUPS_PER_UNIT, GPU_TERMS_PER_THREAD,
    MOST_TERMS_PER_GROUP,
};
use crate::{GenericDeviceStorage, MemoryKind, RunQueue};

const WORD: usize = size_of::<u64>();

/// What `c/reduce.h` works in. It only grows.
pub(super) struct Scratch {
    totals: GenericDeviceStorage,
    groups: GenericDeviceStorage,
    /// Stays empty where the kernel writes straight to `on_host`.
    on_device: GenericDeviceStorage,
    on_host: Buffer,
}

impl Scratch {
    pub(super) fn new(queue: &RunQueue) -> Self {
        let single_pass = queue.device().backend.target().is_some_and(|target| target.single_pass);
        // OpenCL reaches pinned memory by mapping it, which costs two more round trips.
        let kind = if single_pass { MemoryKind::Pinned } else { MemoryKind::Host };
        let [totals, groups, on_device] = [(); 3].map(|()| GenericDeviceStorage::new(queue));
        Self { totals, groups, on_device, on_host: Buffer::empty(queue.runner(), kind) }
    }

    /// Queues the reduction that `key` and `parts` stand for, and the copy of its result.
    pub(super) fn launch(
        &mut self,
        queue: &RunQueue,
        key: ProgramKey,
        parts: Parts,
        terms: &dyn DeviceTerms,
    ) -> Result<ResultSize> {
        let target = queue.device().target()?;
        let mut fold = DeviceFold::new(queue, target, self, key, parts, terms)?;
        let size = fold.size;
        // SAFETY: the skeleton runs each position once, and has the scratch to itself.
        if let Err(error) = unsafe { queue.run_program(&Positions::row_major(terms), &mut fold) } {
            // The first pass may have run alone, and left the totals other than zero.
            *self = Self::new(queue);
            return Err(error);
        }
        let result = 0..size.total() * WORD;
        if target.single_pass {
            queue.runner().0.tally.bytes_to_host.add(result.len());
        } else {
            let (to, from) = (self.on_host.span(), self.on_device.span());
            // SAFETY: `&mut self` keeps others out, and both have grown to hold the result.
            unsafe { queue.copy_bytes(to.slice(result.clone()), from.slice(result))? };
        }
        Ok(size)
    }

    pub(super) fn is_done(&self) -> Result<bool> {
        self.on_host.is_written()
    }

    /// Waits for the last launch's result.
    pub(super) fn read<V>(
        &self,
        queue: &RunQueue,
        size: ResultSize,
        decode: fn(&mut dyn Words) -> V,
    ) -> Result<V> {
        let mapping = self.on_host.span().slice(0..size.total() * WORD).map(queue, Access::Read)?;
        // SAFETY: the mapping holds these aligned words, and `&self` keeps new launches out.
        let all = unsafe { std::slice::from_raw_parts(mapping.address().cast(), size.total()) };
        let (sums, words) = all.split_at(size.sums * SUM_WORDS);
        Ok(decode(&mut Reader { sums: sums.chunks(SUM_WORDS), words: words.iter() }))
    }
}

/// The program that a CUDA device would compile.
pub(crate) fn text(queue: &RunQueue, parts: Parts, terms: &dyn DeviceTerms) -> Result<String> {
    let (scratch, key) = (&mut Scratch::new(queue), ProgramKey::of::<()>());
    let fold = DeviceFold::new(queue, Target::CUDA, scratch, key, parts, terms)?;
    Ok(ProgramText::new(&Positions::row_major(terms), &fold, Target::CUDA).text)
}

struct DeviceFold<'a> {
    queue: &'a RunQueue,
    target: Target,
    scratch: &'a mut Scratch,
    key: ProgramKey,
    parts: Parts,
    size: ResultSize,
    count: usize,
    weight: usize,
    groups: usize,
}

impl<'a> DeviceFold<'a> {
    fn new(
        queue: &'a RunQueue,
        target: Target,
        scratch: &'a mut Scratch,
        key: ProgramKey,
        parts: Parts,
        terms: &dyn DeviceTerms,
    ) -> Result<Self> {
        let (size, count, weight) = (ResultSize::of(parts)?, terms.region().count, terms.weight());
        Ok(Self { queue, target, scratch, key, parts, size, count, weight, groups: 0 })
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
        let filling = self.queue.device().info.compute_units().max(1) * per_unit;
        let most = filling.max(self.count.div_ceil(MOST_TERMS_PER_GROUP));
        (self.count.div_ceil(least_terms).clamp(1, most), most)
    }

    fn grow_scratch(&mut self, groups: usize) -> Result<()> {
        let (Scratch { totals, groups: words, on_device, on_host }, size) =
            (&mut *self.scratch, self.size);
        for (storage, words) in [
            (totals, size.sums * SUM_WORDS + 1),
            (words, (groups * size.words).max(1)),
            (on_device, if self.target.single_pass { 0 } else { size.total() }),
        ] {
            if storage.size() < words * WORD {
                // Nothing needs keeping, and Oclgrind loses track of a buffer that is zeroed in part.
                storage.deallocate();
                storage.allocate(words * WORD)?;
            }
        }
        on_host.resize(self.queue, on_host.len().max(size.total() * WORD))
    }
}

impl Skeleton for DeviceFold<'_> {
    fn key(&self) -> ProgramKey {
        self.key
    }

    fn text(&self) -> SkeletonText {
        Layout::of(self.parts).skeleton(self.weight, self.target)
    }

    fn plan(&mut self, module: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        let most_groups;
        (self.groups, most_groups) = self.group_counts(module);
        self.grow_scratch(most_groups)?;
        let passes = [Some(self.groups), (!self.target.single_pass).then_some(1)];
        Ok(passes.map(|groups| Some(Geometry::linear(groups?, self.target.group_size))))
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let Scratch { totals, groups, on_device, on_host } = &*self.scratch;
        list.size("count", self.count);
        list.value("u32", "group_count", &(self.groups as u32).to_ne_bytes());
        list.scratch("totals", totals.span())?;
        list.scratch("groups", groups.span())?;
        list.scratch(
            "result",
            if self.target.single_pass { on_host.span() } else { on_device.span() },
        )
    }
}

struct Reader<'a> {
    sums: std::slice::Chunks<'a, u64>,
    words: std::slice::Iter<'a, u64>,
}

impl Words for Reader<'_> {
    fn sum(&mut self) -> &[u64] {
        self.sums.next().expect("the layout has a sum for each that is read")
    }

    fn word(&mut self) -> u64 {
        *self.words.next().expect("the layout has a word for each that is read")
    }
}
