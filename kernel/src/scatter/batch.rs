//! Where one host thread gathers a scatter's terms.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;

use isofold_core::Summand;
use isofold_core::internal::Addend;

use crate::fault::unlikely;

/// The terms that a thread gathers before they are added: enough to prefetch their elements, and
/// few enough to stay in the first-level cache.
pub const BATCH: usize = 512;

/// Takes the places of some numbers in an array, and a word of terms for each.
pub type Flush<'a> = &'a dyn Fn(&[usize], &[u64]);

/// One thread's terms for one scatter, on their way to the array.
pub struct Batch<'a> {
    len: Cell<usize>,
    places: UnsafeCell<[MaybeUninit<usize>; BATCH]>,
    terms: UnsafeCell<[MaybeUninit<u64>; BATCH]>,
    flush: Flush<'a>,
}

impl<'a> Batch<'a> {
    /// # Safety
    /// `flush` does not reach the batch.
    #[inline(always)]
    pub unsafe fn new(flush: Flush<'a>) -> Self {
        let (places, terms) = ([MaybeUninit::uninit(); BATCH], [MaybeUninit::uninit(); BATCH]);
        Self { len: Cell::new(0), places: places.into(), terms: terms.into(), flush }
    }

    /// Hands on the terms so far.
    #[inline(never)]
    pub fn flush(&self) {
        let len = self.len.replace(0);
        // SAFETY: the first `len` of each are written, and nothing pushes during the call.
        let (places, terms) = unsafe {
            let places = std::slice::from_raw_parts(self.places.get().cast(), len);
            (places, std::slice::from_raw_parts(self.terms.get().cast(), len))
        };
        (self.flush)(places, terms);
    }

    #[inline(always)]
    pub(super) fn push<T: Summand>(&self, element: usize, term: T) {
        let mut len = self.len.get();
        if len > BATCH - T::COMPONENTS {
            unlikely();
            self.flush();
            len = 0;
        }
        let term = [term];
        for (component, number) in bytemuck::cast_slice::<T, T::Component>(&term).iter().enumerate()
        {
            // SAFETY: there is room for every component, and no slice of the batch is alive.
            unsafe {
                self.places
                    .get()
                    .cast::<usize>()
                    .add(len + component)
                    .write(element * T::COMPONENTS + component);
                self.terms.get().cast::<u64>().add(len + component).write(number.to_word());
            }
        }
        self.len.set(len + T::COMPONENTS);
    }
}
