//! Arcane's numeric types.

mod arithmetic;
mod hp_real;
mod long_double;
mod operators;
mod tensor;
mod vector;

pub use hp_real::HpReal;
pub use long_double::LongDouble;
pub use tensor::{Real2x2, Real3x3};
pub use vector::{Real2, Real3};
