//! The parameters that a kernel indexes in several dimensions.

mod in_place;

use std::marker::PhantomData;

pub use self::in_place::{InPlace, Progression, Written};
use super::fault::{Cause, Checked};
use super::indexing::{Extents, Indexed};
use super::types::{PointerKind, Space, Type, Typed};

/// An input of `N` dimensions, which a kernel reads anywhere as `u[[j, i]]`.
///
/// Each index is checked against its own extent, so a row cannot run over into the next.
///
/// ```
/// use isofold_kernel::{Grid, kernel};
///
/// #[kernel]
/// fn trace(u: Grid<f64, 2>) -> f64 {
///     let mut total = 0.0;
///     for i in 0..u.extent(0) {
///         total += u[[i, i]];
///     }
///     total
/// }
///
/// assert_eq!(trace(Grid::new(&[1.0, 2.0, 3.0, 4.0], [2, 2])), 5.0);
/// ```
#[derive(Debug)]
pub struct Grid<'a, T, const N: usize> {
    first: *const T,
    extents: [usize; N],
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T, const N: usize> Grid<'a, T, N> {
    /// Row-major `items` as a grid, for calling a helper from plain Rust.
    ///
    /// # Panics
    /// If the product of the extents is not the number of items.
    pub fn new(items: &'a [T], extents: [usize; N]) -> Self {
        let count = extents.iter().try_fold(1, |n, &e| e.checked_mul(n));
        assert!(
            count == Some(items.len()),
            "{} items do not fill a grid of {extents:?}",
            items.len()
        );
        // SAFETY: the slice has just that many items.
        unsafe { Self::from_raw(items.as_ptr(), extents) }
    }

    /// # Safety
    /// `first` points to as many items as the extents span. Those that are read stay unchanged.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(first: *const T, extents: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 4, "a grid has 1 to 4 dimensions") };
        let borrow = PhantomData;
        Self { first, extents, borrow }
    }

    /// The length of a dimension.
    ///
    /// # Panics
    /// In plain Rust, if there is no such dimension.
    pub fn extent(&self, dimension: usize) -> usize {
        self.extents[dimension]
    }

    #[inline(always)]
    fn position(&self, index: [usize; N], site: &'static str) -> Checked<usize> {
        position(self.extents, index, site)
    }
}

/// The row-major position of `index`.
///
/// LLVM vectorizes a loop only if it can count the rounds before each exit, which it cannot for
/// a test of an outer index. So the outer tests become arithmetic that makes the last index's
/// limit zero, and one comparison is left.
#[inline(always)]
pub(crate) fn position<const N: usize>(
    extents: [usize; N],
    index: [usize; N],
    site: &'static str,
) -> Checked<usize> {
    let last = extents[N - 1];
    let (mut room, mut row, mut dimension) = (last, 0_usize, 0);
    while dimension < N - 1 {
        let (at, extent) = (index[dimension], extents[dimension]);
        room = room.wrapping_mul(extent.saturating_sub(at));
        row = row.wrapping_mul(extent).wrapping_add(at);
        dimension += 1;
    }
    if index[N - 1] < last.min(room) {
        return Ok(row * last + index[N - 1]);
    }
    let (mut at, mut extent) = (index[N - 1], last);
    while dimension > 0 {
        dimension -= 1;
        if index[dimension] >= extents[dimension] {
            (at, extent) = (index[dimension], extents[dimension]);
        }
    }
    Cause::Index.at(site, at, extent)
}

impl<T, const N: usize> Clone for Grid<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Grid<'_, T, N> {}

// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync, const N: usize> Send for Grid<'_, T, N> {}
// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync, const N: usize> Sync for Grid<'_, T, N> {}

impl<T, const N: usize> Indexed for Grid<'_, T, N> {
    type Index = [usize; N];
    type Item = T;

    #[inline(always)]
    fn kernel_index(&self, index: [usize; N], site: &'static str) -> Checked<&T> {
        // SAFETY: each index is below its extent.
        Ok(unsafe { &*self.first.add(self.position(index, site)?) })
    }
}

impl<T, const N: usize> Extents for Grid<'_, T, N> {
    #[inline(always)]
    fn kernel_extent(&self, dimension: usize, site: &'static str) -> Checked<usize> {
        self.extents.kernel_index(dimension, site).copied()
    }
}

// SAFETY: it is a shared grid of `T`.
unsafe impl<T: Typed, const N: usize> Typed for Grid<'_, T, N> {
    fn ty() -> Type {
        Type::pointer(PointerKind::Grid(N), T::ty(), Space::Private, false)
    }
}
