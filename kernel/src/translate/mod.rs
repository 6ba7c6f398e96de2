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
mod conditions;
mod control;
mod core_types;
mod definitions;
mod entry;
mod fact;
mod loops;
mod method;
mod operator;
mod place;
mod writer;

pub use self::bounds::Bounds;
pub use self::conditions::Conditions;
use self::definitions::{Definitions, Input};
pub use self::entry::{CParameter, Supplied, TermMember, Translation, translate};
use crate::description::Callee;

/// What all translated code is written against. `NARROW` and `SETTLED` are defined before it.
pub const DIALECT: &str = include_str!("dialect.h");

/// Why a function that rustc accepted has no translation.
type Refusal = String;
type Translated<T> = Result<T, Refusal>;

/// The bytes of a function's variables, with those of its deepest chain of helpers.
pub fn local_bytes(function: Callee) -> usize {
    let inputs: Vec<_> = (function.describe)().parameters.into_iter().map(Input::unknown).collect();
    let mut definitions = Definitions::default();
    match definitions.instance(function, &inputs) {
        Ok(instance) => instance.local_bytes,
        // The host runs some functions that have no translation.
        Err(_) => definitions.declared_bytes,
    }
}
