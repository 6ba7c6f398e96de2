//! The bound of kernels that are generic over `f32` and `f64`.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use isofold_core::Element;

use super::number::{Arithmetic, KernelNumber};
use super::types::Value;

macro_rules! float {
    (
        constants: $($constant:ident)*;
        methods: $($method:ident($($argument:ident),*) -> $result:ty;)*
    ) => {
        /// `f32` or `f64`, as the bound of a generic kernel or helper.
        ///
        /// In a kernel a `T: Float` has every float method of the subset but `to_bits`, and casts
        /// work to and from it: `0.5 as T`, `x as f64`.
        ///
        /// ```
        /// use isofold_kernel::{Float, kernel};
        ///
        /// #[kernel]
        /// fn midpoint<T: Float>(a: T, b: T) -> T {
        ///     0.5 as T * (a + b)
        /// }
        ///
        /// assert_eq!(midpoint(1.0_f32, 2.0), 1.5);
        /// ```
        pub trait Float:
            Element
            + Value<Base = Self>
            + KernelNumber
            + Arithmetic<Self, Self>
            + Debug
            + Add<Output = Self>
            + Sub<Output = Self>
            + Mul<Output = Self>
            + Div<Output = Self>
            + Neg<Output = Self>
            + AddAssign
            + SubAssign
            + MulAssign
            + DivAssign
        {
            /// Whether this is `f32`. A branch on it costs nothing.
            const IS_F32: bool = size_of::<Self>() == 4;
            /// Positive zero.
            const ZERO: Self;
            /// One.
            const ONE: Self;
            $(
                #[doc = concat!("As [`f64::", stringify!($constant), "`].")]
                const $constant: Self;
            )*
            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self, $($argument: Self),*) -> $result;
            )*
        }

        float!(@for f32; $($constant)*; $($method($($argument),*) -> $result;)*);
        float!(@for f64; $($constant)*; $($method($($argument),*) -> $result;)*);
    };
    (@for $ty:ty; $($constant:ident)*; $($method:ident($($argument:ident),*) -> $result:ty;)*) => {
        impl Float for $ty {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            $(const $constant: Self = <$ty>::$constant;)*
            $(
                #[inline(always)]
                fn $method(self, $($argument: Self),*) -> $result {
                    <$ty>::$method(self, $($argument),*)
                }
            )*
        }
    };
}

float! {
    constants: EPSILON MIN MAX MIN_POSITIVE INFINITY NEG_INFINITY NAN;
    methods:
    sqrt() -> Self;
    mul_add(a, b) -> Self;
    floor() -> Self;
    ceil() -> Self;
    trunc() -> Self;
    round() -> Self;
    round_ties_even() -> Self;
    copysign(sign) -> Self;
    recip() -> Self;
    is_nan() -> bool;
    is_finite() -> bool;
    is_infinite() -> bool;
    is_sign_negative() -> bool;
    is_sign_positive() -> bool;
}
