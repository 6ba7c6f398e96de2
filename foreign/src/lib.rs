//! Sums of other languages' arrays, whose types and layouts are known only at run time. The C library
//! and the Python package share it, and their tests are its tests. It is no API of its own, and may
//! change in any release.

mod array;
pub mod cuda;
mod many;
mod terms;

pub use array::{Array, Format};
pub use isofold_core::internal::invalid;
use isofold_core::internal::{Addend, Pair};
use isofold_core::{Dot, ExactSum, ExactTerm, Summand};
pub use many::{add_along, add_at, empty_sums, merge_along, room_for, round_into, sum_along};
pub use terms::{ForeignTerms, Keep};

/// `f32` or `f64`.
pub trait Real:
    Summand<Component = Self> + ExactTerm + Dot<PartialSum = ExactSum<Self>> + Addend<Cell = Pair>
{
    /// Its name at run time.
    const FORMAT: Format;
    /// The NaN of every sum.
    const NAN: Self;
}

impl Real for f32 {
    const FORMAT: Format = Format::F32;
    const NAN: Self = Self::NAN;
}

impl Real for f64 {
    const FORMAT: Format = Format::F64;
    const NAN: Self = Self::NAN;
}
