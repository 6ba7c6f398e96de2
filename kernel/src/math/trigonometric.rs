//! The sine and the cosine within a quadrant are polynomials, and the tangent is their quotient.

use super::primitives::flip_sign;
use super::quadrant::quadrant;
use super::series::{Series, polynomial};
use super::wide::{Wide, ordered_sum, over, product, rounded};
use crate::{Float, kernel};

/// A little over `(pi/4)^2`.
const LARGEST_SQUARE: f64 = 0.617;
const SIXTH: Wide = (1.0 / 6.0, f64::EPSILON / 24.0);
const SINE_FROM_FIFTH: [f64; 6] = Series::Sine.fit(2, 0.0, LARGEST_SQUARE);
const COSINE_FROM_FOURTH: [f64; 6] = Series::Cosine.fit(2, 0.0, LARGEST_SQUARE);
const SHORT_SINE: [f64; 4] = Series::Sine.fit(1, 0.0, LARGEST_SQUARE);
const SHORT_COSINE: [f64; 4] = Series::Cosine.fit(1, 0.0, LARGEST_SQUARE);

/// The sine of any `x`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::sin(1e22), -0.8522008497671888);
/// ```
#[kernel]
pub fn sin<T: Float>(x: T) -> T {
    sin_cos(x).0
}

/// The cosine of any `x`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::cos(std::f64::consts::PI), -1.0);
/// ```
#[kernel]
pub fn cos<T: Float>(x: T) -> T {
    sin_cos(x).1
}

/// [`sin`] and [`cos`] for the price of one, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::sin_cos(0.0_f32), (0.0, 1.0));
/// ```
#[kernel]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    let (k, r) = quadrant(x.abs());
    let (sine, cosine) = if T::IS_F32 { turned(k, short_sin_cos(r.0)) } else { sin_cos_in((k, r)) };
    (flip_sign(sine, x as f64) as T, cosine as T)
}

/// The tangent of any `x`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::tan(std::f64::consts::FRAC_PI_2), 1.633123935319537e16);
/// ```
#[kernel]
pub fn tan<T: Float>(x: T) -> T {
    let (k, r) = quadrant(x.abs());
    let (sine, cosine) = (sine_near_zero(r), cosine_near_zero(r));
    let (above, below) = if k & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    let quotient = rounded(over(ordered_sum(above.0, above.1), ordered_sum(below.0, below.1)));
    flip_sign(flip_sign(quotient, f64::from_bits(k << 63)), x as f64) as T
}

/// Of `k pi/2 + r`.
#[kernel]
pub(crate) fn sin_cos_in((k, r): (u64, Wide)) -> (f64, f64) {
    turned(k, (rounded(sine_near_zero(r)), rounded(cosine_near_zero(r))))
}

/// To about 32 bits, which is enough for an `f32`.
#[kernel]
fn short_sin_cos(r: f64) -> (f64, f64) {
    let square = r * r;
    let sine = (r * square).mul_add(polynomial(square, &SHORT_SINE), r);
    (sine, square.mul_add(polynomial(square, &SHORT_COSINE), 1.0))
}

/// The sine and the cosine, `k` quarter turns on.
#[kernel]
fn turned(k: u64, (sine, cosine): (f64, f64)) -> (f64, f64) {
    let (first, second) = if k & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    (flip_sign(first, f64::from_bits(k << 62)), flip_sign(second, f64::from_bits((k + 1) << 62)))
}

/// A head, and a tail of up to a tenth of it. The tangent needs the cube's term to be rounded once.
#[kernel]
fn sine_near_zero((r, tail): Wide) -> Wide {
    let square = product(r, r);
    let (cube, lost) = product(r, square.0);
    let small = r.mul_add(square.1, lost).mul_add(SIXTH.0, (0.5 * square.0).mul_add(tail, -tail));
    let higher = square.0.mul_add(polynomial(square.0, &SINE_FROM_FIFTH), -SIXTH.1);
    (r, cube.mul_add(-SIXTH.0, cube.mul_add(higher, -small)))
}

#[kernel]
fn cosine_near_zero((r, tail): Wide) -> Wide {
    let (square, half) = (r * r, -0.5 * r);
    let head = half.mul_add(r, 1.0);
    let lost = r.mul_add(-tail, half.mul_add(r, 1.0 - head));
    (head, (square * square).mul_add(polynomial(square, &COSINE_FROM_FOURTH), lost))
}
