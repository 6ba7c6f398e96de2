//! `e^x = 2^k e^r`, where `k` is the integer nearest to `x / ln 2`.

use super::log_table::{LN_2_HEAD, LN_2_HEAD_F32, LN_2_TAIL, LN_2_TAIL_F32, WIDE_LN_2};
use super::primitives::{ROUNDER, ROUNDER_F32, times_power_of_two};
use super::series::{Series, polynomial, to_f32};
use super::wide::{Wide, ordered_sum, sum, times};
use crate::{Float, kernel};

/// A little over `ln 2 / 2`.
const RADIUS: f64 = 0.3467;
const FROM_SQUARE: [f64; 11] = Series::Exp.fit(2, -RADIUS, RADIUS);
const FROM_SQUARE_F32: [f32; 6] = to_f32(Series::Exp.fit(2, -RADIUS, RADIUS));
const FROM_CUBE: [f64; 11] = Series::Exp.fit(3, -RADIUS, RADIUS);
const EXP2_FOR_F32: [f64; 8] = Series::Exp2.fit(0, -0.5, 0.5);

/// `e^x`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::exp(1.0), std::f64::consts::E);
/// ```
#[kernel]
pub fn exp<T: Float>(x: T) -> T {
    // Adding -0.0 changes nothing, so compilers drop it.
    if T::IS_F32 { exp_f32(x as f32) as T } else { exp_of_sum(x as f64, -0.0) as T }
}

/// `e^(x + tail)`, where `tail` is at most a few ulps of `x`.
#[kernel]
pub(super) fn exp_of_sum(x: f64, tail: f64) -> f64 {
    if x.abs() > 750.0 {
        return if x > 0.0 { f64::INFINITY } else { 0.0 };
    }
    let rounded = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let near_one =
        exp_near_zero(k.mul_add(-LN_2_HEAD, x), k.mul_add(-LN_2_TAIL, tail), &FROM_SQUARE);
    times_power_of_two(near_one, rounded.to_bits())
}

/// `2^x`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::exp2(-1074.0), 5e-324);
/// ```
#[kernel]
pub fn exp2<T: Float>(x: T) -> T {
    let x = x as f64;
    if T::IS_F32 {
        return exp2_to_f32(x) as T;
    } else if x.abs() > 1100.0 {
        return if x > 0.0 { T::INFINITY } else { T::ZERO };
    }
    let rounded = x + ROUNDER;
    let (head, tail) = times((x - (rounded - ROUNDER), 0.0), WIDE_LN_2);
    times_power_of_two(exp_near_zero(head, tail, &FROM_SQUARE), rounded.to_bits()) as T
}

/// The low bits of `k`, and `e^r - 1` to about 57 bits, for `|x|` up to 800.
#[kernel]
pub(super) fn exp_parts((x, tail): Wide) -> (u64, Wide) {
    let rounded = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let (r, tail) = sum(k.mul_add(-LN_2_HEAD, x), k.mul_add(-LN_2_TAIL, tail));
    let head = (0.5 * r).mul_add(r, r);
    let lost = (0.5 * r).mul_add(r, r - head) + r.mul_add(tail, tail);
    (rounded.to_bits(), ordered_sum(head, (r * r * r).mul_add(polynomial(r, &FROM_CUBE), lost)))
}

#[kernel]
fn exp_f32(x: f32) -> f32 {
    if x.abs() > 105.0 {
        return if x > 0.0 { f32::INFINITY } else { 0.0 };
    }
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUNDER_F32);
    let k = rounded - ROUNDER_F32;
    let near_one =
        exp_near_zero(k.mul_add(-LN_2_HEAD_F32, x), k * -LN_2_TAIL_F32, &FROM_SQUARE_F32);
    let exponents = rounded.to_bits() + 2 * 127;
    let half = exponents >> 1;
    near_one * f32::from_bits(half << 23) * f32::from_bits((exponents - half) << 23)
}

/// `e^(head + tail)` within `RADIUS`. Only the last addition rounds at the result's own scale.
#[kernel]
fn exp_near_zero<T: Float, const N: usize>(head: T, tail: T, from_square: &[T; N]) -> T {
    let r = head + tail;
    let linear = T::ONE + head;
    let lost = (T::ONE - linear) + head;
    linear + (r * r).mul_add(polynomial(r, from_square), lost + tail)
}

/// `2^x` to 33 bits, rounded to `f32`.
#[kernel]
pub(super) fn exp2_to_f32(x: f64) -> f32 {
    if x.abs() > 200.0 {
        return if x > 0.0 { f32::INFINITY } else { 0.0 };
    }
    let rounded = x + ROUNDER;
    let near_one = polynomial(x - (rounded - ROUNDER), &EXP2_FOR_F32);
    (near_one * f64::from_bits((rounded.to_bits() + 1023) << 52)) as f32
}
