//! Merges a partial from each rank, and rounds once: what a reducer's total sends.

use std::marker::PhantomData;

use isofold_core::internal::{Merging, Promised};
use isofold_core::{Ranks, Reduction, Result};

use super::buffers::fit_with;
use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::{Combiner, Step, StepPattern};
use crate::{OperationKind, Request, World};

impl Ranks for World {
    type Request<V> = Request<V>;

    fn is_alone(&self) -> bool {
        self.size() == 1
    }

    fn total<T: 'static, R: Reduction<T>>(&self, local: R::Partial) -> Result<R::Output> {
        let call = RankCall::new(OperationKind::AllReduce).named("total").reducing::<T, R>();
        let start = self.start(call, size_of_val(&local), |total: &mut RankTotal<T, R>| {
            total.step(local, self.size())
        });
        start?.wait()
    }

    fn start_total<T: 'static, R: Reduction<T>>(
        &self,
        local: impl Promised<R::Partial>,
    ) -> Result<Request<R::Output>> {
        let call = RankCall::new(OperationKind::AllReduce).named("start_total").reducing::<T, R>();
        self.start(call, size_of::<R::Partial>(), |late: &mut LateTotal<T, R, _>| {
            (late.local, late.size) = (Some(local), self.size());
            Ok(Step::in_place::<u8>(StepPattern::Barrier, &mut []))
        })
    }
}

struct RankTotal<T, R: Reduction<T>> {
    own: Vec<R::Partial>,
    /// Every rank's, for an operator that merges in order.
    all: Vec<R::Partial>,
    term: PhantomData<T>,
}

impl<T, R: Reduction<T>> Default for RankTotal<T, R> {
    fn default() -> Self {
        Self { own: Vec::new(), all: Vec::new(), term: PhantomData }
    }
}

impl<T, R: Reduction<T>> RankTotal<T, R> {
    fn step(&mut self, local: R::Partial, size: usize) -> Result<Step<'_>> {
        self.own.clear();
        self.own.push(local);
        if R::MERGING != Merging::InOrder {
            return Ok(Step::in_place(
                StepPattern::AllReduce(Combiner::of::<T, R>()),
                &mut self.own,
            ));
        }
        fit_with(&mut self.all, size, R::identity)?;
        Ok(Step::new(StepPattern::AllGather, &self.own, &mut self.all))
    }
}

impl<T: 'static, R: Reduction<T>> Task for RankTotal<T, R> {}

impl<T: 'static, R: Reduction<T>> Yields<R::Output> for RankTotal<T, R> {
    fn finish(&mut self) -> R::Output {
        let Some((merged, later)) = self.all.split_first_mut() else {
            return R::finish(&self.own[0]);
        };
        later.iter().for_each(|partial| R::merge(merged, partial));
        R::finish(merged)
    }
}

/// The ranks' devices end at different times, so the step takes its turn in the late lane.
struct LateTotal<T, R: Reduction<T>, L> {
    local: Option<L>,
    size: usize,
    total: RankTotal<T, R>,
}

impl<T, R: Reduction<T>, L> Default for LateTotal<T, R, L> {
    fn default() -> Self {
        Self { local: None, size: 0, total: RankTotal::default() }
    }
}

impl<T: 'static, R: Reduction<T>, L: Promised<R::Partial>> Task for LateTotal<T, R, L> {
    fn has_next_step(&self) -> bool {
        self.local.is_some()
    }

    fn starts_late(&self) -> bool {
        true
    }

    fn is_ready(&self) -> bool {
        self.local.as_ref().is_none_or(L::is_ready)
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        let local = self.local.take().expect("there is a next step").take()?;
        self.total.step(local, self.size)
    }
}

impl<T: 'static, R: Reduction<T>, L: Promised<R::Partial>> Yields<R::Output>
    for LateTotal<T, R, L>
{
    fn finish(&mut self) -> R::Output {
        self.total.finish()
    }
}
