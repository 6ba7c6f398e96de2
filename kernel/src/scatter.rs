//! The parameter by which a kernel adds terms to any elements of an array.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use isofold_core::internal::{Addend, Operator};
use isofold_core::{Max, Min, Sum, Summand};

use super::fault::Checked;
use super::grid::position;
use super::indexing::{Extents, Indexed};
use super::types::{PointerKind, Space, Type, Typed, Value};

/// The terms that a thread gathers before they are added: enough to prefetch their elements, and
/// few enough to stay in the first-level cache.
pub const BATCH: usize = 512;

/// An output of `N` dimensions, to any elements of which a kernel adds any number of terms.
///
/// `out.add(k, term)`, or `out.add([j, i], term)`, gives an element one more term. After the launch
/// each element is the `R` of its old value and its terms: [`Sum`], rounded once, or [`Min`] or
/// [`Max`]. The kernel never sees a running value. `out.extent(0)` is as for a [`Grid`](crate::Grid).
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

/// Takes the places of some numbers in an array, and a word of terms for each.
pub type Flush<'a> = &'a dyn Fn(&[usize], &[u64]);

/// One thread's terms for one scatter, on their way to the array.
pub struct Batch<'a> {
    len: Cell<usize>,
    places: UnsafeCell<[MaybeUninit<usize>; BATCH]>,
    terms: UnsafeCell<[MaybeUninit<u64>; BATCH]>,
    flush: Flush<'a>,
}

impl<'a> Batch<'a> {
    /// # Safety
    /// `flush` does not reach the batch.
    #[inline(always)]
    pub unsafe fn new(flush: Flush<'a>) -> Self {
        let (places, terms) = ([MaybeUninit::uninit(); BATCH], [MaybeUninit::uninit(); BATCH]);
        Self { len: Cell::new(0), places: places.into(), terms: terms.into(), flush }
    }

    /// Hands on the terms so far.
    #[inline(never)]
    pub fn flush(&self) {
        let len = self.len.replace(0);
        // SAFETY: the first `len` of each are written, and nothing pushes during the call.
        let (places, terms) = unsafe {
            let places = std::slice::from_raw_parts(self.places.get().cast(), len);
            (places, std::slice::from_raw_parts(self.terms.get().cast(), len))
        };
        (self.flush)(places, terms);
    }

    #[inline(always)]
    fn push<T: Summand>(&self, element: usize, term: T) {
        let mut len = self.len.get();
        if len > BATCH - T::COMPONENTS {
            super::fault::unlikely();
            self.flush();
            len = 0;
        }
        let term = [term];
        for (component, number) in bytemuck::cast_slice::<T, T::Component>(&term).iter().enumerate()
        {
            // SAFETY: there is room for every component, and no slice of the batch is alive.
            unsafe {
                self.places
                    .get()
                    .cast::<usize>()
                    .add(len + component)
                    .write(element * T::COMPONENTS + component);
                self.terms.get().cast::<u64>().add(len + component).write(number.to_word());
            }
        }
        self.len.set(len + T::COMPONENTS);
    }
}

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
