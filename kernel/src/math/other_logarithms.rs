//! `log2`, `log10` and `ln(1 + x)`, from the logarithm of the significand in twice the precision.

use std::f64::consts::{LOG2_E, LOG10_2, LOG10_E};

use super::log_table::WIDE_LN_2;
use super::logarithm::{
    RATIO, SQRT_HALF_BITS, exponent_and_significand, ln_of_special, log2_of_f32, subnormal_bits,
};
use super::primitives::power_of_two;
use super::series::{Series, polynomial};
use super::wide::{Wide, ordered_sum, over, plus, rounded, sum, times};
use crate::{Float, kernel};

const FROM_RATIO_CUBED: [f64; 8] = Series::LnRatio.fit(1, 0.0, RATIO * RATIO);

const WIDE_LOG2_E: Wide = (LOG2_E, 2.0355273740931033e-17);
const WIDE_LOG10_E: Wide = (LOG10_E, 1.098319650216765e-17);
const WIDE_LOG10_2: Wide = (LOG10_2, -2.8037281277851704e-18);

/// The logarithm to base 2, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::log2(5e-324), -1074.0);
/// ```
#[kernel]
pub fn log2<T: Float>(x: T) -> T {
    in_base(x, (1.0, 0.0), WIDE_LOG2_E)
}

/// The logarithm to base 10, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::log10(1e22), 22.0);
/// ```
#[kernel]
pub fn log10<T: Float>(x: T) -> T {
    in_base(x, WIDE_LOG10_2, WIDE_LOG10_E)
}

/// `ln(1 + x)`, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::ln_1p(1e-300), 1e-300);
/// ```
#[kernel]
pub fn ln_1p<T: Float>(x: T) -> T {
    let (whole, lost) = sum(1.0, x as f64);
    let (k, m) = exponent_and_significand(whole.to_bits(), SQRT_HALF_BITS);
    let scale = f64::from_bits(m.to_bits() - whole.to_bits() + 1.0_f64.to_bits());
    let tail = if whole < power_of_two(60) { lost * scale } else { 0.0 };
    let result = rounded(plus(times((k, 0.0), WIDE_LN_2), ln_near_one((m, tail))));
    (if whole > 0.0 && whole < f64::INFINITY {
        result.copysign(x as f64)
    } else {
        ln_of_special(whole)
    }) as T
}

/// The base is that in which 2 and `e` have these logarithms.
#[kernel]
fn in_base<T: Float>(x: T, of_two: Wide, of_e: Wide) -> T {
    let result = if T::IS_F32 {
        log2_of_f32(x as f32) * of_two.0
    } else {
        let x = x as f64;
        let bits = if x < f64::MIN_POSITIVE { subnormal_bits(x) } else { x.to_bits() };
        let (k, m) = exponent_and_significand(bits, SQRT_HALF_BITS);
        rounded(plus(times((k, 0.0), of_two), times(ln_near_one((m, 0.0)), of_e)))
    };
    if x > T::ZERO && x < T::INFINITY { result as T } else { ln_of_special(x) }
}

/// An odd series in `2 (m - 1) / (m + 1)`.
#[kernel]
fn ln_near_one((m, tail): Wide) -> Wide {
    let (ratio, lost) = over(ordered_sum(m - 1.0, tail), plus((0.5 * m, 0.5 * tail), (0.5, 0.0)));
    let square = 0.25 * ratio * ratio;
    ordered_sum(ratio, (0.5 * ratio * square).mul_add(polynomial(square, &FROM_RATIO_CUBED), lost))
}
