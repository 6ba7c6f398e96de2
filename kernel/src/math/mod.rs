//! Elementary functions, with the same bits on every device and in plain host code.
//!
//! In a kernel, the methods of these names call them. In plain Rust those methods are the
//! platform's, so call these functions.
//!
//! ```
//! use isofold_kernel::{kernel, math};
//!
//! #[kernel]
//! fn pressure(density: f64, gamma: f64) -> f64 {
//!     density.powf(gamma)
//! }
//!
//! assert_eq!(pressure(0.125, 1.4), math::powf(0.125, 1.4));
//! ```
//!
//! Each result is less than 1 ulp from the true value, so it is exact whenever that value is a
//! float. Zeros, infinities and NaN follow IEEE 754.

mod cube_root;
mod error_function;
mod exponential;
mod hyperbolic;
mod hypotenuse;
mod inverse_trigonometric;
mod log_table;
mod logarithm;
mod other_logarithms;
mod power;
mod primitives;
mod quadrant;
mod series;
mod trigonometric;
mod wide;

pub use cube_root::cbrt;
pub use error_function::{erf, erfc};
pub use exponential::{exp, exp2};
pub use hyperbolic::{cosh, exp_m1, sinh, tanh};
pub use hypotenuse::hypot;
pub use inverse_trigonometric::{acos, asin, atan, atan2};
pub use logarithm::ln;
pub use other_logarithms::{ln_1p, log2, log10};
pub use power::powf;
pub(crate) use quadrant::quadrant_of_small;
pub(crate) use trigonometric::sin_cos_in;
pub use trigonometric::{cos, sin, sin_cos, tan};
