//! An operation, as the steps that it takes and the buffers that it owns.

use std::any::Any;

use isofold_core::Result;

use crate::transport::Step;

/// A step that has yet to start.
#[derive(Clone, Copy)]
pub(super) struct NextStep<'a> {
    pub(super) step: Step<'a>,
    pub(super) is_last: bool,
}

/// A slot keeps its task between operations, so scratch buffers keep their capacity.
///
/// A step can borrow only from its task, and the engine leaves the task alone while the step is
/// open. That is why the collectives need no `unsafe`.
pub(crate) trait Task: Any {
    /// Whether a step follows the latest one. Every rank must answer alike.
    fn has_next_step(&self) -> bool {
        false
    }

    /// Whether the first step carries nothing, so that the operation can start in the late lane.
    /// Every rank must answer alike.
    fn starts_late(&self) -> bool {
        false
    }

    /// False while the next step waits for this rank's device.
    fn is_ready(&self) -> bool {
        true
    }

    /// Works on what the latest step brought, and gives the next.
    fn next_step(&mut self) -> Result<Step<'_>> {
        unreachable!("this task has one step")
    }

    /// This rank's own work after the last step, where that can fail. A second call does nothing.
    #[inline]
    fn complete(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A task whose last step leaves it holding an `R`.
pub(crate) trait Yields<R>: Task + Default {
    fn finish(&mut self) -> R;
}
