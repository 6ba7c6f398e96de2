//! What lets the macro, which sees only a type's name, accept a `Scatter` with no lifetime written.

use isofold_core::Summand;

use super::{Scatter, Scattering};
use crate::types::Value;

/// What a function pointer returns, by which the macro names a type whose lifetime may be elided.
pub trait Returns {
    /// The result.
    type Output;
}

impl<R> Returns for fn(&'static ()) -> R {
    type Output = R;
}

/// Tells this crate's `Scatter` from a user's own struct of that name.
#[diagnostic::on_unimplemented(message = "a kernel cannot take a parameter of type `{Self}`")]
pub trait ValueOrScatter {
    /// `V` for a value, and `S` for a scatter.
    type Either<V, S>;
}

impl<T: Value> ValueOrScatter for T {
    type Either<V, S> = V;
}

impl<T: Summand, const N: usize, R: Scattering> ValueOrScatter for Scatter<'_, T, N, R> {
    type Either<V, S> = S;
}
