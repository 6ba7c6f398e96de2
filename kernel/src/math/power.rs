//! `x^y = e^(y ln x)`. The product scales the logarithm's error by up to 745, or 104 in `f32`, so
//! both are carried in more bits than the result has.

use super::exponential::{exp_of_sum, exp2_to_f32};
use super::logarithm::{is_positive_normal, ln_as_sum, log2_of_f32};
use crate::{Float, kernel};

/// `x` to the power `y`, to less than 1 ulp, with the same bits everywhere.
///
/// The special cases are those of IEEE 754's `pow`. A finite negative `x` needs a whole `y`.
///
/// ```
/// use isofold_kernel::math::powf;
///
/// assert_eq!(powf(-10.0, 15.0), -1e15);
/// assert_eq!(powf(6.25_f32, 1.5), 15.625);
/// ```
#[kernel]
pub fn powf<T: Float>(x: T, y: T) -> T {
    let power = if T::IS_F32 {
        exp2_to_f32(y as f64 * log2_of_f32(x.abs() as f32)) as T
    } else {
        power_f64(x.abs() as f64, y as f64) as T
    };
    // One test for both operands: `0 y + x` is NaN unless `y` is finite.
    if is_positive_normal(y.mul_add(T::ZERO, x) as f64) {
        power
    } else {
        special_power(x, y, power)
    }
}

#[kernel]
fn power_f64(x: f64, y: f64) -> f64 {
    let (head, tail) = ln_as_sum(x);
    let product = y * head;
    exp_of_sum(product, y.mul_add(tail, y.mul_add(head, -product)))
}

/// `x^y` for any operands, given `|x|^y` if both are finite and `x` is not zero.
#[kernel]
fn special_power<T: Float>(x: T, y: T, power: T) -> T {
    if y == T::ZERO || x == T::ONE {
        return T::ONE;
    }
    if x.is_nan() || y.is_nan() {
        return T::NAN;
    }
    let extreme = x == T::ZERO || x.is_infinite();
    let magnitude = if x == -T::ONE {
        T::ONE
    } else if !extreme && y.is_finite() {
        power
    } else if (x.abs() > T::ONE) == (y > T::ZERO) {
        T::INFINITY
    } else {
        T::ZERO
    };
    if x.is_sign_positive() {
        return magnitude;
    }
    if y.trunc() != y {
        return if extreme { magnitude } else { T::NAN };
    }
    let half = 0.5 as T * y;
    if half.trunc() == half { magnitude } else { -magnitude }
}
