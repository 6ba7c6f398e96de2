//! Many sums at once. `docs/exact-sum.md` explains the method.

pub(crate) mod axes;
mod batch;
pub(crate) mod cells;
mod columns;
mod exact_sums;
mod lanes;
pub(crate) mod local;
pub(crate) mod pair;
pub(crate) mod results;
pub(crate) mod rule;
pub(crate) mod scan;
pub(crate) mod segments;
mod short;
pub(crate) mod source;
pub(crate) mod spills;
pub(crate) mod strided;
pub(crate) mod summand;
mod unrounded;
mod wide_lanes;

pub use exact_sums::ExactSums;
pub use strided::Strided;
pub use summand::Summand;
pub use unrounded::Unrounded;
