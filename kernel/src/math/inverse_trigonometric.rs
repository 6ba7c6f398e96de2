//! Each angle is a multiple of `pi/4`, plus or minus an odd polynomial of a number up to 1/2.

use std::f64::consts::FRAC_PI_4;

use super::primitives::power_of_two;
use super::quadrant::HALF_PI_TAIL;
use super::series::{Series, polynomial};
use super::wide::{Wide, ordered_sum, over};
use crate::{Float, kernel};

const ARCSINE_FROM_CUBE: [f64; 13] = Series::Arcsine.fit(1, 0.0, 0.25);
const ARCTANGENT_FROM_CUBE: [f64; 13] = Series::Arctangent.fit(1, 0.0, 0.25);

/// The arcsine, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::asin(1.0), std::f64::consts::FRAC_PI_2);
/// ```
#[kernel]
pub fn asin<T: Float>(x: T) -> T {
    let size = x.abs() as f64;
    let (eighths, factor) = if size <= 0.5 { (0.0, 1.0) } else { (2.0, -2.0) };
    angle(eighths, factor, reduced_arcsine(size)).copysign(x as f64) as T
}

/// The arccosine, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::acos(-1.0), std::f64::consts::PI);
/// ```
#[kernel]
pub fn acos<T: Float>(x: T) -> T {
    let (size, sign) = (x.abs() as f64, 1.0_f64.copysign(x as f64));
    let (eighths, factor) = if size <= 0.5 { (2.0, -sign) } else { (2.0 - 2.0 * sign, 2.0 * sign) };
    angle(eighths, factor, reduced_arcsine(size)) as T
}

/// The arctangent, to less than 1 ulp, with the same bits everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::atan(1.0), std::f64::consts::FRAC_PI_4);
/// ```
#[kernel]
pub fn atan<T: Float>(x: T) -> T {
    atan2(x, T::ONE)
}

/// The angle of the point `(x, y)`, from `-pi` to `pi`, to less than 1 ulp, with the same bits
/// everywhere.
///
/// ```
/// assert_eq!(isofold_kernel::math::atan2(-0.0, -1.0), -std::f64::consts::PI);
/// ```
#[kernel]
pub fn atan2<T: Float>(y: T, x: T) -> T {
    let (across, up) = (x.abs() as f64, y.abs() as f64);
    let is_steep = up > across;
    let (less, more) = if is_steep { rescaled(across, up) } else { rescaled(up, across) };
    let is_near_diagonal = less + less > more;
    let (above, below) =
        if is_near_diagonal { (less - more, ordered_sum(more, less)) } else { (less, (more, 0.0)) };
    let (mut eighths, mut factor) = (if is_near_diagonal { 1.0 } else { 0.0 }, 1.0);
    if is_steep {
        eighths = 2.0 - eighths;
        factor = -factor;
    }
    if x.is_sign_negative() {
        eighths = 4.0 - eighths;
        factor = -factor;
    }
    let (ratio, tail) = over((above, 0.0), below);
    let square = ratio * ratio;
    // The tail counts by the slope, `1 / (1 + square)`, to within a hundredth.
    let small = tail * square.mul_add(-0.82, 1.0);
    let rest = (ratio * square).mul_add(polynomial(square, &ARCTANGENT_FROM_CUBE), small);
    let result = angle(eighths, factor, (ratio, rest)).copysign(y as f64) as T;
    if x.is_nan() || y.is_nan() { T::NAN } else { result }
}

/// Finite numbers in the same ratio, which can be divided with no overflow and no underflow on the
/// way.
#[kernel]
fn rescaled(less: f64, more: f64) -> (f64, f64) {
    if more == 0.0 || more == f64::INFINITY {
        return (if less == f64::INFINITY { 1.0 } else { 0.0 }, 1.0);
    }
    let scale = if more > power_of_two(700) {
        power_of_two(-200)
    } else if more < power_of_two(300) {
        power_of_two(400)
    } else {
        1.0
    };
    (less * scale, more * scale)
}

/// The arcsine of `x` up to 1/2. Above that, that of `sqrt((1 - x) / 2)`, which is half the
/// arccosine.
#[kernel]
fn reduced_arcsine(x: f64) -> Wide {
    let (mut sine, mut square, mut tail) = (x, x * x, 0.0);
    if x > 0.5 {
        square = x.mul_add(-0.5, 0.5);
        sine = square.sqrt();
        tail = sine.mul_add(-sine, square) / sine.mul_add(2.0, f64::MIN_POSITIVE);
    }
    (
        sine,
        (sine * square)
            .mul_add(polynomial(square, &ARCSINE_FROM_CUBE), (0.5 * square).mul_add(tail, tail)),
    )
}

/// `eighths pi/4 + factor (head + rest)`. Both products with a head are exact.
#[kernel]
fn angle(eighths: f64, factor: f64, (head, rest): Wide) -> f64 {
    let (sum, lost) = ordered_sum(eighths * FRAC_PI_4, factor * head);
    sum + factor.mul_add(rest, eighths.mul_add(0.5 * HALF_PI_TAIL, lost))
}
