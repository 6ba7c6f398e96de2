use isofold_core::{Pod, Result};

use super::per_rank::Counted;
use super::{Buffers, segment};
use crate::call::RankCall;
use crate::engine::Yields;
use crate::transport::{Step, StepPattern};
use crate::{OperationKind, PerRank, Request, World};

impl World {
    /// Gives `root` all the ranks' `values`, in rank order, and the others `None`. All must have
    /// the same length.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// if let Some(all) = world.gather(0, vec![world.rank()])?.wait()? {
    ///     assert_eq!(all, [0, 1, 2]);
    /// }
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn gather<T: Pod>(&self, root: usize, values: Vec<T>) -> Result<Request<Option<Vec<T>>>> {
        self.start_gather(root, values, Vec::new())
    }

    /// [`gather`](Self::gather) into `received`, which is resized to fit on `root` and emptied
    /// elsewhere. Yields `(values, received)`, for the next round of a loop.
    #[track_caller]
    pub fn gather_into<T: Pod>(
        &self,
        root: usize,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        self.start_gather(root, values, received)
    }

    #[track_caller]
    #[inline]
    fn start_gather<T: Pod, R>(
        &self,
        root: usize,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<R>>
    where
        Buffers<T>: Yields<R>,
    {
        let call = self.rooted(
            RankCall::new(OperationKind::Gather).moving::<T>().with_len(values.len()),
            root,
        )?;
        self.start(call, size_of_val(&values[..]), |task: &mut Buffers<T>| {
            task.is_root = root == self.rank();
            let total = values.len().saturating_mul(self.sources_if_root(root));
            task.step(StepPattern::Gather { root }, values, received, total)
        })
    }

    /// [`gather`](Self::gather) where the lengths may differ.
    #[doc(alias("gatherVariable", "gatherv"))]
    #[track_caller]
    pub fn gather_variable<T: Pod>(
        &self,
        root: usize,
        values: Vec<T>,
    ) -> Result<Request<Option<PerRank<T>>>> {
        self.gather_variable_as(RankCall::new(OperationKind::GatherVariable), root, values)
    }

    pub(crate) fn gather_variable_as<T: Pod>(
        &self,
        call: RankCall,
        root: usize,
        values: Vec<T>,
    ) -> Result<Request<Option<PerRank<T>>>> {
        let call = self.rooted(call.moving::<T>(), root)?;
        self.start(call, size_of_val(&values[..]), |parts: &mut Counted<T>| {
            let len = values.len();
            parts.begin(values, &[len], 0..self.sources_if_root(root))?;
            parts.values.is_root = root == self.rank();
            parts.values.sends.push(segment::<T>(root, 0..len));
            Ok(Step::new(
                StepPattern::Gather { root },
                &parts.counts.send,
                &mut parts.counts.receive,
            ))
        })
    }

    #[inline]
    fn sources_if_root(&self, root: usize) -> usize {
        if root == self.rank() { self.size() } else { 0 }
    }
}
