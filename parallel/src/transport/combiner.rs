//! A reduction operator with its types erased.
//!
//! MPI's own operators are never used: they compare unsigned integers as signed, saturate small
//! ones, and treat NaN and zeros as they please.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;

use isofold_core::Reduction;
use isofold_core::internal::{Cell, in_standard_mode, vectorize};

use super::ByteRange;

/// MPI's `MPI_User_function`: merges `count` partials of the first array into the second.
pub(crate) type Merge = unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_int, *mut c_void);

pub(crate) struct Combiner {
    pub(crate) item_bytes: usize,
    pub(crate) merge: Merge,
}

impl Combiner {
    /// Merges arrays of `O::Partial`.
    pub(crate) fn of<T, O: Reduction<T>>() -> &'static Self {
        &const { Self { item_bytes: size_of::<O::Partial>(), merge: merge::<Partials<T, O>> } }
    }

    /// Merges arrays of cells, and flags those that cannot hold their sums.
    pub(crate) fn of_cells<C: Cell>() -> &'static Self {
        &const { Self { item_bytes: size_of::<C>(), merge: merge_cells::<C> } }
    }

    /// Merges each item of `from` into that of `into`.
    ///
    /// # Safety
    /// Both ranges are alive and apart, and hold equally many items of the combiner's type. No
    /// other thread writes `from` or uses `into`.
    #[inline]
    pub(crate) unsafe fn combine(&self, from: ByteRange, into: ByteRange) {
        let mut count = (into.bytes / self.item_bytes) as c_int;
        // SAFETY: the arrays are distinct, and each has `count` items.
        unsafe { (self.merge)(from.start.cast(), into.start.cast(), &mut count, null_mut()) }
    }
}

trait MergeRule {
    type Item;

    fn merge(into: &mut Self::Item, from: &Self::Item);
}

struct Partials<T, O>(PhantomData<(T, O)>);

impl<T, O: Reduction<T>> MergeRule for Partials<T, O> {
    type Item = O::Partial;

    #[inline(always)]
    fn merge(into: &mut O::Partial, from: &O::Partial) {
        O::merge(into, from);
    }
}

struct FlaggingCells<C>(PhantomData<C>);

impl<C: Cell> MergeRule for FlaggingCells<C> {
    type Item = C;

    #[inline(always)]
    fn merge(into: &mut C, from: &C) {
        into.absorb_or_flag(*from);
    }
}

/// # Safety
/// As for `merge`.
unsafe extern "C" fn merge_cells<C: Cell>(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut c_int,
    datatype: *mut c_void,
) {
    // SAFETY: the two functions have the same contract.
    in_standard_mode(into, |into| unsafe {
        merge::<FlaggingCells<C>>(from, into, count, datatype)
    });
}

/// # Safety
/// `from` and `into` are distinct arrays of `*count` partials, at any alignment.
unsafe extern "C" fn merge<R: MergeRule>(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut c_int,
    _datatype: *mut c_void,
) {
    let (from, into) = (from.cast::<R::Item>(), into.cast::<R::Item>());
    // SAFETY: the caller passes a valid count.
    let count = unsafe { *count } as usize;
    if count > 0 && from.is_aligned() && into.is_aligned() {
        // SAFETY: the arrays are distinct, aligned and this long.
        let (from, into) = unsafe {
            (std::slice::from_raw_parts(from, count), std::slice::from_raw_parts_mut(into, count))
        };
        vectorize(
            #[inline(always)]
            || into.iter_mut().zip(from).for_each(|(into, from)| R::merge(into, from)),
        );
    } else {
        for index in 0..count {
            // SAFETY: both arrays have this element, and MPI may have left it unaligned.
            unsafe {
                let mut merged = into.add(index).read_unaligned();
                R::merge(&mut merged, &from.add(index).read_unaligned());
                into.add(index).write_unaligned(merged);
            }
        }
    }
}
