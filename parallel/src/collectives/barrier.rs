use isofold_core::Result;

use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::{Step, StepPattern};
use crate::{OperationKind, Request, World};

impl World {
    /// Ends once every rank has started it.
    #[track_caller]
    pub fn barrier(&self) -> Result<Request<()>> {
        self.barrier_as(RankCall::new(OperationKind::Barrier))
    }

    #[inline]
    pub(crate) fn barrier_as(&self, call: RankCall) -> Result<Request<()>> {
        self.start(call, 0, |_: &mut Barrier| {
            Ok(Step::in_place::<u8>(StepPattern::Barrier, &mut []))
        })
    }
}

#[derive(Default)]
struct Barrier;

impl Task for Barrier {}

impl Yields<()> for Barrier {
    fn finish(&mut self) {}
}
