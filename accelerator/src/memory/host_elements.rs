//! An array in the host's memory, whose parts threads share out.

use std::ops::Range;

use isofold_core::Result;

use super::Span;
use crate::RunQueue;

pub struct HostElements<T>(*mut T);

impl<T> Clone for HostElements<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for HostElements<T> {}

// SAFETY: only unsafe code follows the pointer. It keeps threads apart, and the elements are plain data.
unsafe impl<T> Sync for HostElements<T> {}

impl<T> HostElements<T> {
    pub(crate) fn of(span: Span<'_>, queue: &RunQueue) -> Result<Self> {
        Ok(Self(span.host_ptr(queue)?.cast()))
    }

    pub(crate) fn of_slice(elements: &mut [T]) -> Self {
        Self(elements.as_mut_ptr())
    }

    pub(crate) fn starting_at(first: *mut T) -> Self {
        Self(first)
    }

    #[inline(always)]
    pub(crate) fn at(self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }

    /// # Safety
    /// The array is still borrowed and has these elements, which nothing else reaches for `'a`. They
    /// are valid values of `T`.
    #[inline(always)]
    pub(crate) unsafe fn part<'a>(self, range: Range<usize>) -> &'a mut [T] {
        // SAFETY: those are the conditions of a mutable slice, and host arrays are aligned.
        unsafe { std::slice::from_raw_parts_mut(self.0.add(range.start), range.len()) }
    }

    /// # Safety
    /// As for `part`, but others may read them too.
    #[inline(always)]
    pub(crate) unsafe fn shared_part<'a>(self, range: Range<usize>) -> &'a [T] {
        // SAFETY: those are the conditions of a slice, and host arrays are aligned.
        unsafe { std::slice::from_raw_parts(self.0.add(range.start), range.len()) }
    }
}
