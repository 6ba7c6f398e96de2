//! Folds on the host's threads. Each thread keeps one partial, and they merge in any order.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use isofold_core::internal::{Ids, Merging, Share};
use isofold_core::{Reduction, Result};

use super::{Fold, Folded, require_countable};
use crate::backend::host::Threads;
use crate::lock;
use crate::tuning::HOST_BLOCK_BYTES;

/// Writes the terms of some positions.
type Compute<'a, T> = &'a (dyn Fn(Range<usize>, &mut [MaybeUninit<T>]) -> Result<()> + Sync);

/// Adds the terms of some positions to a partial.
type FoldRun<'a, P> = &'a (dyn Fn(&mut P, Range<usize>) -> Result<()> + Sync);

#[repr(align(64))]
struct Block([MaybeUninit<u8>; HOST_BLOCK_BYTES]);

impl Block {
    fn slots<T>(&mut self) -> &mut [MaybeUninit<T>] {
        const { assert!(0 < size_of::<T>() && size_of::<T>() <= HOST_BLOCK_BYTES) };
        const { assert!(align_of::<T>() <= align_of::<Self>()) };
        // A power of two is a whole number of vectors.
        let len = 1 << (HOST_BLOCK_BYTES / size_of::<T>()).ilog2();
        // SAFETY: the block is aligned and large enough, and any bytes are a `MaybeUninit`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), len) }
    }
}

fn ids_of<'a>(ids: Ids<'a>, positions: &Range<usize>) -> Ids<'a> {
    match ids {
        Ids::From(first) => Ids::From(first + positions.start as u64),
        Ids::Listed(ids) => Ids::Listed(&ids[positions.clone()]),
    }
}

impl<'a, T: Copy + Send + Sync, R: Reduction<T>> Fold<'a, T, R> {
    fn threads(&self) -> &'a Threads {
        self.queue.host_threads().expect("native code runs on the host back end")
    }

    /// The final value straight from the terms, if it will do: on this thread `alone`, or by an
    /// `estimate` on all, which may fail.
    pub(super) fn shortcut(
        &self,
        count: usize,
        bytes_per_position: usize,
        alone: impl FnOnce() -> R::Output,
        estimate: impl FnOnce(Share<'_>) -> Option<R::Output>,
    ) -> Option<R::Output> {
        let threads = self.may_finish.then(|| self.threads())?;
        if threads.pay_off(count, bytes_per_position) {
            return estimate(&|job| threads.share(count, bytes_per_position, job));
        }
        Some(alone())
    }

    pub(super) fn of_slice(self, terms: &[T], ids: Ids<'_>) -> Result<Folded<T, R>> {
        let alone = || R::reduce(terms, ids);
        if let Some(output) =
            self.shortcut(terms.len(), size_of::<T>(), alone, |share| R::estimate(terms, share))
        {
            return Ok(Folded::Output(output));
        }
        self.of_runs(terms.len(), size_of::<T>(), &|partial, run| {
            R::fold(partial, &terms[run.clone()], ids_of(ids, &run));
            Ok(())
        })
    }

    /// Folds terms that are computed a block at a time. Blocks after a failed one still run, and
    /// the error of the lowest comes back.
    ///
    /// # Safety
    /// `compute` writes every slot unless it fails.
    pub(crate) unsafe fn on_host(
        self,
        count: usize,
        bytes_per_position: usize,
        ids: Ids<'_>,
        compute: Compute<'_, T>,
    ) -> Result<Folded<T, R>> {
        require_countable(count)?;
        self.of_runs(count, bytes_per_position, &|partial, run| {
            // SAFETY: the caller vouches for `compute`.
            unsafe {
                for_each_block(run, compute, |terms, block| {
                    R::fold(partial, terms, ids_of(ids, &block));
                })
            }
        })
    }

    pub(super) fn of_runs(
        self,
        count: usize,
        bytes_per_position: usize,
        fold_run: FoldRun<'_, R::Partial>,
    ) -> Result<Folded<T, R>> {
        let threads = self.threads();
        let mut total = R::identity();
        if matches!(R::MERGING, Merging::InOrder) || !threads.pay_off(count, bytes_per_position) {
            fold_run(&mut total, 0..count)?;
        } else {
            let total = Mutex::new(&mut total);
            let merge = |partial: &R::Partial| R::merge(&mut lock(&total), partial);
            threads.fold_runs(count, bytes_per_position, R::identity, fold_run, merge)?;
        }
        Ok(Folded::Partial(total))
    }
}

/// # Safety
/// `compute` writes every slot unless it fails.
unsafe fn for_each_block<T>(
    run: Range<usize>,
    compute: Compute<'_, T>,
    mut consume: impl FnMut(&[T], Range<usize>),
) -> Result<()> {
    let mut block = MaybeUninit::<Block>::uninit();
    // SAFETY: a block holds nothing but `MaybeUninit`s.
    let slots = unsafe { block.assume_init_mut() }.slots::<T>();
    let mut outcome = Ok(());
    for first in run.clone().step_by(slots.len()) {
        let len = slots.len().min(run.end - first);
        match compute(first..first + len, &mut slots[..len]) {
            // SAFETY: the caller vouches that these slots are written.
            Ok(()) => consume(
                unsafe { std::slice::from_raw_parts(slots.as_ptr().cast(), len) },
                first..first + len,
            ),
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }
    outcome
}
