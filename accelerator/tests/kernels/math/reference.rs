//! The true values, from plain series in big integers.

use std::sync::LazyLock;

use isofold_accelerator::Float;
use num_bigint::BigInt;

use super::cast;

/// The fraction bits of a fixed-point number. An exponent of 2^63 leaves over 100 of them.
const POINT: i64 = 192;

static ONE: LazyLock<BigInt> = LazyLock::new(|| BigInt::from(1) << POINT);
static LN_2: LazyLock<BigInt> = LazyLock::new(|| ln_near_one(&*ONE * 2));

/// `digits * 2^exponent`
pub(super) struct Precise {
    digits: BigInt,
    exponent: i64,
}

impl Precise {
    fn of(x: f64) -> Self {
        let (biased, fraction) = (x.abs().to_bits() as i64 >> 52, x.to_bits() as i64 & !(-1 << 52));
        let digits = if biased == 0 { fraction } else { fraction | 1 << 52 };
        Self { digits: (digits * x.signum() as i64).into(), exponent: biased.max(1) - 1075 }
    }

    fn in_units_of(&self, exponent: i64) -> BigInt {
        match self.exponent - exponent {
            shift @ 0.. => &self.digits << shift,
            shift => &self.digits >> -shift,
        }
    }

    /// The floor of `log2` of the magnitude.
    fn binade(&self) -> i64 {
        self.digits.bits() as i64 - 1 + self.exponent
    }

    /// How far `got` is from this, in ulps of this. Infinity stands for every number that overflows.
    pub(super) fn ulps_to<T: Float>(&self, got: T) -> f64 {
        let (precision, lowest, highest) =
            if T::IS_F32 { (24, -126, 127) } else { (53, -1022, 1023) };
        if got.is_nan() || got.is_sign_negative() != (self.digits < BigInt::ZERO) {
            return f64::INFINITY;
        }
        if got.is_infinite() && self.binade() > highest {
            return 0.0;
        }
        let got = match got.is_infinite() {
            true => Self { digits: 1.into(), exponent: highest + 1 },
            false => Self::of(cast(got)),
        };
        let unit = self.binade().max(lowest) - (precision - 1) - 20;
        let distance = got.in_units_of(unit) - self.in_units_of(unit);
        i32::try_from(distance).map_or(f64::INFINITY, |n| f64::from(n).abs() / f64::from(1 << 20))
    }
}

pub(super) fn exp(x: f64) -> Precise {
    exp_of_fixed(Precise::of(x).in_units_of(-POINT))
}

/// For a positive `x`, as are the next two.
pub(super) fn ln(x: f64) -> Precise {
    let x = Precise::of(x);
    let digits = ln_near_one(x.in_units_of(x.binade() - POINT)) + &*LN_2 * x.binade();
    Precise { digits, exponent: -POINT }
}

pub(super) fn powf(x: f64, y: f64) -> Precise {
    let y = Precise::of(y);
    exp_of_fixed(Precise { digits: ln(x).digits * y.digits, ..y }.in_units_of(0))
}

pub(super) fn cbrt(x: f64) -> Precise {
    let x = Precise::of(x);
    let exponent = x.binade() / 3 - POINT;
    Precise { digits: x.in_units_of(3 * exponent).cbrt(), exponent }
}

fn exp_of_fixed(x: BigInt) -> Precise {
    let (twos, rest) = (&x / &*LN_2, &x % &*LN_2);
    let (mut digits, mut term, mut degree) = (BigInt::ZERO, ONE.clone(), 0);
    while term != BigInt::ZERO {
        digits += &term;
        degree += 1;
        term = ((term * &rest) >> POINT) / degree;
    }
    Precise { digits, exponent: i64::try_from(twos).unwrap() - POINT }
}

/// `2 atanh((x - 1) / (x + 1))`, for `x` from 1 to 2.
fn ln_near_one(x: BigInt) -> BigInt {
    let mut power = ((&x - &*ONE) << POINT) / (&x + &*ONE);
    let square = (&power * &power) >> POINT;
    let (mut sum, mut odd) = (BigInt::ZERO, 1);
    while power != BigInt::ZERO {
        sum += &power / odd;
        power = (power * &square) >> POINT;
        odd += 2;
    }
    sum * 2
}

#[test]
fn host_only_the_reference_knows_the_standard_constants() {
    use std::f64::consts::{E, LN_10, SQRT_2};

    for (truth, nearest) in
        [(exp(1.0), E), (ln(10.0), LN_10), (powf(2.0, 0.5), SQRT_2), (cbrt(3.375), 1.5)]
    {
        assert!(truth.ulps_to(nearest) < 0.5);
        assert!(truth.ulps_to(nearest.next_up()) > 0.5);
        assert!(truth.ulps_to(nearest.next_down()) > 0.5);
    }
}
