//! The output that a kernel also reads outside the domain.

use std::ops::{Deref, DerefMut};

use super::Grid;
use crate::fault::{Cause, Checked, unlikely};
use crate::indexing::{Extents, Indexed};
use crate::types::{PointerKind, Space, Type, Typed};

/// An output that a kernel may also read outside the domain, as a reflecting wall does.
///
/// `*u` is the index's own element. `u[k]`, or `u[[j, i]]` in a box, is any element that no index
/// of the domain owns. Reading another is a fault. So a domain with steps is a colouring.
pub struct InPlace<'a, T, const N: usize = 1> {
    own: &'a mut T,
    all: Grid<'a, T, N>,
    written: Written<'a>,
}

/// The elements of an [`InPlace`] that a launch is writing, and that so must not be read.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    /// Those from the first corner up to the second.
    Box([usize; 4], [usize; 4]),
    /// Those whose every index is in its dimension's progression.
    Stepped([Progression; 4]),
    /// Those of one dimension whose byte is not zero.
    Listed(&'a [u8]),
}

/// Evenly spaced indices, as a test that needs no division.
#[derive(Clone, Copy)]
pub struct Progression {
    start: usize,
    count: usize,
    /// Of the step's odd part, modulo the range of a `usize`.
    inverse: usize,
    shift: u32,
}

impl Progression {
    /// The step is not zero, and the last index does not overflow.
    pub fn new(start: usize, count: usize, step: usize) -> Self {
        let (shift, odd) = (step.trailing_zeros(), step >> step.trailing_zeros());
        // An odd number is its own inverse to 3 bits, and each of Newton's steps doubles those.
        let improve = |x: usize, _| x.wrapping_mul(2_usize.wrapping_sub(odd.wrapping_mul(x)));
        Self { start, count, inverse: (0..5).fold(odd, improve), shift }
    }

    /// The rotated product is the quotient for a multiple of the step, and above any such for
    /// others.
    #[inline(always)]
    fn contains(self, index: usize) -> bool {
        index.wrapping_sub(self.start).wrapping_mul(self.inverse).rotate_right(self.shift)
            < self.count
    }
}

impl<'a, T, const N: usize> InPlace<'a, T, N> {
    /// # Safety
    /// No element of `all` outside `written` changes. `own` is inside `written`, and a list of
    /// bytes is no longer than `all`.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(own: &'a mut T, all: Grid<'a, T, N>, written: Written<'a>) -> Self {
        Self { own, all, written }
    }

    /// The position of an element that is in bounds and is not being written.
    #[inline(always)]
    fn position_outside(&self, index: [usize; N], site: &'static str) -> Checked<usize> {
        let (position, is_written) = match self.written {
            // The one comparison serves as the check of the array's bounds too.
            Written::Listed(bytes) if N == 1 && index[0] < bytes.len() => {
                (index[0], bytes[index[0]] != 0)
            }
            Written::Listed(_) => {
                unlikely();
                (self.all.position(index, site)?, false)
            }
            Written::Box(start, end) => {
                let inside = (0..N).all(|n| start[n] <= index[n] && index[n] < end[n]);
                (self.all.position(index, site)?, inside)
            }
            Written::Stepped(axes) => {
                let inside = (0..N).all(|n| axes[n].contains(index[n]));
                (self.all.position(index, site)?, inside)
            }
        };
        if is_written { Cause::InsideDomain.at(site, position, 0) } else { Ok(position) }
    }
}

impl<T, const N: usize> Deref for InPlace<'_, T, N> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.own
    }
}

impl<T, const N: usize> DerefMut for InPlace<'_, T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.own
    }
}

macro_rules! read_outside {
    ($($rank:literal: $index:ty, $as_array:expr;)*) => {$(
        impl<T> Indexed for InPlace<'_, T, $rank> {
            type Index = $index;
            type Item = T;

            #[inline(always)]
            fn kernel_index(&self, index: $index, site: &'static str) -> Checked<&T> {
                let position = self.position_outside($as_array(index), site)?;
                // SAFETY: the element is in bounds, and no index owns it.
                Ok(unsafe { &*self.all.first.add(position) })
            }
        }
    )*};
}

read_outside! {
    1: usize, |index| [index];
    2: [usize; 2], std::convert::identity;
    3: [usize; 3], std::convert::identity;
    4: [usize; 4], std::convert::identity;
}

impl<T, const N: usize> Extents for InPlace<'_, T, N> {
    #[inline(always)]
    fn kernel_extent(&self, dimension: usize, site: &'static str) -> Checked<usize> {
        self.all.kernel_extent(dimension, site)
    }
}

// SAFETY: it is an `InPlace` of `T`.
unsafe impl<T: Typed, const N: usize> Typed for InPlace<'_, T, N> {
    fn ty() -> Type {
        Type::pointer(PointerKind::InPlace(N), T::ty(), Space::Private, true)
    }
}
