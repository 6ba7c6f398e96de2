//! Writes the C of a kernel and of the helpers that it calls, in the dialect that OpenCL and CUDA
//! share. `docs/kernel-translation.md` has the whole picture.

mod aggregate;
mod arithmetic;
mod arms;
mod associated;
mod borrow;
mod bounds;
mod call;
mod check;
mod code;
mod coerce;
mod conditions;
mod control;
mod core_types;
mod definitions;
mod entry;
mod expression;
mod fact;
mod lines;
mod loops;
mod measure;
mod method;
mod names;
mod operator;
mod order;
mod pattern;
mod place;
mod sums;
mod table;
mod writer;

pub use self::bounds::Bounds;
pub use self::entry::{Supplied, TermMember, Translation, translate};
pub use self::measure::local_bytes;
pub use self::sums::exact_header;
use crate::types::Type;

/// What all translated code is written against. `NARROW` and `SETTLED` are defined before it.
pub const DIALECT: &str = include_str!("dialect.h");

/// Why a function that rustc accepted has no translation.
type Refusal = String;
type Translated<T> = Result<T, Refusal>;

fn not_of_the_subset(method: &str, owner: &Type) -> Refusal {
    format!(
        "the method `{method}` of `{owner}` is not one of the subset; call a `#[kernel]` helper"
    )
}
