//! Rounds an integer to a float by integer arithmetic, so that no floating-point mode affects it.

use crate::float::BinaryFloat;

/// Rounds `(floor + fraction) * 2^exponent` to nearest, with ties to even.
///
/// `inexact` says that the fraction, which is below 1, is not 0. `floor` then has more bits than
/// the format.
#[inline(always)]
pub fn round<F: BinaryFloat>(floor: i128, inexact: bool, exponent: i32) -> F {
    let negative = floor < 0;
    let magnitude = floor.unsigned_abs() - u128::from(negative && inexact);
    if magnitude == 0 {
        return F::zeroed();
    }
    let spare = magnitude.leading_zeros();
    let aligned = magnitude << spare;
    let leading = (aligned >> 64) as u64 | u64::from(inexact || aligned as u64 != 0);
    let unit = exponent - spare as i32 + (128 - F::PRECISION as i32);

    // A subnormal result keeps fewer bits.
    let dropped = (64 - F::PRECISION as i32 + (F::LEAST_EXPONENT - unit).max(0)).min(65) as u32;
    let (leading, half) = (u128::from(leading), 1 << (dropped - 1));
    let mantissa = ((leading + (half - 1) + (leading >> dropped & 1)) >> dropped) as u64;

    // The mantissa's leading bit, and a carry out of it, add to the exponent field.
    let field =
        (unit - F::LEAST_EXPONENT).clamp(0, 1 << (8 * size_of::<F>() as u32 - F::PRECISION));
    let bits = (((field as u64) << (F::PRECISION - 1)) + mantissa).min(F::INFINITY_BITS);
    F::with_bits(bits | if negative { F::SIGN_BIT } else { 0 })
}

/// What all of `(centre ± error) * 2^exponent` round to, if that is one normal number.
#[inline(always)]
pub(super) fn round_interval(centre: i128, error: u64, exponent: i32) -> Option<f64> {
    let magnitude = centre.unsigned_abs();
    let (low, high) = (magnitude.checked_sub(error.into())?, magnitude + u128::from(error));
    // In halves of the low end's last place, a tie is odd. The interval must have none.
    let shift = (128 - 54_u32).checked_sub(low.leading_zeros())?;
    let nearest = |end: u128| ((end >> shift) + 1) >> 1;
    let mantissa = nearest(low - 1);
    let field = exponent + shift as i32 + 1 - f64::LEAST_EXPONENT;
    if mantissa != nearest(high) || !(0..2045).contains(&field) {
        return None;
    }
    Some(f64::from_bits((((field as u64) << 52) + mantissa as u64) | u64::from(centre < 0) << 63))
}
