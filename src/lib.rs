//! The same bits on any thread count, device and rank count.

pub use isofold_core::*;
