//! Sums of strided arrays, with weights and masks.

use std::ffi::{c_int, c_void};

use isofold_core::Result;
use isofold_foreign::{Array, ForeignTerms, Format, Keep, invalid};

use crate::call::{checked, value};
use crate::partials::{add, isofold_partial};

/// The type of an array of `double`.
pub const ISOFOLD_F64: c_int = 1;
/// Of `float`.
pub const ISOFOLD_F32: c_int = 2;
/// Of `int8_t`, or a mask of `bool`.
pub const ISOFOLD_I8: c_int = 3;
/// Of `int16_t`.
pub const ISOFOLD_I16: c_int = 4;
/// Of `int32_t`.
pub const ISOFOLD_I32: c_int = 5;
/// Of `int64_t`.
pub const ISOFOLD_I64: c_int = 6;

/// The most dimensions of an array.
pub const ISOFOLD_MAX_RANK: usize = 8;

/// An array that is read in place. Axes are in row-major order, and `isofold_view` fills one in.
///
/// Where a function takes `terms`, `weights` and `mask`, the last two may be NULL. A term is the product
/// with its weight, rounded to a float if both are floats and otherwise to a double. A mask is of an
/// integer type, and where it is zero the term is left out, even if it is NaN. Weights and masks have the
/// shape of the terms, or of their last axes, as cell areas have for a field with levels.
#[repr(C)]
pub struct isofold_array {
    /// The item at index zero.
    pub data: *const c_void,
    /// `ISOFOLD_F64` or another of those.
    pub item_type: c_int,
    /// The number of dimensions, from 0.
    pub rank: c_int,
    /// The items along each axis.
    pub extents: [usize; ISOFOLD_MAX_RANK],
    /// The bytes from an item to the next along each axis, which may be negative or zero.
    pub byte_strides: [isize; ISOFOLD_MAX_RANK],
}

fn format_of(item_type: c_int) -> Option<Format> {
    Some(match item_type {
        ISOFOLD_F64 => Format::F64,
        ISOFOLD_F32 => Format::F32,
        ISOFOLD_I8 => Format::I8,
        ISOFOLD_I16 => Format::I16,
        ISOFOLD_I32 => Format::I32,
        ISOFOLD_I64 => Format::I64,
        _ => return None,
    })
}

/// Describes an array. `strides` count items, and NULL means a whole array in row-major order.
/// A mistake is reported by the function that takes the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_view(
    data: *const c_void,
    item_type: c_int,
    rank: c_int,
    extents: *const usize,
    strides: *const isize,
) -> isofold_array {
    let (mut array, rank) = (
        isofold_array { data, item_type, rank, extents: [0; _], byte_strides: [0; _] },
        rank as usize,
    );
    if rank > 0 && extents.is_null() {
        return isofold_array { rank: NO_EXTENTS, ..array };
    }
    let (size, mut dense) = (format_of(item_type).map_or(0, Format::size) as isize, 1_isize);
    for axis in (0..if rank <= ISOFOLD_MAX_RANK { rank } else { 0 }).rev() {
        // SAFETY: a pointer that is not null has an item for each axis.
        let (extent, stride) = unsafe {
            (
                extents.add(axis).read(),
                if strides.is_null() { dense } else { strides.add(axis).read() },
            )
        };
        (array.extents[axis], array.byte_strides[axis]) = (extent, stride.saturating_mul(size));
        dense = dense.saturating_mul(extent as isize);
    }
    array
}

/// The rank by which `isofold_view` passes on that mistake.
const NO_EXTENTS: c_int = c_int::MIN;

/// # Safety
/// `array` is null, or describes items that nothing writes for `'a`.
pub(crate) unsafe fn read<'a>(name: &str, array: *const isofold_array) -> Result<Array<'a>> {
    // SAFETY: it is aligned and not null.
    let isofold_array { data, item_type, rank, extents, byte_strides } =
        unsafe { &(*checked(name, array, 1)?)[0] };
    let problem = match (format_of(*item_type), *rank as usize) {
        (None, _) => format!("{item_type} is no item type"),
        (Some(format), rank @ ..=ISOFOLD_MAX_RANK) => {
            // SAFETY: the same contract.
            return unsafe {
                Array::from_raw(name, data.cast(), format, &extents[..rank], &byte_strides[..rank])
            };
        }
        _ if *rank == NO_EXTENTS => "the pointer to the extents is null".to_owned(),
        _ => format!("the rank is {rank}, and must be 0 to {ISOFOLD_MAX_RANK}"),
    };
    Err(invalid(format!("{name}: {problem}")))
}

/// # Safety
/// As for `read`, of each.
pub(crate) unsafe fn read_terms<'a>(
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> Result<ForeignTerms<'a>> {
    // SAFETY: the same contract.
    let read = |name, array| unsafe { read(name, array) };
    let values = read("terms", terms)?;
    let (format, mut terms) = (values.format(), ForeignTerms::new(values));
    if !weights.is_null() {
        let weights = read("weights", weights)?;
        let is_single = format == Format::F32 && weights.format() == Format::F32;
        terms.weigh(weights, if is_single { Format::F32 } else { Format::F64 }, false)?;
    }
    if !mask.is_null() {
        terms.mask(read("mask", mask)?, Keep::NonZero)?;
    }
    Ok(terms)
}

/// The true sum of an array's terms, of any type, rounded once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_sum_array_f64(
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> f64 {
    // SAFETY: the header's rules.
    unsafe { value(|| Ok(read_terms(terms, weights, mask)?.sum())) }
}

/// The same, rounded once to a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_sum_array_f32(
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> f32 {
    // SAFETY: the header's rules.
    unsafe { value(|| Ok(read_terms(terms, weights, mask)?.sum())) }
}

/// Adds an array's terms to a partial.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_add_array(
    partial: *mut isofold_partial,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { add(partial, || Ok(read_terms(terms, weights, mask)?.partial())) }
}
