use std::ops::{Add, Div, Mul, Neg, Sub};

use super::operators::assignments;

/// A double-double: an `f64` and a correction, with about 106 bits between them.
///
/// An infinity or a NaN has no correction, so it behaves as it does in an `f64`.
///
/// ```
/// # use isofold_core::HpReal;
/// let sum = HpReal::from(1e20) + HpReal::from(1.0);
/// assert_eq!((sum.high(), sum.low()), (1e20, 1.0));
/// ```
#[doc(alias = "HPReal")]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[repr(C)]
pub struct HpReal {
    pub(crate) high: f64,
    pub(crate) low: f64,
}

// SAFETY: the type is `repr(C)` and holds two `f64`s.
unsafe impl bytemuck::Zeroable for HpReal {}
// SAFETY: as above, so it has no padding and any bits are a value.
unsafe impl bytemuck::Pod for HpReal {}

impl HpReal {
    /// The number `a + b`, with nothing rounded away.
    #[inline(always)]
    pub const fn new(a: f64, b: f64) -> Self {
        // Adding a zero could lose the sign of another.
        let high = if b == 0.0 { a } else { a + b };
        let low = if a.abs() >= b.abs() { (a - high) + b } else { (b - high) + a };
        Self { high, low: if high.is_finite() { low } else { 0.0 } }
    }

    /// The nearest `f64`.
    #[doc(alias("value", "toReal"))]
    #[inline(always)]
    pub const fn high(self) -> f64 {
        self.high
    }

    /// What the nearest `f64` lacks.
    #[doc(alias = "correction")]
    #[inline(always)]
    pub const fn low(self) -> f64 {
        self.low
    }
}

impl From<f64> for HpReal {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Neg for HpReal {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: 0.0 - self.low }
    }
}

impl Add for HpReal {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // Zeros add as an `f64`'s do, for the sake of the sign.
        if self.high == 0.0 && other.high == 0.0 {
            return Self::from(self.high + other.high);
        }
        let (highs, lows) = (Self::new(self.high, other.high), Self::new(self.low, other.low));
        let most = Self::new(highs.high, highs.low + lows.high);
        Self::new(most.high, most.low + lows.low)
    }
}

impl Sub for HpReal {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for HpReal {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        if !product.is_finite() {
            return Self::from(product);
        }
        let error = self.high.mul_add(other.high, -product);
        Self::new(product, error + (self.high * other.low + self.low * other.high))
    }
}

impl Div for HpReal {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let quotient = self.high / other.high;
        if !quotient.is_finite() || !other.high.is_finite() {
            return Self::from(quotient);
        }
        let remainder = (-quotient).mul_add(other.high, self.high);
        Self::new(quotient, ((remainder + self.low) - quotient * other.low) / other.high)
    }
}

assignments!(HpReal, HpReal);
