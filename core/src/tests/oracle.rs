//! Right answers from big integers, rounded by the standard library's decimal parser.

use std::fmt::Debug;
use std::str::FromStr;
use std::sync::LazyLock;

use num_bigint::BigInt;

use crate::float::BinaryFloat;
use crate::{Dot, ExactSum, ExactTerm};

/// `f32` or `f64`.
pub(super) trait Real:
    BinaryFloat
    + ExactTerm
    + Dot<PartialSum = ExactSum<Self>>
    + FromStr<Err: Debug>
    + std::ops::Neg<Output = Self>
{
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

pub(super) fn true_sum<F: Real>(terms: &[F]) -> F {
    let wide = || terms.iter().map(|&term| term.into());
    let special: f64 = wide().filter(|term: &f64| !term.is_finite()).sum();
    if special.is_nan() {
        return F::CANONICAL_NAN;
    } else if special != 0.0 {
        return F::nearest(special);
    } else if !terms.is_empty() && wide().all(|term| term.to_bits() == (-0.0_f64).to_bits()) {
        return F::nearest(-0.0);
    }

    // By exponent first, since big integers are slow in a debug build.
    let mut bins = [0_i128; 2047];
    for term in wide() {
        let (field, fraction) = (term.to_bits() >> 52 & 0x7ff, term.to_bits() % (1 << 52));
        let mantissa = i128::from(fraction + if field > 0 { 1 << 52 } else { 0 });
        bins[field.max(1) as usize - 1] += if term < 0.0 { -mantissa } else { mantissa };
    }
    let used = bins.into_iter().enumerate().filter(|&(_, bin)| bin != 0);
    let units: BigInt = used.map(|(shift, bin)| BigInt::from(bin) << shift).sum();
    static FIVES: LazyLock<BigInt> = LazyLock::new(|| BigInt::from(5).pow(1074));
    format!("{}e-1074", units * &*FIVES).parse().unwrap()
}

#[track_caller]
pub(super) fn assert_bits<F: Real>(found: F, expected: F, case: impl Debug) {
    assert!(found.bits() == expected.bits(), "{found:?} is not {expected:?}: {case:?}");
}
