use isofold_core::{Pod, Result};

use super::Buffers;
use crate::call::RankCall;
use crate::transport::StepPattern;
use crate::{OperationKind, Request, World};

impl World {
    /// Overwrites every rank's `values` with those of `root`. All must have the same length.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let values = world.broadcast(2, vec![world.rank(); 4])?.wait()?;
    /// assert_eq!(values, [2; 4]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn broadcast<T: Pod>(&self, root: usize, values: Vec<T>) -> Result<Request<Vec<T>>> {
        let len = values.len();
        let call =
            self.rooted(RankCall::new(OperationKind::Broadcast).moving::<T>().with_len(len), root)?;
        self.start(call, size_of_val(&values[..]), |task: &mut Buffers<T>| {
            task.step(StepPattern::Broadcast { root }, Vec::new(), values, len)
        })
    }
}
