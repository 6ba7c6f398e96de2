//! A command queue, and the commands that need no stream.

use std::ptr::{null, null_mut};

use isofold_core::Result;
use opencl3::command_queue::{self as commands, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES};
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING, cl_command_queue, cl_int};

use super::event::ClEvent;
use super::{Handle, buffer, failed_to};
use crate::Priority;
use crate::backend::{Memory, Place};

/// From `cl_khr_priority_hints`.
const QUEUE_PRIORITY: u64 = 0x1096;
const PRIORITY_HIGH: u64 = 1;
const PRIORITY_LOW: u64 = 4;

const WIDEST_PATTERN: usize = 128;

/// Up to this size a write clears memory. Oclgrind takes what a fill clears for uninitialized.
pub(super) const PLAINLY_ZEROED_BYTES: usize = 64 << 10;

pub(super) struct CommandQueue(Handle);

impl CommandQueue {
    pub(super) fn new(
        context: Handle,
        device: Handle,
        priority: Priority,
        is_timed: bool,
    ) -> Result<Self> {
        let flags = if is_timed { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let hint = match priority {
            Priority::Low => Some(PRIORITY_LOW),
            Priority::Normal => None,
            Priority::High => Some(PRIORITY_HIGH),
        };
        let hint = hint.map(|hint| [CL_QUEUE_PROPERTIES.into(), flags, QUEUE_PRIORITY, hint, 0]);
        // SAFETY: the device belongs to the context, and the property list ends in zero.
        let queue = unsafe {
            match hint {
                Some(list) => commands::create_command_queue_with_properties(
                    context.0,
                    device.0,
                    list.as_ptr(),
                ),
                None => commands::create_command_queue(context.0, device.0, flags),
            }
        };
        queue.map(|queue| Self(Handle(queue))).map_err(failed_to("make a queue"))
    }

    pub(super) fn raw(&self) -> cl_command_queue {
        self.0.0
    }

    /// # Safety
    /// As for `Driver::map`.
    pub(super) unsafe fn map(
        &self,
        at: Place,
        bytes: usize,
        write: bool,
    ) -> Result<*mut u8, cl_int> {
        let flags = if write { CL_MAP_READ | CL_MAP_WRITE } else { CL_MAP_READ };
        let (queue, buffer, mut mapped) = (self.raw(), buffer(at.memory), null_mut());
        // SAFETY: the range is inside a live buffer, and no conflicting work is in flight.
        let event = unsafe {
            commands::enqueue_map_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                flags,
                at.offset,
                bytes,
                &mut mapped,
                0,
                null(),
            )
        };
        event.map(ClEvent::new).map(|_| mapped.cast())
    }

    /// # Safety
    /// As for `Stream::zero`.
    pub(super) unsafe fn zero(&self, at: Place, bytes: usize) -> Result<ClEvent, cl_int> {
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
        .map(ClEvent::new)
    }
}

impl Drop for CommandQueue {
    fn drop(&mut self) {
        // SAFETY: this gives up its own reference. A failure only leaks it.
        let _ = unsafe { commands::release_command_queue(self.raw()) };
    }
}

/// # Safety
/// The queue is alive, `map` gave this address for this buffer, and nothing uses it any more.
pub(super) unsafe fn unmap(queue: Handle, memory: Memory, mapped: *mut u8) -> Result<(), cl_int> {
    // SAFETY: the mapping is open and unused, and there is no wait list.
    let event = unsafe {
        commands::enqueue_unmap_mem_object(queue.0, buffer(memory), mapped.cast(), 0, null())
    };
    ClEvent::new(event?).wait()
}
