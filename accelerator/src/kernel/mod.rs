//! Kernels written once in Rust. `docs/kernels.md` is the manual, and `docs/kernel-translation.md`
//! explains the mechanism.

mod argument;
mod call;
mod core_types;
mod description;
mod device;
mod domain;
mod fault;
mod float;
mod grid;
mod host;
mod indexing;
mod launch;
mod layout;
pub mod native;
mod number;
pub mod ops;
mod parameter;
pub mod routed;
pub mod syntax;
mod translate;
mod types;

pub use call::Kernel;
pub use domain::Domain;
pub use float::Float;
pub use grid::{Grid, InPlace};
/// Makes a struct with named fields usable in kernels.
///
/// Without a lifetime it is a value, and must be `Copy`. With one, its fields may be anything that
/// a kernel takes, and the derive adds a twin with `Args` after its name for the launch.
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
pub use isofold_macros::KernelStruct;
/// Marks a function of an index, in a subset of Rust, that gives the same bits on every device.
///
/// If its first parameter is `usize` or `[usize; N]`, it is a kernel. Calling it without that
/// index gathers its arguments in a [`Kernel`], which [`RunQueue::launch`](crate::RunQueue::launch)
/// or a [`Reducer`](crate::Reducer) runs.
///
/// | In the kernel | At the launch | |
/// |---|---|---|
/// | a number, core type, array or [`KernelStruct`] | the value | A copy. |
/// | `&[T]`, `&[[T; N]]`, `&[T; N]`, [`Grid`] | `&array`, a view, `&constant` | Read anywhere. |
/// | `&mut T`, `&mut [T; N]`, `&mut [T]`, [`InPlace`] | `&mut array`, a mutable view | This index's own element or row. |
///
/// Any other function, and any marked `#[kernel(helper)]`, is a helper, which kernels and plain
/// Rust may call.
///
/// Integers wrap, shifts mask their count, `min` and `max` let NaN win, and only `mul_add` fuses.
/// A bad index or an integer division by zero ends that index's work, and comes back as an error.
/// The manual's `kernels.md` has the whole subset.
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
#[doc(alias = "RUNCOMMAND_LOOP", alias = "RUNCOMMAND_ENUMERATE")]
pub use isofold_macros::kernel;

/// What the macros' code refers to. It is no part of the public API.
pub mod plumbing {
    pub use isofold_core::internal::vectorize;

    pub use super::argument::{Argument, Input, Named, Output};
    pub use super::call::{Call, Entry, Kernel};
    pub use super::description::{Description, Helper, Leaf, Mode, Probe, describe, result};
    pub use super::fault::{Checked, or_panic};
    pub use super::parameter::{Bundle, Bundled, Parameter, Plain};
    pub use super::types::{Type, Typed, Value};
    pub use super::{ops, routed, syntax};
}
