//! Counts what each thread takes from the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) allocations: usize,
    pub(crate) peak_bytes: isize,
    bytes: isize,
}

const NONE: Usage = Usage { allocations: 0, peak_bytes: 0, bytes: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(NONE) };
}

/// What this thread allocates during `work`.
pub(crate) fn measure<R>(work: impl FnOnce() -> R) -> (R, Usage) {
    USAGE.set(NONE);
    (work(), USAGE.get())
}

fn count(allocations: usize, change: isize) {
    let before = USAGE.get();
    let bytes = before.bytes + change;
    let peak_bytes = before.peak_bytes.max(bytes);
    USAGE.set(Usage { allocations: before.allocations + allocations, peak_bytes, bytes });
}

struct Counting;

#[global_allocator]
static HEAP: Counting = Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(start, layout) }
    }
}
