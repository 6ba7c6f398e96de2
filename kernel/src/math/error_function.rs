//! `erf` is a polynomial below 1/2. From there on `erfc` is `e^(-x^2) f(q) / (1 + 2x)`, where `f`
//! is between 1.1 and 1.3, and smooth in `q = (x - 3.5) / (x + 3.5)`.

use std::f64::consts::FRAC_2_SQRT_PI;

use super::exponential::exp_parts;
use super::primitives::{clamp, times_power_of_two};
use super::series::{Series, polynomial};
use super::wide::{Wide, over, plus, product, rounded, sum, times};
use crate::{Float, kernel};

const FROM_CUBE: [f64; 9] = Series::Erf.fit(1, 0.0, 0.25);
/// What `2 / sqrt(pi)` has beyond the float.
const SLOPE_TAIL: f64 = 1.533545961316588e-17;

const CENTRE: f64 = 3.5;
/// Past this `erfc` rounds to zero.
const LARGEST: f64 = 27.5;

/// The polynomial that equals `f` at 22 Chebyshev nodes, for `x` from 1/2 to `LARGEST`. It errs by
/// less than 2^-58. No series gives it, so it was worked out in 300 bits.
const LEADING: [Wide; 3] = [
    (1.2423492448711544, -1.085663209573325e-17),
    (-0.1400091801376194, 3.897717096057216e-18),
    (-0.010555596332218184, -1.8501573137956854e-19),
];
const HIGHER: [f64; 19] = [
    0.09751909515325545,
    -0.11508959816019847,
    0.08798315382498342,
    -0.04882332582774166,
    0.019099330940419303,
    -0.0042150199098645695,
    -0.0003022678594107512,
    0.0005643844336447115,
    -0.00012151251796659469,
    -4.278230684273982e-05,
    2.4261255706562417e-05,
    2.328528530033819e-06,
    -3.8150738003799755e-06,
    -4.46122188419345e-08,
    6.010707128270065e-07,
    -7.586598522859746e-09,
    -9.370790209413887e-08,
    4.4228315305325797e-10,
    1.0624065525175486e-08,
];

/// The error function, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::erf(0.5), 0.5204998778130465);
/// ```
#[kernel]
pub fn erf<T: Float>(x: T) -> T {
    let size = x.abs() as f64;
    let result = if size < 0.5 {
        size.mul_add(FRAC_2_SQRT_PI, erf_beyond_linear(size))
    } else {
        rounded_difference(1.0, erfc_of_large(size))
    };
    result.copysign(x as f64) as T
}

/// `1 - erf(x)`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::erfc(10.0), 2.088487583762545e-45);
/// ```
#[kernel]
pub fn erfc<T: Float>(x: T) -> T {
    let x = x as f64;
    if x.abs() < 0.5 {
        let (linear, lost) = product(x, FRAC_2_SQRT_PI);
        return rounded_difference(1.0, (linear, lost + erf_beyond_linear(x))) as T;
    }
    let small = erfc_of_large(x.abs());
    (if x < 0.0 { rounded_difference(2.0, small) } else { small.0 }) as T
}

#[kernel]
fn rounded_difference(whole: f64, (head, tail): Wide) -> f64 {
    rounded(plus((whole, 0.0), (-head, -tail)))
}

#[kernel]
fn erf_beyond_linear(x: f64) -> f64 {
    x * (x * x).mul_add(polynomial(x * x, &FROM_CUBE), SLOPE_TAIL)
}

/// The head is the rounded result.
#[kernel]
fn erfc_of_large(x: f64) -> Wide {
    let x = clamp(x, 0.0, LARGEST);
    let (head, tail) = over(sum(x, -CENTRE), sum(x, CENTRE));
    let q = sum(head, tail);
    let mut smooth = (polynomial(q.0, &HIGHER), 0.0);
    for degree in (0..3).rev() {
        smooth = plus(LEADING[degree], times(smooth, q));
    }
    let (exponent, less_one) = exp_parts(product(x, -x));
    let (head, tail) = over(times(smooth, plus((1.0, 0.0), less_one)), sum(1.0, x + x));
    let (head, tail) = sum(head, tail);
    (times_power_of_two(head, exponent), times_power_of_two(tail, exponent))
}
