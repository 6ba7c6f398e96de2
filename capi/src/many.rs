//! Many sums at once: along axes, and at indices.

use std::ffi::c_int;

use isofold_core::internal::exact_sum;
use isofold_core::{ExactSum, ExactSums, Result};
use isofold_foreign::{
    ForeignTerms, Real, add_at, empty_sums, invalid, merge_along, room_for, round_into, sum_along,
};

use crate::arrays::{isofold_array, read, read_terms};
use crate::call::{checked, status};
use crate::partials::isofold_partial;

fn listed(axes: u32) -> Vec<usize> {
    (0..32).filter(|axis| axes >> axis & 1 == 1).collect()
}

/// # Safety
/// `first` is null, or has `count` items that nothing else reaches for `'a`.
unsafe fn results<'a, T>(name: &str, first: *mut T, count: usize) -> Result<&'a mut [T]> {
    // SAFETY: it is aligned, not null and not too long.
    Ok(unsafe { &mut *checked(name, first, count)? })
}

/// Changes no partial unless all are sound and `add` succeeds.
fn add_to(
    partials: &mut [isofold_partial],
    add: impl FnOnce(&mut [ExactSum]) -> Result<()>,
) -> Result<()> {
    let mut sums = room_for(partials.len())?;
    for (number, partial) in partials.iter().enumerate() {
        let refused = |error| invalid(format!("the partial at offset {number}: {error}"));
        sums.push(ExactSum::from_words(&partial.words).map_err(refused)?);
    }
    add(&mut sums)?;
    partials.iter_mut().zip(&sums).for_each(|(partial, sum)| partial.words = sum.to_words());
    Ok(())
}

/// The terms of each of `count` bins.
///
/// # Safety
/// The header's rules.
unsafe fn scatter(
    count: usize,
    first_index: isize,
    indices: *const isofold_array,
    terms: *const isofold_array,
) -> Result<ExactSums> {
    let mut sums = empty_sums(count)?;
    // SAFETY: the same contract.
    let (indices, terms) = unsafe { (read("indices", indices)?, read("terms", terms)?) };
    add_at(&mut sums, first_index, &indices, &ForeignTerms::new(terms)).map(|()| sums)
}

/// # Safety
/// The header's rules.
unsafe fn scatter_and_round<T: Real>(
    bins: *mut T,
    count: usize,
    first_index: isize,
    indices: *const isofold_array,
    terms: *const isofold_array,
) -> c_int {
    // SAFETY: the same contract.
    status(|| unsafe {
        let bins = results("bins", bins, count)?;
        scatter(count, first_index, indices, terms).map(|sums| round_into(bins, &sums, true))
    })
}

/// # Safety
/// The header's rules.
unsafe fn round_along<T: Real>(
    sums: *mut T,
    count: usize,
    axes: u32,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> c_int {
    // SAFETY: the same contract.
    status(|| unsafe {
        sum_along(results("sums", sums, count)?, &listed(axes), &read_terms(terms, weights, mask)?)
    })
}

/// Sets `count` sums to those along some axes, in the row-major order of the other axes. Bit `k` of
/// `axes` chooses axis `k`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_sum_along_f64(
    sums: *mut f64,
    count: usize,
    axes: u32,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { round_along(sums, count, axes, terms, weights, mask) }
}

/// The same, each rounded once to a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_sum_along_f32(
    sums: *mut f32,
    count: usize,
    axes: u32,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { round_along(sums, count, axes, terms, weights, mask) }
}

/// Adds the terms of each of those sums to its own partial, so that one message takes them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_add_along(
    partials: *mut isofold_partial,
    count: usize,
    axes: u32,
    terms: *const isofold_array,
    weights: *const isofold_array,
    mask: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe {
        status(|| {
            let (partials, terms) =
                (results("partials", partials, count)?, read_terms(terms, weights, mask)?);
            add_to(partials, |sums| merge_along(sums, &listed(axes), &terms))
        })
    }
}

/// Adds each term to the bin that its index names, where `first_index` names the first of `count` bins. Each
/// bin becomes its old value plus its terms, rounded once. It takes time and 16 bytes for every bin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_scatter_add_f64(
    bins: *mut f64,
    count: usize,
    first_index: isize,
    indices: *const isofold_array,
    terms: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { scatter_and_round(bins, count, first_index, indices, terms) }
}

/// The same, into floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_scatter_add_f32(
    bins: *mut f32,
    count: usize,
    first_index: isize,
    indices: *const isofold_array,
    terms: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    unsafe { scatter_and_round(bins, count, first_index, indices, terms) }
}

/// The same, into partials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn isofold_scatter_add(
    bins: *mut isofold_partial,
    count: usize,
    first_index: isize,
    indices: *const isofold_array,
    terms: *const isofold_array,
) -> c_int {
    // SAFETY: the header's rules.
    status(|| unsafe {
        add_to(results("bins", bins, count)?, |bins| {
            let sums = scatter(count, first_index, indices, terms)?;
            let (cells, spills) = sums.parts();
            for (number, (bin, &cell)) in bins.iter_mut().zip(cells).enumerate() {
                bin.merge(&exact_sum(number, cell, &spills));
            }
            Ok(())
        })
    })
}
