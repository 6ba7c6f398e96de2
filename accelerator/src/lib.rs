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
mod handwritten;
mod inspect;
mod launch;
mod memory;
mod program;
mod queue;
mod reduce;
mod runner;
mod scan;
mod scatter;
mod select;
mod sort;
mod terms;
mod tuning;
mod unrounded;

use std::sync::{Mutex, MutexGuard, PoisonError};

use isofold_core::internal::invalid;

pub use array::{
    ArrayView, ArrayViewMut, IndexList, NumArray, ReadGuard, Shape, Targets, WriteGuard,
};
pub use constant::Constant;
pub use counters::Counters;
pub use handwritten::{Language, RawArgument, RawKernel};
pub use isofold_devinfo::{DeviceId, DeviceInfo, DeviceKind};
/// An output that is also read outside the domain:
///
/// ```
/// use isofold_accelerator::{InPlace, NumArray, Runner, kernel};
///
/// #[kernel]
/// fn mirror(i: usize, mut u: InPlace<f64>) {
///     *u = -u[3 - i];
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let mut u = NumArray::from_slice(&queue, &[0.0, 0.0, 5.0, 7.0])?;
/// queue.launch(0..2, mirror(&mut u))?;
/// assert_eq!(u.to_vec()?, [-7.0, -5.0, 5.0, 7.0]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
///
#[doc(inline)]
pub use isofold_kernel::InPlace;
/// A struct of arrays, as one parameter of a kernel:
///
/// ```
/// use isofold_accelerator::{KernelStruct, NumArray, Runner, kernel};
///
/// #[derive(KernelStruct)]
/// struct Cells<'a> {
///     mass: &'a mut f64,
///     density: &'a [f64],
///     volume: f64,
/// }
///
/// #[kernel]
/// fn weigh(i: usize, cells: Cells<'_>) {
///     *cells.mass = cells.density[i] * cells.volume;
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let density = NumArray::from_slice(&queue, &[1.0, 3.0])?;
/// let mut mass = NumArray::<f64>::zeros(&queue, 2)?;
/// queue.launch(0..2, weigh(CellsArgs { mass: &mut mass, density: &density, volume: 0.5 }))?;
/// assert_eq!(mass.to_vec()?, [0.5, 1.5]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
///
#[doc(inline)]
pub use isofold_kernel::KernelStruct;
/// A histogram:
///
/// ```
/// use isofold_accelerator::{NumArray, Runner, Scatter, kernel};
///
/// #[kernel]
/// fn count(i: usize, bins: Scatter<u32>, x: &[f64]) {
///     bins.add((x[i] * bins.extent(0) as f64) as usize, 1);
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let x = NumArray::from_slice(&queue, &[0.1, 0.9, 0.8])?;
/// let mut bins = NumArray::zeros(&queue, 2)?;
/// queue.launch(0..3, count(&mut bins, &x))?;
/// assert_eq!(bins.to_vec()?, [1, 2]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
///
#[doc(inline)]
pub use isofold_kernel::Scatter;
/// Makes a function of an index into a kernel.
///
/// Calling it without that index gathers its arguments in a [`Kernel`], which [`RunQueue::launch`]
/// or a [`Reducer`] runs.
///
/// | In the kernel | At the launch | |
/// |---|---|---|
/// | a number, core type, array or [`KernelStruct`] | the value | A copy. |
/// | `&[T]`, `&[[T; N]]`, `&[T; N]`, [`Grid`] | `&array`, a view, `&constant` | Read anywhere. |
/// | `&mut T`, `&mut [T; N]`, `&mut [T]`, [`InPlace`] | `&mut array`, a mutable view | This index's own element or row. |
/// | [`Scatter`] | `&mut array`, a mutable view, `&mut` an [`ExactSumArray`] | Add to any element. |
///
/// ```
/// use isofold_accelerator::{NumArray, Runner, kernel};
///
/// #[kernel]
/// fn square(x: f64) -> f64 {
///     x * x
/// }
///
/// #[kernel]
/// fn add_squares(i: usize, total: &mut f64, x: &[f64]) {
///     *total += square(x[i]);
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let x = NumArray::from_slice(&queue, &[1.0, 2.0, 3.0])?;
/// let mut total = NumArray::from_slice(&queue, &[10.0; 3])?;
/// queue.launch(1..3, add_squares(&mut total, &x))?;
/// assert_eq!(total.to_vec()?, [10.0, 14.0, 19.0]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
///
#[doc(inline)]
pub use isofold_kernel::kernel;
#[doc(inline)]
pub use isofold_kernel::{Float, Grid, LocalSum, Scattering, math, native, random};
pub use memory::{DeviceAddress, DeviceStorage, GenericDeviceStorage, MemoryKind, MemoryPool};
pub use queue::{Event, Priority, RunQueue};
pub use reduce::{Pending, Reducer, Segments};
pub use runner::{Runner, RunnerBuilder};
pub use scan::{Scanner, Scanning};
pub use select::Selector;
pub use sort::{SortKey, Sorter};
pub use terms::{Domain, Kernel, Numbered, Terms};
pub use unrounded::ExactSumArray;

/// What the macros' code refers to. It is no part of the public API.
#[doc(hidden)]
pub mod __kernel {
    pub use isofold_core::__named_loops as named_loops;
    pub use isofold_core::internal::NamedLoops;
    pub use isofold_kernel::__kernel::*;

    pub use crate::terms::kernel::argument::{Argument, Input, Named, Output};
    pub use crate::terms::kernel::call::{Call, Entry, Kernel};
    pub use crate::terms::kernel::parameter::{Bundle, Bundled, Parameter, Plain};
}

/// What the benchmarks read machine code with. It is no part of the public API.
#[doc(hidden)]
pub mod __inspect {
    pub use crate::inspect::{cuda_launch, cuda_reduction};
}

/// No lock here guards a state that a panic can leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
