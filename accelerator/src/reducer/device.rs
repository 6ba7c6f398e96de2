//! Folds on an OpenCL or CUDA device, and the memory that this needs.

use isofold_core::internal::Words;
use isofold_core::{Reduction, Result};

use super::layout::{Layout, Parts, ResultSize, SUM_WORDS};
use super::{Fold, Folded, require_countable};
use crate::backend::{Geometry, Module, Target};
use crate::memory::{Access, Buffer};
use crate::program::{ProgramKey, Source};
use crate::queue::Arguments;
use crate::tuning::{
    CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP, GPU_GROUPS_PER_UNIT, GPU_TERMS_PER_THREAD,
    MOST_TERMS_PER_GROUP,
};
use crate::{MemoryKind, RunQueue};

const WORD: usize = size_of::<u64>();

type Bind<'a> = &'a mut dyn FnMut(&mut Arguments<'_>) -> Result<()>;

/// What `device_code/reduce.h` works in. It only grows.
pub(super) struct Scratch {
    totals: Buffer,
    groups: Buffer,
    /// Stays empty where the kernel writes straight to `on_host`.
    on_device: Buffer,
    on_host: Buffer,
}

impl<T: 'static, R: Reduction<T>> Fold<'_, T, R> {
    /// Folds what the source's body leaves in `term`, for each position of `0..count`.
    ///
    /// # Safety
    /// As for `RunQueue::launch_source`.
    pub(crate) unsafe fn on_device(
        self,
        key: ProgramKey,
        count: usize,
        source: impl FnOnce() -> Result<Source>,
        bind: impl FnOnce(&mut Arguments<'_>) -> Result<()>,
    ) -> Result<Folded<T, R>> {
        let keys = (ProgramKey::of::<(T, R)>(), key);
        let (mut source, mut bind) = (Some(source), Some(bind));
        let source = &mut || source.take().expect("a source is built once")();
        let bind: Bind<'_> =
            &mut |arguments| bind.take().expect("arguments are bound once")(arguments);
        // SAFETY: the caller vouches for the source and its arguments.
        let size = unsafe { self.scratch.launch(self.queue, keys, count, R::parts, source, bind) };
        size.map(Folded::Queued)
    }
}

impl Scratch {
    pub(super) fn new(queue: &RunQueue) -> Self {
        let empty = |kind| Buffer::empty(queue.runner(), kind);
        let single_pass = queue.device().backend.target().is_some_and(|target| target.single_pass);
        Self {
            totals: empty(MemoryKind::Device),
            groups: empty(MemoryKind::Device),
            on_device: empty(MemoryKind::Device),
            // OpenCL reaches pinned memory by mapping it, which costs two more round trips.
            on_host: empty(if single_pass { MemoryKind::Pinned } else { MemoryKind::Host }),
        }
    }

    /// # Safety
    /// As for `RunQueue::launch_source`.
    unsafe fn launch(
        &mut self,
        queue: &RunQueue,
        keys: (ProgramKey, ProgramKey),
        count: usize,
        parts: Parts,
        source: &mut dyn FnMut() -> Result<Source>,
        bind: Bind<'_>,
    ) -> Result<ResultSize> {
        require_countable(count)?;
        let target = queue.device().target()?;
        let size = ResultSize::of(parts)?;
        queue.with_launcher(|launcher| {
            let text = || Ok(Layout::of(parts).program(source()?, target));
            let (loaded, mut arguments) = launcher.prepare(queue, keys, text)?;
            let (groups, most_groups) = group_counts(queue, target, &mut *loaded.module, count);
            bind(&mut arguments)?;
            self.grow(queue, target, size, most_groups)?;
            let result = if target.single_pass { &self.on_host } else { &self.on_device };
            arguments.value(&(count as u64));
            arguments.value(&(groups as u32));
            for buffer in [&self.totals, &self.groups, result] {
                arguments.pointer(buffer.span(), Access::Write)?;
            }
            let passes = [groups, 1].map(|groups| Geometry::linear(groups, target.group_size));
            let passes = &passes[..if target.single_pass { 1 } else { 2 }];
            // SAFETY: the caller vouches for the source, and the scratch has room for the groups.
            unsafe { arguments.launch(&mut *loaded.module, passes) }.map_err(|error| {
                // The first pass may have run alone, and left the totals other than zero.
                *self = Self::new(queue);
                loaded.program.blame(error)
            })
        })?;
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

    fn grow(
        &mut self,
        queue: &RunQueue,
        target: Target,
        size: ResultSize,
        groups: usize,
    ) -> Result<()> {
        let needs = [
            (&mut self.totals, size.sums * SUM_WORDS + 1),
            (&mut self.groups, (groups * size.words).max(1)),
            (&mut self.on_device, if target.single_pass { 0 } else { size.total() }),
            (&mut self.on_host, size.total()),
        ];
        let mut short = needs.into_iter().filter(|(buffer, words)| buffer.len() < words * WORD);
        short.try_for_each(|(buffer, words)| {
            Buffer::zeroed(queue, buffer.kind(), words * WORD).map(|larger| *buffer = larger)
        })
    }

    pub(super) fn is_done(&self) -> Result<bool> {
        self.on_host.is_written()
    }

    /// Waits for the last launch's result.
    pub(super) fn read<V>(&self, size: ResultSize, decode: fn(&mut dyn Words) -> V) -> Result<V> {
        let mapping = self.on_host.span().slice(0..size.total() * WORD).map(Access::Read)?;
        // SAFETY: the mapping holds these aligned words, and `&self` keeps new launches out.
        let all = unsafe { std::slice::from_raw_parts(mapping.address().cast(), size.total()) };
        let (sums, words) = all.split_at(size.sums * SUM_WORDS);
        Ok(decode(&mut Reader { sums: sums.chunks(SUM_WORDS), words: words.iter() }))
    }
}

/// The groups for `count` terms, and those of any input that fills the device.
fn group_counts(
    queue: &RunQueue,
    target: Target,
    module: &mut dyn Module,
    count: usize,
) -> (usize, usize) {
    let (per_unit, least_terms) = if target.cpu_shaped {
        (CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP)
    } else {
        let resident = module.resident_groups(target.group_size);
        (resident.unwrap_or(GPU_GROUPS_PER_UNIT), target.group_size * GPU_TERMS_PER_THREAD)
    };
    let filling = queue.device().info.compute_units().max(1) * per_unit;
    let most = filling.max(count.div_ceil(MOST_TERMS_PER_GROUP));
    (count.div_ceil(least_terms).clamp(1, most), most)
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
