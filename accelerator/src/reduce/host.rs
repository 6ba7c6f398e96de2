//! Folds on the host's threads. Each thread keeps one partial, and they merge in any order.

use std::ops::Range;
use std::sync::Mutex;

use isofold_core::internal::{Ids, Merging, Share, wants_ids};
use isofold_core::{Reduction, Result};

use super::{Fold, Folded};
use crate::backend::host::Threads;
use crate::lock;
use crate::terms::{HostTerms, for_each_block};
use crate::tuning::HOST_BLOCK_IDS;

/// Adds the terms of some positions to a partial.
type FoldRun<'a, P> = &'a (dyn Fn(&mut P, Range<usize>) -> Result<()> + Sync);

impl<T: Copy + Send + Sync, R: Reduction<T>> Fold<'_, T, R> {
    /// The final value straight from the terms, if it will do: on this thread `alone`, or by an
    /// `estimate` on all, which may fail.
    pub(super) fn shortcut(
        &self,
        threads: &Threads,
        count: usize,
        bytes_per_position: usize,
        alone: impl FnOnce() -> R::Output,
        estimate: impl FnOnce(Share<'_>) -> Option<R::Output>,
    ) -> Option<R::Output> {
        if !self.may_finish {
            return None;
        }
        if threads.pay_off(count, bytes_per_position) {
            return estimate(&|job| threads.share(count, bytes_per_position, job));
        }
        Some(alone())
    }

    pub(super) fn of_slice(
        self,
        threads: &Threads,
        terms: &[T],
        ids: Ids<'_>,
    ) -> Result<Folded<T, R>> {
        let alone = || R::reduce(terms, ids);
        let estimate = |share: Share<'_>| R::estimate(terms, share);
        if let Some(output) = self.shortcut(threads, terms.len(), size_of::<T>(), alone, estimate) {
            return Ok(Folded::Output(output));
        }
        self.of_runs(threads, terms.len(), size_of::<T>(), &|partial, run| {
            R::fold(partial, &terms[run.clone()], ids.skip(run.start));
            Ok(())
        })
    }

    /// Folds terms that are computed a block at a time.
    pub(super) fn of_computed(
        self,
        threads: &Threads,
        terms: &dyn HostTerms<T>,
    ) -> Result<Folded<T, R>> {
        let wants_ids = wants_ids::<T, R>();
        self.of_runs(threads, terms.count(), terms.cost(), &|partial, run| {
            let mut room = if wants_ids { Some([0; HOST_BLOCK_IDS]) } else { None };
            let mut fold_block = |first: usize, block: &[T]| {
                let Some(room) = &mut room else { return R::fold(partial, block, Ids::From(0)) };
                for (first, block) in (first..).step_by(room.len()).zip(block.chunks(room.len())) {
                    let ids = terms.ids(first..first + block.len(), &mut room[..block.len()]);
                    R::fold(partial, block, ids);
                }
            };
            // SAFETY: runs lie below the count, and do not overlap.
            unsafe { for_each_block(terms, run, &mut fold_block) }
        })
    }

    pub(super) fn of_runs(
        self,
        threads: &Threads,
        count: usize,
        bytes_per_position: usize,
        fold_run: FoldRun<'_, R::Partial>,
    ) -> Result<Folded<T, R>> {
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
