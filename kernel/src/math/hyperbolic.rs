//! `e^x - 1` in twice the precision, and the functions that follow from it.

use super::exponential::exp_parts;
use super::primitives::clamp;
use super::wide::{Wide, ordered_sum, over, plus, rounded, sum};
use crate::{Float, kernel};

/// `e^x - 1`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::exp_m1(1e-300), 1e-300);
/// ```
#[kernel]
pub fn exp_m1<T: Float>(x: T) -> T {
    let (scaled, scale) = scaled_exp_m1(clamp(x as f64, -40.0, 711.0));
    (scaled.0 * scale).copysign(x as f64) as T
}

/// The hyperbolic sine, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::sinh(-710.0), -1.1169973830808555e308);
/// ```
#[kernel]
pub fn sinh<T: Float>(x: T) -> T {
    let (less_one, scale) = scaled_exp_m1(clamp(x.abs() as f64, 0.0, 711.0));
    // `e^x - e^-x` is `(e^x - 1) + (e^x - 1) / e^x`, in which nothing cancels.
    let both = plus(less_one, over(less_one, plus(less_one, (1.0, 0.0))));
    (rounded(both) * (0.5 * scale)).copysign(x as f64) as T
}

/// The hyperbolic cosine, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::cosh(0.0), 1.0);
/// ```
#[kernel]
pub fn cosh<T: Float>(x: T) -> T {
    let (less_one, scale) = scaled_exp_m1(clamp(x.abs() as f64, 0.0, 711.0));
    let power = plus(less_one, (1.0, 0.0));
    (rounded(plus(power, over((1.0, 0.0), power))) * (0.5 * scale)) as T
}

/// The hyperbolic tangent, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::tanh(-30.0), -1.0);
/// ```
#[kernel]
pub fn tanh<T: Float>(x: T) -> T {
    let (less_one, _) = scaled_exp_m1(2.0 * clamp(x.abs() as f64, 0.0, 20.0));
    rounded(over(less_one, plus(less_one, (2.0, 0.0)))).copysign(x as f64) as T
}

/// `e^x - 1` for `x` from -40 to 711, as a number and a factor. The factor is 1 unless the number
/// would be near overflow, where 1 is nothing beside it.
#[kernel]
fn scaled_exp_m1(x: f64) -> (Wide, f64) {
    let ((exponent, small), lowered) = (exp_parts((x, 0.0)), if x > 700.0 { 16 } else { 0 });
    let power = f64::from_bits((exponent + 1023 - lowered) << 52);
    let (head, tail) = plus(sum(power, -1.0), (power * small.0, power * small.1));
    (ordered_sum(head, tail), f64::from_bits((1023 + lowered) << 52))
}
