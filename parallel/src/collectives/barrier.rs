use isofold_core::Result;

use crate::call::Call;
use crate::engine::{Task, Yields};
use crate::transport::{Pattern, Step};
use crate::{OperationKind, Request, World};

impl World {
    /// Ends once every rank has started it.
    #[track_caller]
    pub fn barrier(&self) -> Result<Request<()>> {
        self.barrier_as(Call::new(OperationKind::Barrier))
    }

    #[inline]
    pub(crate) fn barrier_as(&self, call: Call) -> Result<Request<()>> {
        self.start(call, 0, |_: &mut Barrier| Ok(Step::in_place::<u8>(Pattern::Barrier, &mut [])))
    }
}

#[derive(Default)]
struct Barrier;

impl Task for Barrier {}

impl Yields<()> for Barrier {
    fn finish(&mut self) {}
}
