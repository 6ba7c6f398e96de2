//! An array's elements as a slice on the host.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use isofold_core::Result;

use super::{ArrayView, ArrayViewMut};
use crate::memory::{Access, Mapping};

enum GuardedElements<'a, T> {
    InPlace(Mapping<'a>, usize),
    Copied(Vec<T>),
}

impl<'a, T: Pod> GuardedElements<'a, T> {
    fn of(view: ArrayView<'a, T>, access: Access) -> Result<Self> {
        if !view.span().is_mappable() {
            return view.to_vec().map(Self::Copied);
        }
        let mapping = view.span().map(view.queue(), access)?;
        view.queue().runner().0.tally.bytes_to_host.add(view.span().len());
        view.queue().report_fault()?;
        Ok(Self::InPlace(mapping, view.len()))
    }

    fn as_slice(&self) -> &[T] {
        match self {
            // SAFETY: the mapping holds `len` aligned values, and its borrow keeps writers out.
            Self::InPlace(mapping, len) => unsafe {
                std::slice::from_raw_parts(mapping.address().cast(), *len)
            },
            Self::Copied(values) => values,
        }
    }
}

/// The elements of an array for the host to read: in place, or as a copy of device memory.
pub struct ReadGuard<'a, T>(GuardedElements<'a, T>);

impl<'a, T: Pod> ReadGuard<'a, T> {
    pub(super) fn new(view: ArrayView<'a, T>) -> Result<Self> {
        GuardedElements::of(view, Access::Read).map(Self)
    }
}

impl<T: Pod> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_slice()
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for ReadGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_slice().fmt(f)
    }
}

/// The elements of an array for the host to change: in place, or as a copy of device memory that
/// goes back when the guard is dropped. A failure to go back comes from the queue's next barrier,
/// wait or read.
pub struct WriteGuard<'a, T: Pod> {
    elements: GuardedElements<'a, T>,
    view: ArrayViewMut<'a, T>,
}

impl<'a, T: Pod> WriteGuard<'a, T> {
    pub(super) fn new(view: ArrayViewMut<'a, T>) -> Result<Self> {
        Ok(Self { elements: GuardedElements::of(view.0, Access::Write)?, view })
    }
}

impl<T: Pod> Deref for WriteGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements.as_slice()
    }
}

impl<T: Pod> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.elements {
            // SAFETY: the mapping holds `len` aligned values, and the view is exclusive.
            GuardedElements::InPlace(mapping, len) => unsafe {
                std::slice::from_raw_parts_mut(mapping.address().cast(), *len)
            },
            GuardedElements::Copied(values) => values,
        }
    }
}

impl<T: Pod> Drop for WriteGuard<'_, T> {
    fn drop(&mut self) {
        let queue = self.view.0.queue();
        let outcome =
            match std::mem::replace(&mut self.elements, GuardedElements::Copied(Vec::new())) {
                GuardedElements::InPlace(mapping, _) => {
                    queue.runner().0.tally.bytes_from_host.add(self.view.span().len());
                    mapping.close()
                }
                GuardedElements::Copied(values) => self.view.copy_from_slice(&values),
            };
        if let Err(error) = outcome {
            queue.defer(error);
        }
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for WriteGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.as_slice().fmt(f)
    }
}
