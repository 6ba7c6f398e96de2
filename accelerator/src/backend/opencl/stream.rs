//! A stream and its events.

use std::any::Any;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null;
use std::sync::{Arc, Mutex};

use isofold_core::Result;
use opencl3::command_queue as commands;
use opencl3::memory::release_mem_object;
use opencl3::types::{CL_NON_BLOCKING, cl_int};

use super::command_queue::CommandQueue;
use super::event::{ClEvent, TimedCommands};
use super::locked::LockedPages;
use super::module::Kernels;
use super::{Handle, buffer, failed_to};
use crate::backend::{Binary, Interval, Memory, Module, Place, Stream, Whose};
use crate::lock;
use crate::tuning::EVENT_SLOTS;

/// The command behind each event reads the start of the fault record, so that learning of a fault
/// takes no round trip of its own.
pub(super) struct OpenClStream {
    queue: CommandQueue,
    faults: Memory,
    events: [Mutex<Option<ClEvent>>; EVENT_SLOTS],
    /// A `u32` for each event.
    fault_seen: ManuallyDrop<LockedPages>,
    starter: Starter,
}

/// Makes the device start on a queue's commands, which it may otherwise put off.
#[derive(Clone)]
pub(super) struct Starter {
    pub(super) queue: Handle,
    timed: Option<Arc<TimedCommands>>,
}

impl Starter {
    pub(super) fn start(&self, command: ClEvent) -> Result<(), cl_int> {
        if let Some(timed) = &self.timed {
            timed.add(command);
        }
        commands::flush(self.queue.0)
    }
}

impl OpenClStream {
    pub(super) fn new(
        queue: CommandQueue,
        faults: Memory,
        seen: LockedPages,
        is_timed: bool,
    ) -> Self {
        let starter = Starter { queue: Handle(queue.raw()), timed: is_timed.then(Arc::default) };
        let events = std::array::from_fn(|_| Mutex::new(None));
        Self { queue, faults, events, fault_seen: ManuallyDrop::new(seen), starter }
    }

    fn fault_seen(&self, slot: usize) -> *mut u32 {
        assert!(slot < EVENT_SLOTS);
        self.fault_seen.address().cast::<u32>().wrapping_add(slot)
    }

    fn event(&self, slot: usize) -> Result<ClEvent, cl_int> {
        lock(&self.events[slot]).as_ref().expect("the event was recorded").share()
    }
}

impl Stream for OpenClStream {
    fn handle(&self) -> *mut c_void {
        self.queue.raw()
    }

    fn record(&self, slot: usize) -> Result<()> {
        let (faults, seen) = (buffer(self.faults), self.fault_seen(slot).cast());
        // SAFETY: both hold four bytes, and the stream finishes before it frees them.
        let read = unsafe {
            commands::enqueue_read_buffer(
                self.handle(),
                faults,
                CL_NON_BLOCKING,
                0,
                4,
                seen,
                0,
                null(),
            )
        };
        let event =
            read.map(ClEvent::new).and_then(|event| commands::flush(self.handle()).map(|()| event));
        let event = event.map_err(failed_to("record an event"))?;
        *lock(&self.events[slot]) = Some(event);
        Ok(())
    }

    fn is_done(&self, slot: usize) -> Result<bool> {
        self.event(slot).and_then(|event| event.is_done()).map_err(failed_to("finish queued work"))
    }

    fn wait(&self, slot: usize) -> Result<bool> {
        self.event(slot).and_then(|event| event.wait()).map_err(failed_to("finish queued work"))?;
        // SAFETY: the word lives as long as the stream, and only the driver writes it.
        Ok(unsafe { self.fault_seen(slot).read_volatile() } != 0)
    }

    fn follow(&self, other: &dyn Stream, slot: usize) -> Result<()> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a stream of this device");
        // SAFETY: the queue is alive.
        let followed = other.event(slot).and_then(|event| unsafe { event.precede(self.handle()) });
        followed.map_err(failed_to("wait for another queue"))
    }

    unsafe fn order_with(&self, foreign: *mut c_void, first: Whose) -> Result<()> {
        let ours = self.handle();
        // SAFETY: both queues are alive.
        let ordered = unsafe {
            match (first, foreign.is_null()) {
                (Whose::Theirs, true) => Ok(()),
                (Whose::Ours, true) => commands::finish(ours),
                (Whose::Theirs, false) => {
                    ClEvent::mark(foreign).and_then(|mark| mark.precede(ours))
                }
                (Whose::Ours, false) => ClEvent::mark(ours).and_then(|mark| mark.precede(foreign)),
            }
        };
        ordered.map_err(failed_to("order its work with the owner's queue"))
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Option<Box<dyn Interval>>> {
        let timed = self.starter.timed.as_ref().expect("the stream is timed");
        drop(timed.take());
        work().map(|()| timed.take())
    }

    fn fault_memory(&self) -> Memory {
        self.faults
    }

    unsafe fn copy(&self, to: Place, from: Place, bytes: usize) -> Result<()> {
        let (queue, target, source) = (self.handle(), buffer(to.memory), buffer(from.memory));
        let on_host = |at: Place| at.memory.host.wrapping_add(at.offset).cast::<c_void>();
        // SAFETY: both ranges stay allocated, and free of other access, until the copy is done.
        let copy = unsafe {
            if target.is_null() {
                commands::enqueue_read_buffer(
                    queue,
                    source,
                    CL_NON_BLOCKING,
                    from.offset,
                    bytes,
                    on_host(to),
                    0,
                    null(),
                )
            } else if source.is_null() {
                commands::enqueue_write_buffer(
                    queue,
                    target,
                    CL_NON_BLOCKING,
                    to.offset,
                    bytes,
                    on_host(from),
                    0,
                    null(),
                )
            } else {
                commands::enqueue_copy_buffer(
                    queue,
                    source,
                    target,
                    from.offset,
                    to.offset,
                    bytes,
                    0,
                    null(),
                )
            }
        };
        copy.and_then(|copy| self.starter.start(ClEvent::new(copy)))
            .map_err(failed_to("copy memory"))
    }

    unsafe fn zero(&self, at: Place, bytes: usize) -> Result<()> {
        // SAFETY: the range stays allocated, and free of other access, until it is cleared.
        unsafe { self.queue.zero(at, bytes) }
            .and_then(|command| self.starter.start(command))
            .map_err(failed_to("clear memory"))
    }

    fn load(
        &self,
        binary: &Arc<dyn Binary>,
        entries: &[String],
        _: &[String],
    ) -> Result<Box<dyn Module>> {
        let program = (&**binary as &dyn Any).downcast_ref().expect("a program of this device");
        Ok(Box::new(Kernels::new(self.starter.clone(), program, entries)?))
    }
}

impl Drop for OpenClStream {
    fn drop(&mut self) {
        // After a failure a read may still be on its way to the pages, so they leak.
        if commands::finish(self.handle()).is_ok() {
            // SAFETY: nothing uses the field after this.
            unsafe { ManuallyDrop::drop(&mut self.fault_seen) };
        }
        // SAFETY: this gives up the one reference. A failure only leaks it.
        let _ = unsafe { release_mem_object(buffer(self.faults)) };
    }
}
