//! Sums of arrays on a CUDA device.

use std::ffi::{c_int, c_void};

use isofold_core::Result;
use isofold_foreign::{Array, ForeignTerms, Real, cuda};

use crate::arrays::{isofold_array, read_terms};
use crate::partials::{add, isofold_partial};

/// # Safety
/// `x` is null or has `n` items for `'a`, which only `cuda` reads.
unsafe fn line<'a, T: Real>(x: *const T, n: usize) -> Result<ForeignTerms<'a>> {
    // SAFETY: the same contract.
    unsafe { Array::from_raw("x", x.cast(), T::FORMAT, &[n], &[size_of::<T>() as isize]) }
        .map(ForeignTerms::new)
}

/// Adds `n` terms that are on a CUDA device to a partial on the host. They are summed there, after the work
/// that is on `stream`, a `cudaStream_t` or NULL. It returns when the partial has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_cuda_add_f64(
    partial: *mut isofold_partial,
    x: *const f64,
    n: usize,
    stream: *mut c_void,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { add(partial, || Ok(cuda::sum(&line(x, n)?, stream)?.0)) }
}

/// The same, of floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_cuda_add_f32(
    partial: *mut isofold_partial,
    x: *const f32,
    n: usize,
    stream: *mut c_void,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { add(partial, || Ok(cuda::sum(&line(x, n)?, stream)?.0)) }
}

/// The same, of arrays that are all on one device. Terms and weights are both doubles or both floats, and
/// have up to 4 dimensions once those that are contiguous are joined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_cuda_add_array(
    partial: *mut isofold_partial,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
    stream: *mut c_void,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { add(partial, || Ok(cuda::sum(&read_terms(terms, weights, mask)?, stream)?.0)) }
}
