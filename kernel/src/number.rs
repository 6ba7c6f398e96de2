//! The one meaning of arithmetic on the host. The headers in `translate` have the devices'.

#![allow(missing_docs, reason = "plumbing that mirrors Rust's operators")]

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::fault::{Cause, Checked};

/// `bool`, a number or a core type.
#[diagnostic::on_unimplemented(
    message = "a kernel has no operators or methods for `{Self}`",
    note = "they work on numbers and the core types; write `*x` for a reference"
)]
pub trait KernelOperand: Copy {
    #[inline(always)]
    fn kernel_operand(self) -> Self {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot negate `{Self}`",
    note = "it works on numbers and the core types; write `*x` for a reference"
)]
pub trait Negation: KernelOperand {
    fn kernel_neg(self) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "a kernel has no arithmetic between `{Self}` and `{Other}`",
    note = "it works on numbers and the core types; write `*x` for a reference"
)]
pub trait Arithmetic<Other, Output> {
    fn kernel_add(self, other: Other) -> Output;
    fn kernel_sub(self, other: Other) -> Output;
    fn kernel_mul(self, other: Other) -> Output;
    fn kernel_div(self, other: Other, site: &'static str) -> Checked<Output>;
}

/// What has `min`, `max` and `abs`.
#[diagnostic::on_unimplemented(message = "a kernel has no `min`, `max` or `abs` for `{Self}`")]
pub trait Lattice: KernelOperand {
    fn kernel_min(self, other: Self) -> Self;
    fn kernel_max(self, other: Self) -> Self;
    fn kernel_abs(self) -> Self;
}

/// What can be ordered and cast.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot order or cast `{Self}`",
    note = "that works on numbers and `bool`; write `*x` for a reference"
)]
pub trait Primitive: KernelOperand + PartialOrd {
    /// Every cast is one that loses nothing, to one of four types, and then Rust's from that.
    fn kernel_cast<T: KernelNumber>(self) -> T;
}

#[diagnostic::on_unimplemented(message = "a kernel needs a number here, not `{Self}`")]
pub trait KernelNumber: Primitive + Negation + Lattice {
    fn kernel_from_i64(value: i64) -> Self;
    fn kernel_from_u64(value: u64) -> Self;
    fn kernel_from_f32(value: f32) -> Self;
    fn kernel_from_f64(value: f64) -> Self;
    fn kernel_rem(self, other: Self, site: &'static str) -> Checked<Self>;
    fn kernel_signum(self) -> Self;

    /// Method lookup prefers this to [`Concrete`]'s only where a generic bound brings it in.
    #[inline(always)]
    fn kernel_origin(self) -> (Self, bool) {
        (self, true)
    }
}

/// Tells a value of a named type from a `T: Float`, by the type that `kernel_origin` gives.
pub trait Concrete: Sized {
    #[inline(always)]
    fn kernel_origin(self) -> (Self, ()) {
        (self, ())
    }
}

impl<T> Concrete for T {}

#[diagnostic::on_unimplemented(message = "a kernel needs an integer or `bool` here, not `{Self}`")]
pub trait Discrete:
    Primitive
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
}

#[diagnostic::on_unimplemented(message = "a kernel needs an integer here, not `{Self}`")]
pub trait Integer: KernelNumber {
    fn kernel_shl(self, count: u32) -> Self;
    fn kernel_shr(self, count: u32) -> Self;
    fn kernel_rem_euclid(self, other: Self, site: &'static str) -> Checked<Self>;
}

impl KernelOperand for bool {}
impl Discrete for bool {}

impl Primitive for bool {
    #[inline(always)]
    fn kernel_cast<T: KernelNumber>(self) -> T {
        T::kernel_from_u64(self as u64)
    }
}

/// An impl whose functions are all inlined, as vectorizing under run-time dispatch needs.
macro_rules! inlined {
    (impl $Trait:ident $(<$($argument:ty),*>)? for $ty:ty {
        $(fn $name:ident $(<$T:ident: $Bound:ident>)? ($($input:tt)*) -> $result:ty $body:block)*
    }) => {
        impl $Trait $(<$($argument),*>)? for $ty {
            $(#[inline(always)] fn $name $(<$T: $Bound>)? ($($input)*) -> $result $body)*
        }
    };
}
pub(crate) use inlined;

macro_rules! number {
    ($ty:ty, $from:ident, $($rest:tt)*) => {
        impl KernelOperand for $ty {}

        inlined!(impl Primitive for $ty {
            fn kernel_cast<T: KernelNumber>(self) -> T { T::$from(self as _) }
        });
        inlined!(impl KernelNumber for $ty {
            fn kernel_from_i64(value: i64) -> Self { value as Self }
            fn kernel_from_u64(value: u64) -> Self { value as Self }
            fn kernel_from_f32(value: f32) -> Self { value as Self }
            fn kernel_from_f64(value: f64) -> Self { value as Self }
            $($rest)*
        });
    };
}

macro_rules! nonzero {
    ($divisor:ident, $site:ident, $result:expr) => {
        match $divisor {
            0 => Cause::DivisionByZero.at($site, 0, 0),
            _ => Ok($result),
        }
    };
}

macro_rules! integers {
    ($from:ident: $($ty:ty)*) => {$(
        number!($ty, $from,
            fn kernel_rem(self, other: Self, site: &'static str) -> Checked<Self> {
                nonzero!(other, site, self.wrapping_rem(other))
            }
            fn kernel_signum(self) -> Self { self.cmp(&0) as Self }
        );
        impl Discrete for $ty {}

        inlined!(impl Negation for $ty {
            fn kernel_neg(self) -> Self { self.wrapping_neg() }
        });
        inlined!(impl Arithmetic<$ty, $ty> for $ty {
            fn kernel_add(self, other: Self) -> Self { self.wrapping_add(other) }
            fn kernel_sub(self, other: Self) -> Self { self.wrapping_sub(other) }
            fn kernel_mul(self, other: Self) -> Self { self.wrapping_mul(other) }
            fn kernel_div(self, other: Self, site: &'static str) -> Checked<Self> {
                nonzero!(other, site, self.wrapping_div(other))
            }
        });
        inlined!(impl Lattice for $ty {
            fn kernel_min(self, other: Self) -> Self { self.min(other) }
            fn kernel_max(self, other: Self) -> Self { self.max(other) }
            fn kernel_abs(self) -> Self { self.abs_diff(0) as Self }
        });
        inlined!(impl Integer for $ty {
            fn kernel_shl(self, count: u32) -> Self { self.wrapping_shl(count) }
            fn kernel_shr(self, count: u32) -> Self { self.wrapping_shr(count) }
            fn kernel_rem_euclid(self, other: Self, site: &'static str) -> Checked<Self> {
                nonzero!(other, site, self.wrapping_rem_euclid(other))
            }
        });
    )*};
}

integers!(kernel_from_i64: i8 i16 i32 i64 isize);
integers!(kernel_from_u64: u8 u16 u32 u64 usize);

/// The operators of a type whose own have one meaning already.
macro_rules! own_operators {
    ($ty:ty) => {
        inlined!(impl Negation for $ty {
            fn kernel_neg(self) -> Self { -self }
        });
        own_operators!($ty, $ty, $ty);
    };
    ($left:ty, $right:ty, $result:ty) => {
        inlined!(impl Arithmetic<$right, $result> for $left {
            fn kernel_add(self, other: $right) -> $result { self + other }
            fn kernel_sub(self, other: $right) -> $result { self - other }
            fn kernel_mul(self, other: $right) -> $result { self * other }
            fn kernel_div(self, other: $right, _: &'static str) -> Checked<$result> {
                Ok(self / other)
            }
        });
    };
}
pub(crate) use own_operators;

macro_rules! floats {
    ($($ty:ty, $from:ident;)*) => {$(
        number!($ty, $from,
            fn kernel_rem(self, other: Self, _: &'static str) -> Checked<Self> { Ok(self % other) }
            fn kernel_signum(self) -> Self { self.signum() }
        );
        own_operators!($ty);

        inlined!(impl Lattice for $ty {
            // The two picks differ only for zeros and NaN, where OR gives `-0.0` and a NaN.
            fn kernel_min(self, other: Self) -> Self {
                let one = if self < other { self } else { other };
                let two = if other < self { other } else { self };
                Self::from_bits(one.to_bits() | two.to_bits())
            }
            fn kernel_max(self, other: Self) -> Self { -(-self).kernel_min(-other) }
            fn kernel_abs(self) -> Self { self.abs() }
        });
    )*};
}

floats! {
    f32, kernel_from_f32;
    f64, kernel_from_f64;
}
