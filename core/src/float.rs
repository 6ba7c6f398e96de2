//! The two binary formats, seen through their bits so that no floating-point mode affects them.

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;

/// `f32` or `f64`.
pub trait BinaryFloat:
    Pod + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Into<f64>
{
    /// The bits of a mantissa, the hidden one included.
    const PRECISION: u32;
    /// The exponent of the least subnormal number.
    const LEAST_EXPONENT: i32;
    const SIGN_BIT: u64 = 1 << (8 * size_of::<Self>() - 1);
    const INFINITY_BITS: u64 = Self::SIGN_BIT - (1 << (Self::PRECISION - 1));
    const CANONICAL_NAN: Self;

    fn bits(self) -> u64;

    fn with_bits(bits: u64) -> Self;

    #[inline(always)]
    fn magnitude_bits(self) -> u64 {
        self.bits() & (Self::SIGN_BIT - 1)
    }
}

macro_rules! floats {
    ($($type:ident: $bits:ty),*) => {$(
        impl BinaryFloat for $type {
            const PRECISION: u32 = $type::MANTISSA_DIGITS;
            const LEAST_EXPONENT: i32 = $type::MIN_EXP - $type::MANTISSA_DIGITS as i32;
            const CANONICAL_NAN: Self = $type::NAN;

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }
        }
    )*};
}

floats!(f32: u32, f64: u64);
