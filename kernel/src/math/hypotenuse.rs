//! A square root, improved by one step of Newton's method with an exact residual.

use super::primitives::power_of_two;
use super::wide::{plus, product};
use crate::{Float, kernel};

/// `sqrt(x^2 + y^2)` with no overflow or underflow on the way, to less than 1 ulp, with the same
/// bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::hypot(3e300, -4e300), 5e300);
/// ```
#[kernel]
pub fn hypot<T: Float>(x: T, y: T) -> T {
    let (a, b) = (x.abs() as f64, y.abs() as f64);
    let length = if T::IS_F32 { a.mul_add(a, b * b).sqrt() } else { hypot_f64(a, b) };
    if x.is_infinite() || y.is_infinite() { T::INFINITY } else { length as T }
}

#[kernel]
fn hypot_f64(a: f64, b: f64) -> f64 {
    let (scale, unscale) = if a + b > power_of_two(500) {
        (power_of_two(-600), power_of_two(600))
    } else if a + b < power_of_two(-400) {
        (power_of_two(700), power_of_two(-700))
    } else {
        (1.0, 1.0)
    };
    let (square, tail) = plus(product(a * scale, a * scale), product(b * scale, b * scale));
    let root = square.sqrt();
    (root + (root.mul_add(-root, square) + tail) / root.mul_add(2.0, f64::MIN_POSITIVE)) * unscale
}
