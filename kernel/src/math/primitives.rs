//! Exact steps on one float, which several functions share.

use crate::kernel;

/// Adding this rounds a small number to an integer, which the low bits of the sum then hold.
pub(super) const ROUNDER: f64 = (3_u64 << 51) as f64;
pub(super) const ROUNDER_F32: f32 = (3_u32 << 22) as f32;

/// `2^exponent`, for one from -1022 to 1023.
#[kernel]
pub(super) fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `x 2^k`, given the low bits of `k`.
#[kernel]
pub(super) fn times_power_of_two(x: f64, k: u64) -> f64 {
    // `2^k` may not be a float, but its two halves are.
    let exponents = k + 2 * 1023;
    let half = exponents >> 1;
    x * f64::from_bits(half << 52) * f64::from_bits((exponents - half) << 52)
}

/// `x`, with its sign changed if that of `by` is negative.
#[kernel]
pub(super) fn flip_sign(x: f64, by: f64) -> f64 {
    f64::from_bits(x.to_bits() ^ (by.to_bits() & 1 << 63))
}

/// It keeps a NaN, and takes fewer operations than the method.
#[kernel]
pub(super) fn clamp(x: f64, least: f64, most: f64) -> f64 {
    let raised = if x < least { least } else { x };
    if raised > most { most } else { raised }
}
