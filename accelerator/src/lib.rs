//! Device memory, kernels and reductions with the same bits on host threads, OpenCL and CUDA.
//!
//! A [`Runner`] opens a device, a [`RunQueue`] orders work on it, a [`NumArray`] holds the data,
//! and a [`Reducer`] folds it. The features `opencl` and `cuda` add those back ends, whose drivers
//! are loaded at run time.
//!
//! ```
//! use isofold_accelerator::{NumArray, Reducer, Runner};
//! use isofold_core::{Placement, Sum};
//!
//! let queue = Runner::from_env(Placement::default())?.queue()?;
//! let field = NumArray::from_slice(&queue, &[1e100, 1.0, -1e100])?;
//! assert_eq!(Reducer::new(&queue)?.reduce(Sum, .., &field)?.wait()?, 1.0);
//! # Ok::<(), isofold_core::Error>(())
//! ```

// The macros name this crate as its users do.
extern crate self as isofold_accelerator;

mod array;
mod backend;
mod constant;
mod counters;
mod device;
mod device_code;
mod handwritten;
mod kernel;
pub mod math;
mod memory;
mod program;
mod queue;
mod reducer;
mod runner;
mod tuning;

use std::sync::{Mutex, MutexGuard, PoisonError};

use isofold_core::{Error, ErrorKind};

pub use array::{ArrayView, ArrayViewMut, IndexList, NumArray, ReadGuard, Shape, WriteGuard};
pub use constant::Constant;
pub use counters::Counters;
pub use handwritten::{Language, RawArgument, RawKernel};
pub use isofold_devinfo::{DeviceId, DeviceInfo, DeviceKind};
#[doc(hidden)]
pub use kernel::plumbing as __kernel;
pub use kernel::{Domain, Float, Grid, InPlace, Kernel, KernelStruct, kernel, native};
pub use memory::{DeviceAddress, DeviceStorage, GenericDeviceStorage, MemoryKind, MemoryPool};
pub use queue::{Event, Priority, RunQueue};
pub use reducer::{Numbered, Pending, Reducer, Terms};
pub use runner::{Runner, RunnerBuilder};

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// No lock here guards a state that a panic can leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
