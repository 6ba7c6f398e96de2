//! Numbers that devices get wrong.

use std::ops::Range;

use bytemuck::Pod;
use fastrand::Rng;
use isofold::Float;

use super::compare::Bits;

/// `f32` or `f64`.
pub(super) trait FloatOperand: Float + Pod + Bits + Into<f64> {
    /// The binades of the subnormal and the normal numbers.
    const EXPONENTS: Range<i32>;
    const PRECISION: i32;

    fn nearest(value: f64) -> Self;
}

macro_rules! operands {
    ($($type:ident)*) => {$(
        impl FloatOperand for $type {
            const EXPONENTS: Range<i32> = $type::MIN_EXP - Self::PRECISION..$type::MAX_EXP;
            const PRECISION: i32 = $type::MANTISSA_DIGITS as i32;

            fn nearest(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

operands!(f32 f64);

pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(if exponent < -1022 {
        1 << (exponent + 1074)
    } else {
        ((exponent + 1023) as u64) << 52
    })
}

/// Numbers of either sign with full mantissas, from these binades.
pub(super) fn random<T: FloatOperand>(
    rng: &mut Rng,
    count: usize,
    exponents: Range<i32>,
) -> Vec<T> {
    let mut number = || {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        sign * (1.0 + rng.f64() * 0.999) * power_of_two(rng.i32(exponents.clone()))
    };
    (0..count).map(|_| T::nearest(number())).collect()
}

/// Zeros, ties, and the ends of each range, with both signs.
pub(super) fn special<T: FloatOperand>() -> Vec<T> {
    let Range { start: least, end } = T::EXPONENTS;
    let whole = power_of_two(T::PRECISION - 1);
    let powers = [least, least + T::PRECISION - 1, 31, 63, end - 1].map(power_of_two);
    let others = [0.0, 0.5, 1.0, 2.5, 3.5, whole - 0.5, whole + 1.0, f64::INFINITY, f64::NAN];
    powers.into_iter().chain(others).flat_map(|x| [x, -x]).map(T::nearest).collect()
}

/// Every pair of special numbers, and then random pairs: near 1, and of any size.
pub(super) fn pairs<T: FloatOperand>() -> Vec<[T; 2]> {
    let (special, mut rng) = (special::<T>(), Rng::with_seed(1));
    let mut pairs: Vec<_> =
        special.iter().flat_map(|&a| special.iter().map(move |&b| [a, b])).collect();
    for exponents in [-3..8, T::EXPONENTS] {
        pairs.extend(random::<T>(&mut rng, 4096, exponents).as_chunks().0);
    }
    pairs
}
