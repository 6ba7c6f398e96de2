use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use rustc_apfloat::{Float, FloatConvert, ieee};

use super::operators::assignments;
use target::{Format, Storage};

#[cfg(any(
    target_env = "msvc",
    target_arch = "arm",
    all(target_arch = "aarch64", any(target_vendor = "apple", windows))
))]
mod target {
    pub(super) type Format = rustc_apfloat::ieee::Double;
    pub(super) type Storage = u64;
}

#[cfg(all(any(target_arch = "x86_64", target_arch = "x86"), not(target_env = "msvc")))]
mod target {
    pub(super) type Format = rustc_apfloat::ieee::X87DoubleExtended;
    #[cfg(target_arch = "x86_64")]
    pub(super) type Storage = u128;
    #[cfg(target_arch = "x86")]
    pub(super) type Storage = [u32; 3];
}

#[cfg(not(any(
    target_env = "msvc",
    target_arch = "arm",
    target_arch = "x86_64",
    target_arch = "x86",
    all(target_arch = "aarch64", any(target_vendor = "apple", windows))
)))]
mod target {
    pub(super) type Format = rustc_apfloat::ieee::Quad;
    pub(super) type Storage = u128;
}

/// C's `long double`, with the target's layout and arithmetic, for the host and for collectives.
///
/// That is the 80-bit format on x86, an `f64` with MSVC, on Apple silicon and on 32-bit Arm, and
/// IEEE quadruple precision elsewhere (so `-mabi=ieeelongdouble` on PowerPC). The arithmetic is
/// done in software. Padding is ignored in operands and zero in results.
///
/// Its [`Sum`](crate::Sum) adds left to right, so it is the one that depends on the split.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct LongDouble(Storage);

// SAFETY: the type wraps plain integers.
unsafe impl bytemuck::Zeroable for LongDouble {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for LongDouble {}

impl LongDouble {
    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        let nearest: ieee::Double = self.unpack().convert(&mut false).value;
        f64::from_bits(nearest.to_bits() as u64)
    }

    pub(crate) fn is_nan(self) -> bool {
        self.unpack().is_nan()
    }

    pub(crate) fn without_padding(self) -> Self {
        Self::pack(self.unpack())
    }

    /// An integer that sorts as the numbers do, with `-0.0` below `+0.0`.
    pub(crate) fn rank(self) -> u128 {
        let bits = self.unpack().to_bits() << (128 - Format::BITS);
        if bits >> 127 == 0 { bits | 1 << 127 } else { !bits }
    }

    fn unpack(self) -> Format {
        let mut bytes = [0; 16];
        bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
        Format::from_bits(u128::from_ne_bytes(bytes) & u128::MAX >> (128 - Format::BITS))
    }

    fn pack(value: Format) -> Self {
        bytemuck::pod_read_unaligned(&value.to_bits().to_ne_bytes()[..size_of::<Self>()])
    }
}

impl From<f64> for LongDouble {
    fn from(value: f64) -> Self {
        Self::pack(ieee::Double::from_bits(value.to_bits().into()).convert(&mut false).value)
    }
}

impl PartialEq for LongDouble {
    fn eq(&self, other: &Self) -> bool {
        self.unpack() == other.unpack()
    }
}

impl PartialOrd for LongDouble {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.unpack().partial_cmp(&other.unpack())
    }
}

impl fmt::Display for LongDouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.unpack(), f)
    }
}

impl fmt::Debug for LongDouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Neg for LongDouble {
    type Output = Self;

    fn neg(self) -> Self {
        Self::pack(-self.unpack())
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for LongDouble {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::pack(self.unpack().$method(other.unpack()).value)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
assignments!(LongDouble, LongDouble);
