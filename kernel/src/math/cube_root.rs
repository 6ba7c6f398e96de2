//! The cube root, from an estimate of its inverse, which needs no division to improve.

use super::series::{Series, polynomial, to_f32};
use crate::{Float, kernel};

/// A float's bits are nearly `log2 x + bias - LOG_OFFSET`. This value suits cube roots best.
const LOG_OFFSET: f64 = 0.0495;
/// So this, less a third of the high word of `x`, is the high word of about `x^(-1/3)`.
const GUESS: u32 = (4.0 / 3.0 * (1023.0 - LOG_OFFSET) * (1 << 20) as f64) as u32;
const GUESS_F32: u32 = (4.0 / 3.0 * (127.0 - LOG_OFFSET) * (1 << 23) as f64) as u32;
/// A bound on `|1 - x guess^3|`.
const RADIUS: f64 = 0.105;

const FIRST_STEP: [f64; 3] = Series::InverseCbrt.fit(0, -RADIUS, RADIUS);
const SECOND_STEP: [f64; 3] = Series::InverseCbrt.fit(0, -2e-4, 2e-4);
const ONLY_STEP_F32: [f32; 4] = to_f32(Series::InverseCbrt.fit(0, -RADIUS, RADIUS));

/// An `x` below `TINY` is scaled by `LIFT^3`, so that it and its residual are normal numbers.
const TINY: f64 = 1e-270;
const LIFT: f64 = (1_u64 << 60) as f64;
const TINY_F32: f32 = 1e-20;
const LIFT_F32: f32 = (1 << 30) as f32;

/// The cube root, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::cbrt(-27.0), -3.0);
/// ```
#[kernel]
pub fn cbrt<T: Float>(x: T) -> T {
    let (tiny, lift) =
        if T::IS_F32 { (TINY_F32 as T, LIFT_F32 as T) } else { (TINY as T, LIFT as T) };
    let (mut size, mut scale) = (x.abs(), T::ONE);
    if !(size >= tiny && size <= T::MAX) {
        if !(size < tiny && size > T::ZERO) {
            return x;
        }
        size *= lift * lift * lift;
        scale = lift.recip();
    }
    let inverse =
        if T::IS_F32 { inverse_f32(size as f32) as T } else { inverse_f64(size as f64) as T };
    root_from_inverse(size, inverse) * scale.copysign(x)
}

/// `x^(-1/3)` to 38 bits.
#[kernel]
fn inverse_f64(x: f64) -> f64 {
    let guess = f64::from_bits(((GUESS - (x.to_bits() >> 32) as u32 / 3) as u64) << 32);
    improve(x, improve(x, guess, &FIRST_STEP), &SECOND_STEP)
}

/// `x^(-1/3)` to 18 bits.
#[kernel]
fn inverse_f32(x: f32) -> f32 {
    improve(x, f32::from_bits(GUESS_F32 - x.to_bits() / 3), &ONLY_STEP_F32)
}

/// `x^(-1/3) = guess (1 - miss)^(-1/3)`, where `miss = 1 - x guess^3`.
#[kernel]
fn improve<T: Float, const N: usize>(x: T, guess: T, series: &[T; N]) -> T {
    let miss = (x * guess).mul_add(-guess * guess, T::ONE);
    guess * polynomial(miss, series)
}

/// One step of Newton's method with an accurate residual, which doubles the correct bits.
#[kernel]
fn root_from_inverse<T: Float>(x: T, inverse: T) -> T {
    let inverse_square = inverse * inverse;
    let root = x * inverse_square;
    let square = root * root;
    let lost = root.mul_add(root, -square);
    let residual = lost.mul_add(-root, square.mul_add(-root, x));
    residual.mul_add(inverse_square * (1.0 / 3.0) as T, root)
}
