//! An exact sum in a kernel's variable.

use std::fmt;

use isofold_core::Summand;
use isofold_core::internal::{DIGITS, Windows};

use super::ops::Convertible;
use super::types::{Origin, Type, Typed};

/// An exact sum in a kernel's variable, so that a row or a neighbour list may be in any order.
///
/// Its value is the true sum of its terms, rounded once. Unlike an `ExactSum`, it costs next to
/// nothing to make, and is quick for a few dozen terms. A helper takes it as `&mut LocalSum<T>`.
///
/// ```
/// use isofold_kernel::{LocalSum, kernel};
///
/// #[kernel]
/// fn row_times(values: &[f64], columns: &[u32], x: &[f64]) -> f64 {
///     let mut sum = LocalSum::new();
///     for k in 0..values.len() {
///         sum.add(values[k] * x[columns[k] as usize]);
///     }
///     sum.value()
/// }
///
/// assert_eq!(row_times(&[1e50, 0.5, -1e50], &[0, 1, 0], &[1e50, 3.0]), 1.5);
/// ```
pub struct LocalSum<T: Summand = f64>(Windows<T>);

impl<T: Summand> LocalSum<T> {
    /// The sum of no terms.
    #[inline(always)]
    pub const fn new() -> Self {
        Self(Windows::new())
    }

    /// Adds a term.
    #[inline(always)]
    pub fn add(&mut self, term: T) {
        self.0.add(term);
    }

    /// The sum so far, rounded once.
    #[inline(always)]
    pub fn value(&self) -> T {
        self.0.value()
    }
}

impl<T: Summand> Default for LocalSum<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Summand> fmt::Debug for LocalSum<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalSum").field(&self.value()).finish()
    }
}

impl<T: Summand> Convertible for LocalSum<T> {}

// SAFETY: no array holds one, so only its size matters. The room covers the host's and a device's.
unsafe impl<T: Summand + Typed> Typed for LocalSum<T> {
    fn ty() -> Type {
        let room = Type::Array(
            Box::new(u8::ty()),
            size_of::<Self>().max(T::COMPONENTS * 8 * (DIGITS + 4)),
        );
        Type::named("LocalSum", Origin::LocalSum, vec![("term", T::ty()), ("room", room)])
    }
}
