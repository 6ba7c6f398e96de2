//! The parameter by which a kernel adds terms to any elements of an array.

mod batch;
mod signature;

use std::marker::PhantomData;

use isofold_core::internal::Operator;
use isofold_core::{Max, Min, Sum, Summand};

pub use self::batch::{BATCH, Batch, Flush};
pub use self::signature::{Returns, ValueOrScatter};
use super::fault::Checked;
use super::grid::position;
use super::indexing::{Extents, Indexed};
use super::types::{PointerKind, Space, Type, Typed};

/// An output of `N` dimensions, to any elements of which a kernel adds any number of terms.
///
/// `out.add(k, term)`, or `out.add([j, i], term)`, gives an element one more term. After the launch
/// each element is the `R` of its old value and its terms: [`Sum`], rounded once, or [`Min`] or
/// [`Max`]. The kernel never sees a running value. `out.extent(0)` is as for a
/// [`Grid`](crate::Grid).
///
/// A kernel that scatters has no output of another kind, and is launched, not reduced.
#[doc(alias = "ScatterView", alias = "atomicAdd")]
pub struct Scatter<'a, T, const N: usize = 1, R = Sum> {
    extents: [usize; N],
    batch: &'a Batch<'a>,
    types: PhantomData<fn(T, R)>,
}

/// [`Sum`], [`Min`] or [`Max`]. It is sealed.
#[diagnostic::on_unimplemented(message = "a scatter is by `Sum`, `Min` or `Max`, and not `{Self}`")]
pub trait Scattering: sealed::Sealed + 'static {
    #[doc(hidden)]
    const OPERATOR: Operator;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! operators {
    ($($operator:ident)*) => {$(
        impl sealed::Sealed for $operator {}

        impl Scattering for $operator {
            const OPERATOR: Operator = Operator::$operator;
        }
    )*};
}

operators!(Sum Min Max);

/// `usize` in one dimension, and `[usize; N]` in more.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index of a `Scatter<_, {N}>`",
    note = "one dimension takes a `usize`, and more take `[j, i]`"
)]
pub trait ScatterIndex<const N: usize> {
    fn indices(self) -> [usize; N];
}

impl ScatterIndex<1> for usize {
    #[inline(always)]
    fn indices(self) -> [usize; 1] {
        [self]
    }
}

macro_rules! indices {
    ($($dimensions:literal)*) => {$(
        impl ScatterIndex<$dimensions> for [usize; $dimensions] {
            #[inline(always)]
            fn indices(self) -> Self {
                self
            }
        }
    )*};
}

indices!(2 3 4);

impl<'a, T: Summand, const N: usize, R> Scatter<'a, T, N, R> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn from_batch(batch: &'a Batch<'a>, extents: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 4, "a scatter has 1 to 4 dimensions") };
        Self { extents, batch, types: PhantomData }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn kernel_scatter(
        &self,
        index: impl ScatterIndex<N>,
        term: T,
        site: &'static str,
    ) -> Checked<()> {
        self.batch.push(position(self.extents, index.indices(), site)?, term);
        Ok(())
    }
}

impl<T, const N: usize, R> Clone for Scatter<'_, T, N, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize, R> Copy for Scatter<'_, T, N, R> {}

impl<T, const N: usize, R> Extents for Scatter<'_, T, N, R> {
    #[inline(always)]
    fn kernel_extent(&self, dimension: usize, site: &'static str) -> Checked<usize> {
        self.extents.kernel_index(dimension, site).copied()
    }
}

// SAFETY: it is a scatter of `T` by that operator.
unsafe impl<T: Summand + Typed, const N: usize, R: Scattering> Typed for Scatter<'_, T, N, R> {
    fn ty() -> Type {
        Type::pointer(PointerKind::Scatter(N, R::OPERATOR), T::ty(), Space::Private, true)
    }
}
