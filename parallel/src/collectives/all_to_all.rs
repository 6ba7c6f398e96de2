use isofold_core::{Pod, Result};

use super::Buffers;
use crate::call::RankCall;
use crate::engine::Yields;
use crate::transport::StepPattern;
use crate::{OperationKind, Request, World};

impl World {
    /// Cuts `values` into an equal block for each rank, and yields the blocks that the ranks had
    /// for this one, in rank order. All must have the same length.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
    /// let values = [vec![1, 2], vec![3, 4]][world.rank()].clone();
    /// let swapped = world.all_to_all(values)?.wait()?;
    /// assert_eq!(swapped, [[1, 3], [2, 4]][world.rank()]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias = "allToAll")]
    #[track_caller]
    pub fn all_to_all<T: Pod>(&self, values: Vec<T>) -> Result<Request<Vec<T>>> {
        self.all_to_all_as(RankCall::new(OperationKind::AllToAll), values, Vec::new())
    }

    /// [`all_to_all`](Self::all_to_all) into `received`, which is resized to fit. Yields
    /// `(values, received)`, for the next round of a loop.
    #[track_caller]
    pub fn all_to_all_into<T: Pod>(
        &self,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        self.all_to_all_as(RankCall::new(OperationKind::AllToAll), values, received)
    }

    #[inline]
    pub(crate) fn all_to_all_as<T: Pod, R>(
        &self,
        call: RankCall,
        values: Vec<T>,
        received: Vec<T>,
    ) -> Result<Request<R>>
    where
        Buffers<T>: Yields<R>,
    {
        let (len, size) = (values.len(), self.size());
        let call = call.moving::<T>().with_len(len);
        if !len.is_multiple_of(size) {
            return Err(
                self.refuse(&call, format_args!("{len} values do not divide among {size} ranks"))
            );
        }
        self.start(call, size_of_val(&values[..]), |task: &mut Buffers<T>| {
            task.step(StepPattern::AllToAll, values, received, len)
        })
    }
}
