//! Shares many results among the host's threads: by results, or where those are few by their terms.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use isofold_core::internal::{
    Adding, Axes, CellOf, Cells, Finishing, Ids, Merged, Merging, Results, Source, Spills,
    fold_segments, fold_source,
};
use isofold_core::{Reduction, Result, Sum, Summand};

use super::Grouping;
use crate::array::HostTargets;
use crate::backend::host::Threads;
use crate::memory::HostElements;
use crate::terms::HostTerms;
use crate::tuning::{
    BYTES_WORTH_SHARING, COLUMNS_OF_A_THREAD, MOST_PARTIAL_BYTES, RUNS_PER_THREAD,
    SHARED_READ_TERMS, SMALLEST_RUN_BYTES,
};
use crate::unrounded::CellArray;
use crate::{RunQueue, lock};

/// Takes results from any threads.
pub(super) trait Sink<T, R: Reduction<T>>: Sync {
    /// # Safety
    /// It has these results, which nothing else is giving it, and is given no others.
    unsafe fn open<'a>(
        &'a self,
        results: Range<usize>,
        spills: &'a mut Spills,
    ) -> impl Results<T, R>;

    fn keep(&self, _spills: &mut Spills) {}
}

pub(super) struct IntoTargets<S>(pub(super) S);

impl<T, R: Reduction<T>, S: HostTargets<R::Output>> Sink<T, R> for IntoTargets<S> {
    unsafe fn open<'a>(&'a self, _: Range<usize>, _: &'a mut Spills) -> impl Results<T, R> {
        let store = self.0;
        // SAFETY: the targets have this result, and nothing else stores it.
        Finishing(move |result, value| unsafe { store.store(result, value) })
    }
}

pub(super) struct IntoCells<'a, T: Summand> {
    cells: HostElements<CellOf<T>>,
    spills: Option<&'a Mutex<Spills>>,
}

impl<'a, T: Summand> IntoCells<'a, T> {
    pub(super) fn new(queue: &RunQueue, cells: CellArray<'a>) -> Result<Self> {
        Ok(Self { cells: HostElements::of(cells.span, queue)?, spills: cells.spills })
    }
}

impl<T: Summand> Sink<T, Sum> for IntoCells<'_, T> {
    unsafe fn open<'a>(
        &'a self,
        results: Range<usize>,
        spills: &'a mut Spills,
    ) -> impl Results<T, Sum> {
        let (first, end) = (results.start * T::COMPONENTS, results.end * T::COMPONENTS);
        // SAFETY: the array has these cells, and nothing else reaches them.
        let cells = unsafe { self.cells.part(first..end) };
        Adding::new(Cells { first, cells, spills })
    }

    fn keep(&self, spills: &mut Spills) {
        self.spills.inspect(|all| lock(all).append(spills));
    }
}

/// Terms that have no effect.
struct Lender<'a, T>(&'a dyn HostTerms<T>);

impl<T> Source<T> for Lender<'_, T> {
    fn lend<'a>(
        &'a self,
        positions: Range<usize>,
        room: &'a mut [MaybeUninit<T>],
    ) -> Result<&'a [T]> {
        assert!(positions.end <= self.0.count());
        let (len, stored) = (positions.len().min(room.len()), self.0.stored_run(positions.clone()));
        if stored.len() >= len {
            return Ok(stored);
        }
        // SAFETY: the positions are below the count, and may run any number of times. `compute`
        // writes each slot.
        unsafe {
            self.0.compute(positions.start..positions.start + len, &mut room[..len])?;
            Ok(std::slice::from_raw_parts(room.as_ptr().cast(), len))
        }
    }

    fn ids<'a>(&'a self, positions: Range<usize>, room: &'a mut [u64]) -> Ids<'a> {
        self.0.ids(positions, room)
    }
}

/// # Safety
/// The terms have no effect. The sink is exclusive, and has each of the grouping's results.
pub(super) unsafe fn fold<T, R: Reduction<T>>(
    queue: &RunQueue,
    threads: &Threads,
    grouping: &Grouping<'_>,
    terms: &dyn HostTerms<T>,
    sink: &impl Sink<T, R>,
) -> Result<()> {
    let fold = HostFold { threads, source: &Lender(terms), cost: terms.cost(), sink };
    match grouping {
        Grouping::Segments(segments) => fold.segments(segments.on_host(queue)?),
        Grouping::Axes { axes, shares_reads } if fold.is_best_cut_by_terms(axes, *shares_reads) => {
            fold.by_terms(axes, if *shares_reads { SHARED_READ_TERMS } else { usize::MAX })
        }
        Grouping::Axes { axes, .. } => fold.by_results(axes),
    }
}

/// It exists only while the contract of `fold` holds, and gives the sink each result once.
struct HostFold<'a, T, S> {
    threads: &'a Threads,
    source: &'a dyn Source<T>,
    cost: usize,
    sink: &'a S,
}

impl<T, S> HostFold<'_, T, S> {
    fn segments<R: Reduction<T>>(&self, offsets: &[usize]) -> Result<()>
    where
        S: Sink<T, R>,
    {
        // A segment weighs one more than its terms. A run takes the segments that start in it.
        let (count, weight_before) =
            (offsets.len() - 1, |segment: usize| offsets[segment] - offsets[0] + segment);
        let first_from =
            |weight: usize| partition_point(0..count, |segment| weight_before(segment) < weight);
        let long = Mutex::new(Vec::new());
        let outcome = self.threads.for_each_run(weight_before(count), self.cost, |run| {
            let mut own = first_from(run.start)..first_from(run.end);
            let is_long = |segment: usize| {
                let terms = offsets[segment + 1] - offsets[segment];
                terms > run.len()
                    && self.threads.pay_off(terms, self.cost)
                    && R::MERGING != Merging::InOrder
            };
            if !own.is_empty() && is_long(own.end - 1) {
                own.end -= 1;
                lock(&long).push(own.end);
            }
            let mut spills = Spills::default();
            // SAFETY: the runs take different segments.
            let mut results = unsafe { self.sink.open(own.clone(), &mut spills) };
            let outcome = fold_segments(self.source, |segment| offsets[segment], own, &mut results);
            drop(results);
            self.sink.keep(&mut spills);
            outcome
        });
        let mut long = std::mem::take(&mut *lock(&long));
        long.sort_unstable();
        long.into_iter().fold(outcome, |outcome, segment| {
            let (first, terms) = (offsets[segment], offsets[segment + 1] - offsets[segment]);
            outcome.and(self.merged(segment..segment + 1, terms, self.cost, &|partials, run| {
                fold_source::<T, R>(
                    self.source,
                    &mut partials[0],
                    first + run.start..first + run.end,
                )
            }))
        })
    }

    fn is_best_cut_by_terms<R: Reduction<T>>(&self, axes: &Axes, shares_reads: bool) -> bool
    where
        S: Sink<T, R>,
    {
        let (results, bytes) = (axes.kept.count(), axes.reduced.count().saturating_mul(self.cost));
        let least_share =
            if axes.keeps_the_fastest() { COLUMNS_OF_A_THREAD / 4 } else { RUNS_PER_THREAD };
        let are_few =
            self.threads.pay_off(results, bytes) && results < least_share * self.threads.count();
        // Each thread makes and merges a partial for each result, which its terms must repay.
        let is_repaid = bytes >= 4 * size_of::<R::Partial>() * self.threads.count();
        (are_few || shares_reads && bytes >= BYTES_WORTH_SHARING)
            && is_repaid
            && results.saturating_mul(size_of::<R::Partial>()) <= MOST_PARTIAL_BYTES
            && R::MERGING != Merging::InOrder
    }

    /// Takes at most `at_once` steps of one result before it goes to the next.
    fn by_terms<R: Reduction<T>>(&self, axes: &Axes, at_once: usize) -> Result<()>
    where
        S: Sink<T, R>,
    {
        let (all, steps) = (0..axes.kept.count(), axes.steps::<T, R>());
        let cost = all.len() * (axes.reduced.count() / steps) * self.cost;
        self.merged(all.clone(), steps, cost, &|partials, run| {
            run.clone().step_by(at_once).try_for_each(|first| {
                let steps = first..run.end.min(first.saturating_add(at_once));
                axes.fold::<T, R>(self.source, all.clone(), steps, &mut Merged(partials))
            })
        })
    }

    fn by_results<R: Reduction<T>>(&self, axes: &Axes) -> Result<()>
    where
        S: Sink<T, R>,
    {
        let (count, bytes) =
            (axes.kept.count(), axes.reduced.count().saturating_add(1).saturating_mul(self.cost));
        let width = match axes.keeps_the_fastest() {
            true => count
                .div_ceil(self.threads.count())
                .next_multiple_of(8)
                .clamp(1, COLUMNS_OF_A_THREAD),
            false => SMALLEST_RUN_BYTES.div_ceil(bytes.max(1)),
        };
        self.threads.for_each_run_of_parts(
            count.div_ceil(width),
            width.min(count).saturating_mul(bytes),
            |parts| {
                let (own, mut spills) =
                    (parts.start * width..count.min(parts.end * width), Spills::default());
                // SAFETY: the runs take different results.
                let mut results = unsafe { self.sink.open(own.clone(), &mut spills) };
                let outcome = axes.fold(self.source, own, 0..axes.steps::<T, R>(), &mut results);
                drop(results);
                self.sink.keep(&mut spills);
                outcome
            },
        )
    }

    /// Shares `steps` among the threads, each of which has a partial for each of these results.
    fn merged<R: Reduction<T>>(
        &self,
        wanted: Range<usize>,
        steps: usize,
        cost: usize,
        fold_run: FoldRun<'_, R::Partial>,
    ) -> Result<()>
    where
        S: Sink<T, R>,
    {
        let identities = || vec![R::identity(); wanted.len()];
        let totals = Mutex::new(identities());
        let merge = |own: &Vec<_>| {
            lock(&totals).iter_mut().zip(own).for_each(|(total, own)| R::merge(total, own))
        };
        self.threads.fold_runs(steps, cost, identities, |own, run| fold_run(own, run), merge)?;
        let mut spills = Spills::default();
        // SAFETY: no run has taken these results, and the threads are done.
        let mut results = unsafe { self.sink.open(wanted.clone(), &mut spills) };
        wanted
            .clone()
            .zip(&*lock(&totals))
            .for_each(|(result, total)| results.of_partial(result, total));
        drop(results);
        self.sink.keep(&mut spills);
        Ok(())
    }
}

/// Adds the terms of some steps to a thread's partials.
type FoldRun<'a, P> = &'a (dyn Fn(&mut [P], Range<usize>) -> Result<()> + Sync);

/// The first number of the range that is not `before`.
fn partition_point(mut range: Range<usize>, before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        if before(middle) { range.start = middle + 1 } else { range.end = middle }
    }
    range.start
}
