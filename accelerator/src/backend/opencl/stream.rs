//! A command queue and its events.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use isofold_core::Result;
use opencl3::command_queue as commands;
use opencl3::event::{self, CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
use opencl3::memory::release_mem_object;
use opencl3::types::{CL_NON_BLOCKING, cl_command_queue, cl_event, cl_int};

use super::module::Kernels;
use super::{Handle, buffer, failed_to};
use crate::backend::{Binary, Memory, Module, Place, Stream};
use crate::tuning::EVENT_SLOTS;
use crate::{Priority, lock};

/// From `cl_khr_priority_hints`.
const QUEUE_PRIORITY: u64 = 0x1096;
const PRIORITY_HIGH: u64 = 1;
const PRIORITY_LOW: u64 = 4;

const WIDEST_PATTERN: usize = 128;

/// Up to this size a write clears memory. Oclgrind takes what a fill clears for uninitialized.
pub(super) const PLAINLY_ZEROED_BYTES: usize = 64 << 10;

/// One reference to an event.
pub(super) struct Event(Handle);

impl Event {
    /// Takes over the reference that a command returned.
    pub(super) fn new(raw: cl_event) -> Self {
        Self(Handle(raw))
    }

    pub(super) fn wait(&self) -> Result<(), cl_int> {
        event::wait_for_events(&[self.0.0])
    }

    fn share(&self) -> Result<Self, cl_int> {
        // SAFETY: `self` keeps the event alive.
        unsafe { event::retain_event(self.0.0) }.map(|()| Self(self.0))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this gives up its own reference. A failure only leaks it.
        let _ = unsafe { event::release_event(self.0.0) };
    }
}

pub(super) struct CommandQueue(Handle);

impl CommandQueue {
    pub(super) fn new(context: Handle, device: Handle, priority: Priority) -> Result<Self> {
        let hint = match priority {
            Priority::Low => Some([QUEUE_PRIORITY, PRIORITY_LOW, 0]),
            Priority::Normal => None,
            Priority::High => Some([QUEUE_PRIORITY, PRIORITY_HIGH, 0]),
        };
        // SAFETY: the device belongs to the context, and the property list ends in zero.
        let queue = unsafe {
            match hint {
                Some(list) => commands::create_command_queue_with_properties(
                    context.0,
                    device.0,
                    list.as_ptr(),
                ),
                None => commands::create_command_queue(context.0, device.0, 0),
            }
        };
        queue.map(|queue| Self(Handle(queue))).map_err(failed_to("make a queue"))
    }

    pub(super) fn raw(&self) -> cl_command_queue {
        self.0.0
    }

    /// # Safety
    /// As for `Stream::zero`.
    pub(super) unsafe fn zero(&self, at: Place, bytes: usize) -> Result<Event, cl_int> {
        static ZEROS: [u8; PLAINLY_ZEROED_BYTES] = [0; PLAINLY_ZEROED_BYTES];
        let (queue, buffer, zeros) = (self.raw(), buffer(at.memory), ZEROS.as_ptr().cast());
        // Some drivers write the pattern piece by piece, so it is as wide as the range allows.
        let width = 1 << (at.offset | bytes | WIDEST_PATTERN).trailing_zeros();
        // SAFETY: the range is inside the buffer. The zeros cover it, or a whole number of patterns
        // does.
        unsafe {
            if bytes <= ZEROS.len() {
                commands::enqueue_write_buffer(
                    queue,
                    buffer,
                    CL_NON_BLOCKING,
                    at.offset,
                    bytes,
                    zeros,
                    0,
                    null(),
                )
            } else {
                commands::enqueue_fill_buffer(
                    queue,
                    buffer,
                    zeros,
                    width,
                    at.offset,
                    bytes,
                    0,
                    null(),
                )
            }
        }
        .map(Event::new)
    }
}

impl Drop for CommandQueue {
    fn drop(&mut self) {
        // SAFETY: this gives up its own reference. A failure only leaks it.
        let _ = unsafe { commands::release_command_queue(self.raw()) };
    }
}

/// The command behind each event reads the start of the fault record, so that learning of a fault
/// takes no round trip of its own.
pub(super) struct OpenClStream {
    queue: CommandQueue,
    faults: Memory,
    events: [Mutex<Option<Event>>; EVENT_SLOTS],
    fault_seen: Box<[AtomicU32]>,
}

impl OpenClStream {
    pub(super) fn new(queue: CommandQueue, faults: Memory) -> Self {
        let fault_seen = (0..EVENT_SLOTS).map(|_| AtomicU32::new(0)).collect();
        Self { queue, faults, events: std::array::from_fn(|_| Mutex::new(None)), fault_seen }
    }

    fn event(&self, slot: usize) -> Result<Event, cl_int> {
        lock(&self.events[slot]).as_ref().expect("the event was recorded").share()
    }

    /// Makes the device start on a command, which it may otherwise put off.
    fn start(&self, command: Result<Event, cl_int>) -> Result<Event, cl_int> {
        command.and_then(|event| commands::flush(self.queue.raw()).map(|()| event))
    }
}

impl Stream for OpenClStream {
    fn handle(&self) -> *mut c_void {
        self.queue.raw()
    }

    fn record(&self, slot: usize) -> Result<()> {
        let (faults, seen) = (buffer(self.faults), self.fault_seen[slot].as_ptr().cast());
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
        let event = self.start(read.map(Event::new)).map_err(failed_to("record an event"))?;
        *lock(&self.events[slot]) = Some(event);
        Ok(())
    }

    fn is_done(&self, slot: usize) -> Result<bool> {
        let status =
            |event: Event| event::get_event_info(event.0.0, CL_EVENT_COMMAND_EXECUTION_STATUS);
        match self.event(slot).and_then(status).map(cl_int::from) {
            Ok(status) if status >= CL_COMPLETE => Ok(status == CL_COMPLETE),
            Ok(code) | Err(code) => Err(failed_to("finish queued work")(code)),
        }
    }

    fn wait(&self, slot: usize) -> Result<bool> {
        self.event(slot).and_then(|event| event.wait()).map_err(failed_to("finish queued work"))?;
        Ok(self.fault_seen[slot].load(Ordering::Acquire) != 0)
    }

    fn follow(&self, other: &dyn Stream, slot: usize) -> Result<()> {
        let other: &Self = (other as &dyn Any).downcast_ref().expect("a stream of this device");
        // SAFETY: the list is one live event of this context.
        let barrier = other.event(slot).and_then(|event| unsafe {
            commands::enqueue_barrier_with_wait_list(self.handle(), 1, &event.0.0)
        });
        barrier.map(Event::new).map(drop).map_err(failed_to("wait for another queue"))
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
        self.start(copy.map(Event::new)).map(drop).map_err(failed_to("copy memory"))
    }

    unsafe fn zero(&self, at: Place, bytes: usize) -> Result<()> {
        // SAFETY: the range stays allocated, and free of other access, until it is cleared.
        self.start(unsafe { self.queue.zero(at, bytes) })
            .map(drop)
            .map_err(failed_to("clear memory"))
    }

    fn load(
        &self,
        binary: &Arc<dyn Binary>,
        entries: &[String],
        _: &[String],
    ) -> Result<Box<dyn Module>> {
        let program = (&**binary as &dyn Any).downcast_ref().expect("a program of this device");
        Ok(Box::new(Kernels::new(self.queue.0, program, entries)?))
    }
}

impl Drop for OpenClStream {
    fn drop(&mut self) {
        if commands::finish(self.handle()).is_err() {
            // A read may still be on its way there.
            Box::leak(std::mem::take(&mut self.fault_seen));
        }
        // SAFETY: this gives up the one reference. A failure only leaks it.
        let _ = unsafe { release_mem_object(buffer(self.faults)) };
    }
}
