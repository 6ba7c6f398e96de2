use isofold_core::{Pod, Result};

use super::Buffers;
use super::per_rank::{Counted, back_to_back};
use crate::call::RankCall;
use crate::engine::Yields;
use crate::transport::{Step, StepPattern};
use crate::{OperationKind, Request, World};

impl World {
    /// Gives each rank its `len` items of `root`'s `values`, which has `len` for every rank. The
    /// other ranks' `values` are not read.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
    /// let values = if world.rank() == 0 { vec![1, 2, 3, 4] } else { Vec::new() };
    /// let mine = world.scatter(0, values, 2)?.wait()?;
    /// assert_eq!(mine, [[1, 2], [3, 4]][world.rank()]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn scatter<T: Pod>(
        &self,
        root: usize,
        values: Vec<T>,
        len: usize,
    ) -> Result<Request<Vec<T>>> {
        self.start_scatter(root, values, Vec::new(), len)
    }

    /// [`scatter`](Self::scatter) into `received`, whose length is the `len`. Yields
    /// `(values, received)`, for the next round of a loop.
    #[track_caller]
    pub fn scatter_into<T: Pod>(
        &self,
        root: usize,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        let len = received.len();
        self.start_scatter(root, values, received, len)
    }

    #[track_caller]
    fn start_scatter<T: Pod, R>(
        &self,
        root: usize,
        values: Vec<T>,
        received: Vec<T>,
        len: usize,
    ) -> Result<Request<R>>
    where
        Buffers<T>: Yields<R>,
    {
        let call =
            self.rooted(RankCall::new(OperationKind::Scatter).moving::<T>().with_len(len), root)?;
        let is_root = root == self.rank();
        if is_root && len.checked_mul(self.size()) != Some(values.len()) {
            let (given, size) = (values.len(), self.size());
            return Err(self.refuse(
                &call,
                format_args!("{given} values are not {len} for each of {size} ranks"),
            ));
        }
        let bytes = if is_root { size_of_val(&values[..]) } else { 0 };
        self.start(call, bytes, |task: &mut Buffers<T>| {
            task.step(StepPattern::Scatter { root }, values, received, len)
        })
    }

    /// Gives rank `r` the next `counts[r]` of `root`'s `values`. The other ranks' `values` and
    /// `counts` are not read.
    #[doc(alias("scatterVariable", "scatterv"))]
    #[track_caller]
    pub fn scatter_variable<T: Pod>(
        &self,
        root: usize,
        values: Vec<T>,
        counts: &[usize],
    ) -> Result<Request<Vec<T>>> {
        let call =
            self.rooted(RankCall::new(OperationKind::ScatterVariable).moving::<T>(), root)?;
        let (values, counts) = if root == self.rank() {
            self.check_counts(&call, counts, values.len())?;
            (values, counts)
        } else {
            Default::default()
        };
        self.start(call, size_of_val(&values[..]), |parts: &mut Counted<T>| {
            parts.begin(values, counts, root..root + 1)?;
            back_to_back::<T>(&mut parts.values.sends, 0, counts);
            Ok(Step::new(
                StepPattern::Scatter { root },
                &parts.counts.send,
                &mut parts.counts.receive,
            ))
        })
    }
}
