use std::fmt;

use isofold_core::Result;

use super::{RunQueue, SyncPoint};

/// A point in a queue's work, made by [`RunQueue::record`].
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner};
/// let runner = Runner::host()?;
/// let (first, second) = (runner.queue()?, runner.queue()?);
/// let mut field = NumArray::zeros(&first, 8)?;
/// field.fill(1.0)?;
/// let filled = first.record()?;
/// second.wait_for(&filled)?;
/// second.barrier()?;
/// assert!(filled.is_done()?);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "RunQueueEvent")]
pub struct Event {
    pub(super) queue: RunQueue,
    /// `None` on the host, where the work is done already.
    pub(super) step: Option<SyncPoint>,
}

impl Event {
    /// Blocks until the work before the event is done, and reports a fault in its queue's kernels.
    pub fn wait(&self) -> Result<()> {
        self.step.iter().try_for_each(SyncPoint::wait)?;
        self.queue.report_fault()
    }

    /// Whether the work before the event is done. Does not block.
    pub fn is_done(&self) -> Result<bool> {
        self.step.as_ref().map_or(Ok(true), SyncPoint::is_done)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("queue", &self.queue).finish_non_exhaustive()
    }
}
