use isofold_core::{Pod, Result};

use super::Buffers;
use super::per_rank::Counted;
use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::{Step, StepPattern};
use crate::{OperationKind, PerRank, Request, World};

impl World {
    /// Gives every rank all the ranks' `values`, in rank order. All must have the same length.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let all = world.all_gather(vec![world.rank(), 9])?.wait()?;
    /// assert_eq!(all, [0, 9, 1, 9, 2, 9]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias = "allGather")]
    #[track_caller]
    pub fn all_gather<T: Pod>(&self, values: Vec<T>) -> Result<Request<Vec<T>>> {
        self.all_gather_as(RankCall::new(OperationKind::AllGather), values, Vec::new())
    }

    /// [`all_gather`](Self::all_gather) into `received`, which is resized to fit. Yields
    /// `(values, received)`, for the next round of a loop.
    #[track_caller]
    pub fn all_gather_into<T: Pod>(
        &self,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        self.all_gather_as(RankCall::new(OperationKind::AllGather), values, received)
    }

    #[inline]
    pub(super) fn all_gather_as<T: Pod, R>(
        &self,
        call: RankCall,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<R>>
    where
        Buffers<T>: Yields<R>,
    {
        let total = values.len().saturating_mul(self.size());
        self.start(
            call.moving::<T>().with_len(values.len()),
            size_of_val(&values[..]),
            |task: &mut Buffers<T>| task.step(StepPattern::AllGather, values, received, total),
        )
    }

    /// [`all_gather`](Self::all_gather) where the lengths may differ.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let all = world.all_gather_variable(vec![7; world.rank()])?.wait()?;
    /// assert_eq!(all.values(), [7, 7, 7]);
    /// assert_eq!(all.part(2), [7, 7]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias("allGatherVariable", "allgatherv"))]
    #[track_caller]
    pub fn all_gather_variable<T: Pod>(&self, values: Vec<T>) -> Result<Request<PerRank<T>>> {
        let call = RankCall::new(OperationKind::AllGatherVariable).moving::<T>();
        self.start(call, size_of_val(&values[..]), |task: &mut AllGatherVariable<T>| {
            let len = values.len();
            task.rank = self.rank();
            task.parts.begin(values, &[len], 0..self.size())?;
            let counts = &mut task.parts.counts;
            Ok(Step::new(StepPattern::AllGather, &counts.send, &mut counts.receive))
        })
    }
}

struct AllGatherVariable<T> {
    parts: Counted<T>,
    rank: usize,
}

impl<T> Default for AllGatherVariable<T> {
    fn default() -> Self {
        Self { parts: Counted::default(), rank: 0 }
    }
}

impl<T: Pod> Task for AllGatherVariable<T> {
    fn has_next_step(&self) -> bool {
        self.parts.has_next_step()
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        self.parts.expect_values()?;
        let before: usize = self.parts.counts.receive[..self.rank].iter().sum();
        let Buffers { send, receive, receives, .. } = &mut self.parts.values;
        receive[before..][..send.len()].copy_from_slice(send);
        Ok(Step::in_place(StepPattern::AllGatherVariable(receives), receive))
    }
}

impl<T: Pod> Yields<PerRank<T>> for AllGatherVariable<T> {
    fn finish(&mut self) -> PerRank<T> {
        self.parts.finish()
    }
}
