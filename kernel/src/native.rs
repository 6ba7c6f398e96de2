//! Each device's own math library, for kernels and helpers.
//!
//! These are outside the promise: their last bits differ from one device to another.
//!
//! ```
//! use isofold_kernel::{kernel, native};
//!
//! #[kernel]
//! fn wave(phase: f64) -> f64 {
//!     2.0 * native::sin(phase)
//! }
//!
//! assert!((wave(std::f64::consts::FRAC_PI_6) - 1.0).abs() < 1e-15);
//! ```

use std::marker::PhantomData;

use super::description::{Description, Helper};
use super::fault::Checked;
use super::float::Float;
use super::syntax::{BindingPattern, Expr, Function};

// Rust's standard library links the C library that has these, but does not offer them.
mod platform {
    unsafe extern "C" {
        pub(super) safe fn erf(x: f64) -> f64;
        pub(super) safe fn erff(x: f32) -> f32;
        pub(super) safe fn erfc(x: f64) -> f64;
        pub(super) safe fn erfcf(x: f32) -> f32;
    }
}

macro_rules! library {
    ($($name:ident($($x:ident),*) = $c:ident;)*) => {
        $(library!($name($($x),*) = $c, f32::$name, f64::$name);)*
    };
    ($name:ident($($x:ident),*) = $c:ident, $single:path, $double:path) => {
        #[doc = concat!("The device's own `", stringify!($c), "`.")]
        #[inline(always)]
        pub fn $name<T: Float>($($x: T),*) -> T {
            match T::IS_F32 {
                true => T::kernel_from_f32($single($($x.kernel_cast()),*)),
                false => T::kernel_from_f64($double($($x.kernel_cast()),*)),
            }
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct $name<T> {
            pub generics: PhantomData<(T,)>,
        }

        impl<T: Float> $name<T> {
            #[doc(hidden)]
            #[inline(always)]
            pub fn run(self, $($x: T),*) -> Checked<T> {
                Ok($name($($x),*))
            }
        }

        // SAFETY: the tree calls a C function of floats alone.
        unsafe impl<T: Float> Helper for $name<T> {
            fn describe() -> Description {
                static FUNCTION: Function = Function {
                    module: module_path!(),
                    name: concat!("library_", stringify!($c)),
                    parameters: &[$(BindingPattern::Name(stringify!($x), false)),*],
                    body: Expr::Native(stringify!($c), &[$(Expr::Local(stringify!($x))),*]),
                };
                let parameters = vec![T::ty(); FUNCTION.parameters.len()];
                Description::new(&FUNCTION, parameters, T::ty(), [])
            }
        }
    };
}

library! {
    sin(x) = sin;
    cos(x) = cos;
    tan(x) = tan;
    asin(x) = asin;
    acos(x) = acos;
    atan(x) = atan;
    atan2(y, x) = atan2;
    sinh(x) = sinh;
    cosh(x) = cosh;
    tanh(x) = tanh;
    exp(x) = exp;
    exp2(x) = exp2;
    exp_m1(x) = expm1;
    ln(x) = log;
    ln_1p(x) = log1p;
    log2(x) = log2;
    log10(x) = log10;
    powf(x, y) = pow;
    cbrt(x) = cbrt;
    hypot(x, y) = hypot;
}
library!(erf(x) = erf, platform::erff, platform::erf);
library!(erfc(x) = erfc, platform::erfcf, platform::erfc);
