//! Values of every type made from whole numbers, so that integer arithmetic predicts any result.

use std::any::type_name;
use std::fmt::Debug;

use isofold_core::{Element, HpReal, LongDouble, Pod, Real2, Real2x2, Real3, Real3x3};

pub(crate) trait Sample: Element {
    fn build(component: impl Fn(usize) -> i64) -> Self;

    /// What a component made from `number` holds.
    fn wrap(number: i64) -> i64 {
        number
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn build(component: impl Fn(usize) -> i64) -> Self {
                component(0) as Self
            }

            fn wrap(number: i64) -> i64 {
                number as Self as i64
            }
        }
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64);

macro_rules! reals {
    ($($type:ty: $make:expr;)*) => {$(
        impl Sample for $type {
            fn build(component: impl Fn(usize) -> i64) -> Self {
                let make: fn(&dyn Fn(usize) -> f64) -> Self = $make;
                make(&|index| component(index) as f64)
            }
        }
    )*};
}

reals! {
    f32: |c| c(0) as f32;
    f64: |c| c(0);
    LongDouble: |c| LongDouble::from(c(0));
    HpReal: |c| HpReal::new(c(0), 0.0);
    Real2: |c| Real2::new(c(0), c(1));
    Real3: |c| Real3::new(c(0), c(1), c(2));
    Real2x2: |c| Real2x2::new(Real2::new(c(0), c(1)), Real2::new(c(2), c(3)));
    Real3x3: |c| {
        let row = |first| Real3::new(c(first), c(first + 1), c(first + 2));
        Real3x3::new(row(0), row(3), row(6))
    };
}

/// Calls a generic function for each of Arcane's 19 types, by the C name of those that have one.
macro_rules! for_every_type {
    ($test:ident($world:expr)) => {{
        use std::ffi::*;
        use isofold_core::{HpReal, LongDouble, Real2, Real2x2, Real3, Real3x3};
        for_every_type!($test($world): c_char, c_schar, c_uchar, c_short, c_ushort, c_int, c_uint);
        for_every_type!($test($world): c_long, c_ulong, c_longlong, c_ulonglong, c_float, c_double);
        for_every_type!($test($world): LongDouble, Real2, Real3, Real2x2, Real3x3, HpReal);
    }};
    ($test:ident($world:expr): $($type:ty),*) => {
        $($test::<$type>($world)?;)*
    };
}
pub(crate) use for_every_type;

/// Item `z` is `z`, plus its number for each further component.
pub(crate) fn ramp<T: Sample>(len: usize) -> Vec<T> {
    (0..len).map(|z| T::build(|component| (z + component) as i64)).collect()
}

/// Compares bits, so that NaNs and the signs of zeros count.
#[track_caller]
pub(crate) fn assert_same<T: Pod + Debug>(found: &[T], expected: &[T]) {
    let (name, len) = (type_name::<T>(), expected.len());
    assert_eq!(found.len(), len, "the length of an array of {name}");
    if bytemuck::cast_slice::<T, u8>(found) != bytemuck::cast_slice(expected) {
        let differs =
            |&i: &usize| bytemuck::bytes_of(&found[i]) != bytemuck::bytes_of(&expected[i]);
        let i = (0..len).find(differs).unwrap();
        panic!("item {i} of {len} x {name} is {:?}, not {:?}", found[i], expected[i]);
    }
}
