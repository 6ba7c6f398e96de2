use std::ops::{Add, Div, Mul, Neg, Sub};

use super::arithmetic::parts_of_sum;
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
        let (high, low) = parts_of_sum(a, b);
        Self { high, low }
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

macro_rules! operators {
    ($($trait:ident $method:ident $arithmetic:ident),*) => {$(
        impl $trait for HpReal {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.$arithmetic(other)
            }
        }
    )*};
}

operators!(Add add plus, Sub sub minus, Mul mul times, Div div over);
assignments!(HpReal, HpReal);
