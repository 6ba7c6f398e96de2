//! `exp`, `ln`, `powf` and `cbrt`, with the same bits on every device and in plain host code.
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
mod exponential;
mod log_table;
mod logarithm;
mod power;
mod series;

pub use cube_root::cbrt;
pub use exponential::exp;
pub use logarithm::ln;
pub use power::powf;
