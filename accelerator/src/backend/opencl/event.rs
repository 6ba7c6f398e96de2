//! Events, and the times that they give.

use std::any::Any;
use std::ptr::null;
use std::sync::Mutex;
use std::time::Duration;

use isofold_core::Result;
use opencl3::command_queue as commands;
use opencl3::event::{
    self, CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_START,
};
use opencl3::types::{cl_command_queue, cl_event, cl_int};

use super::{Handle, failed_to};
use crate::backend::Interval;
use crate::lock;

/// One reference to an event.
pub(super) struct ClEvent(Handle);

impl ClEvent {
    /// Takes over the reference that a command returned.
    pub(super) fn new(raw: cl_event) -> Self {
        Self(Handle(raw))
    }

    /// The point that a queue's work has reached.
    ///
    /// # Safety
    /// The queue is alive.
    pub(super) unsafe fn mark(queue: cl_command_queue) -> Result<Self, cl_int> {
        // SAFETY: the queue is alive, and there is no wait list.
        let marker = unsafe { commands::enqueue_marker_with_wait_list(queue, 0, null()) };
        marker.map(Self::new).and_then(|marker| commands::flush(queue).map(|()| marker))
    }

    /// Holds a queue's later work back.
    ///
    /// # Safety
    /// The queue is alive.
    pub(super) unsafe fn precede(&self, queue: cl_command_queue) -> Result<(), cl_int> {
        // SAFETY: the queue is alive, and the list is one live event.
        let barrier = unsafe { commands::enqueue_barrier_with_wait_list(queue, 1, &self.0.0) };
        barrier.map(Self::new).map(drop)
    }

    pub(super) fn wait(&self) -> Result<(), cl_int> {
        event::wait_for_events(&[self.0.0])
    }

    pub(super) fn is_done(&self) -> Result<bool, cl_int> {
        match event::get_event_info(self.0.0, CL_EVENT_COMMAND_EXECUTION_STATUS)?.into() {
            status @ CL_COMPLETE.. => Ok(status == CL_COMPLETE),
            code => Err(code),
        }
    }

    pub(super) fn share(&self) -> Result<Self, cl_int> {
        // SAFETY: `self` keeps the event alive.
        unsafe { event::retain_event(self.0.0) }.map(|()| Self(self.0))
    }
}

impl Drop for ClEvent {
    fn drop(&mut self) {
        // SAFETY: this gives up its own reference. A failure only leaks it.
        let _ = unsafe { event::release_event(self.0.0) };
    }
}

/// The commands of the work that a stream is timing. Markers around them would do only on some
/// drivers.
#[derive(Default)]
pub(super) struct TimedCommands(Mutex<Vec<ClEvent>>);

impl TimedCommands {
    pub(super) fn add(&self, command: ClEvent) {
        lock(&self.0).push(command);
    }

    pub(super) fn take(&self) -> Option<Box<dyn Interval>> {
        let commands = std::mem::take(&mut *lock(&self.0));
        (!commands.is_empty()).then(|| Box::new(Commands(commands)) as _)
    }
}

/// At least one, in the order of their queue.
struct Commands(Vec<ClEvent>);

impl Commands {
    fn last(&self) -> &ClEvent {
        &self.0[self.0.len() - 1]
    }
}

impl Interval for Commands {
    fn is_done(&self) -> bool {
        self.last().is_done() != Ok(false)
    }

    fn measure(&self, previous: Option<&dyn Interval>) -> Result<[Duration; 2]> {
        let previous = previous.and_then(|other| (other as &dyn Any).downcast_ref::<Self>());
        let time = |event: &ClEvent, point| event::get_event_profiling_info(event.0.0, point);
        let end = |commands: &Self| time(commands.last(), CL_PROFILING_COMMAND_END).map(u64::from);
        let measure = || {
            self.last().wait()?;
            let start = u64::from(time(&self.0[0], CL_PROFILING_COMMAND_START)?);
            let gap = start.saturating_sub(previous.map_or(Ok(start), end)?);
            Ok([gap, end(self)?.saturating_sub(start)].map(Duration::from_nanos))
        };
        measure().map_err(failed_to("time its work"))
    }
}
