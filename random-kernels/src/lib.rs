//! Seeded random kernels, and a runner that compares a device with the host on them.
//!
//! `cargo xtask random-kernels` has the `write-kernels` program write a batch of them, compiles the
//! batch into the `run-kernels` program, and runs that on each device.

mod dice;
pub mod generate;
mod run;
mod shared;

pub use run::{Compiled, main};

/// What the generated source uses.
pub mod prelude {
    pub use isofold_accelerator::{Float, Grid, InPlace, KernelStruct, LocalSum, Scatter, kernel};
    pub use isofold_core::{
        HpReal, LexMax, LexMin, Located, Max, MaxLoc, Min, MinLoc, Pod, Real2, Real2x2, Real3,
        Real3x3, Result, Sum, Zeroable,
    };

    pub use crate::run::Trial;
    pub use crate::shared::*;
}
