//! Fills and compares arrays where they are, since gigabytes take long to cross to the host.

use anyhow::Result;
use isofold::prelude::*;

/// Uniform within ±0.93, from SplitMix64. The last product rounds, which fills the mantissa.
#[kernel(helper)]
fn random(index: usize, seed: u64) -> f64 {
    let mut bits = ((seed << 40) + index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ (bits >> 31)) as i64 as f64 * 1e-19
}

#[kernel]
fn draw_number(i: usize, out: &mut f64, seed: u64, middle: f64) {
    *out = middle + random(i, seed);
}

#[kernel]
fn shake_vector(i: usize, out: &mut Real3, seed: u64, reach: f64) {
    *out +=
        reach * Real3::new(random(3 * i, seed), random(3 * i + 1, seed), random(3 * i + 2, seed));
}

/// Sets each element to a random number within 1 of `middle`.
pub(super) fn draw(array: &mut NumArray<f64>, seed: u64, middle: f64) -> Result<()> {
    let queue = array.queue().clone();
    Ok(queue.launch(0..array.len(), draw_number(array, seed, middle))?)
}

/// Moves each component by a random amount within `reach`.
pub(super) fn shake(array: &mut NumArray<Real3>, seed: u64, reach: f64) -> Result<()> {
    let queue = array.queue().clone();
    Ok(queue.launch(0..array.len(), shake_vector(array, seed, reach))?)
}

/// Zeros of opposite signs are a little apart.
#[kernel]
fn distance(a: f64, b: f64) -> f64 {
    if a.to_bits() == b.to_bits() { 0.0 } else { (a - b).abs().max(1e-300) }
}

#[kernel]
fn compare_numbers(i: usize, a: &[f64], b: &[f64]) -> (f64, f64) {
    (distance(a[i], b[i]), a[i].abs())
}

#[kernel]
fn compare_vectors(i: usize, a: &[Real3], b: &[Real3]) -> (f64, f64) {
    (distance(a[i].x, b[i].x) + distance(a[i].y, b[i].y) + distance(a[i].z, b[i].z), a[i].norm())
}

/// The largest difference over the largest magnitude.
pub(super) fn difference(a: &NumArray<f64>, b: &NumArray<f64>) -> Result<f64> {
    let mut reducer = Reducer::new(a.queue())?;
    let (gap, size) = reducer.reduce((Max, Max), 0..a.len(), compare_numbers(a, b))?.wait()?;
    Ok(gap / size)
}

/// As [`difference`].
pub(super) fn vector_difference(a: &NumArray<Real3>, b: &NumArray<Real3>) -> Result<f64> {
    let mut reducer = Reducer::new(a.queue())?;
    let (gap, size) = reducer.reduce((Max, Max), 0..a.len(), compare_vectors(a, b))?.wait()?;
    Ok(gap / size)
}

/// What a plain sum of random terms may lose. One missing term of 2^30 is more.
pub(super) const PLAIN_SUM_ERROR: f64 = 1e-11;
