//! Device memory, kernels, reductions and collectives with the same correctly rounded bits on any
//! thread count, device and rank count.
//!
//! ```
//! assert_eq!(isofold::sum(&[1e100, 0.1, -1e100]), 0.1);
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`sum`], [`dot`], [`ExactSum`], the operators and the numeric types |
//! | `accelerator` (default) | Runners, queues, arrays, reducers and kernels, on host threads, and the `Profiler` |
//! | `parallel` (default) | `launch`, `World` and the collectives, on thread ranks |
//! | `devinfo` | Device listing and properties. `accelerator`, `cuda` and `opencl` turn it on. |
//! | `cuda`, `opencl` | That back end. Its driver is loaded at run time. |
//! | `mpi` | MPI ranks. The build needs an MPI and libclang. |

#[cfg(feature = "accelerator")]
pub use isofold_accelerator::*;
pub use isofold_core::*;
#[cfg(feature = "devinfo")]
pub use isofold_devinfo::{Backend, DeviceId, DeviceInfo, DeviceKind, Property, devices};
#[cfg(feature = "parallel")]
pub use isofold_parallel::*;
#[cfg(any(feature = "accelerator", feature = "parallel"))]
pub use isofold_profile::{Activity, Profile, ProfileEntry, Profiler};

/// What most programs use: `use isofold::prelude::*`.
pub mod prelude {
    #[cfg(feature = "accelerator")]
    pub use isofold_accelerator::{
        ArrayView, ArrayViewMut, Constant, DeviceId, DeviceKind, DeviceStorage, ExactSumArray,
        Float, Grid, InPlace, IndexList, Kernel, KernelStruct, LocalSum, MemoryKind, NumArray,
        Reducer, RunQueue, Runner, Scanner, Scatter, Segments, Selector, Sorter, kernel, math,
        native, random,
    };
    pub use isofold_core::{
        ExactSum, FastSum, HpReal, LexMax, LexMin, Located, LongDouble, Max, MaxLoc, Min, MinLoc,
        Placement, Real2, Real2x2, Real3, Real3x3, Sum,
    };
    #[cfg(feature = "parallel")]
    pub use isofold_parallel::{Cartesian, GhostExchange, Launcher, Request, World, launch};
}

#[cfg(all(doctest, feature = "accelerator", feature = "parallel"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../docs/profiling.md")]
    struct Profiling;
    #[doc = include_str!("../docs/many-sums.md")]
    struct ManySums;
    #[doc = include_str!("../docs/scans-and-sorts.md")]
    struct ScansAndSorts;
}
