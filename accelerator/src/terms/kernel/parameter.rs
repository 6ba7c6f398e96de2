//! Each kind of parameter: how it shows itself to the back ends, and what one index gets of it.

#![allow(missing_docs, reason = "plumbing")]

use std::marker::PhantomData;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use isofold_core::Result;
use isofold_core::internal::prefetch;
use isofold_kernel::__kernel::Value;
use isofold_kernel::internal::{Batch, Written};
use isofold_kernel::{Grid, InPlace};

use super::argument::Named;
use super::fit::{ArrayArgument, Extents, Fit, Reach};
use super::scatter::ScatterTarget;
use crate::RunQueue;
use crate::terms::domain::{Point, Region};
use crate::tuning::PREFETCHED_ITEM_BYTES;

/// One argument without its type. A struct of arrays shows each of its fields.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Array(Fit<'a>),
    Value(Given<'a>),
}

/// An argument that is passed by value.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub(crate) name: &'static str,
    pub(crate) bytes: usize,
    pub(crate) is_scalar: bool,
    pub(crate) scalars: Scalars<'a>,
}

/// Shows the bits of each scalar in a value.
type Scalars<'a> = &'a dyn Fn(&mut dyn FnMut(u64));

pub(super) type Visit<'v> = &'v mut dyn FnMut(Slot<'_>) -> Result<()>;

/// The index that is being run.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(crate) point: Point,
    /// The region's, as a constant that the optimizer sees.
    pub(crate) rank: usize,
    pub(crate) written: Written<'a>,
}

/// A parameter's type with `'static` for its lifetimes, or a list of those.
///
/// # Safety
/// `visit` shows each array with the reach that `at` gives the body, and each value in turn.
#[diagnostic::on_unimplemented(message = "a kernel cannot take a parameter of type `{Self}`")]
pub unsafe trait Parameter: 'static {
    /// What the launch gave.
    type Source<'a>: Copy;
    /// The same, checked and located in the host's memory.
    type Host: Copy + Sync;
    /// What the body gets.
    type At<'a>;

    /// How many of its arrays are scatters.
    const SCATTERS: usize = 0;

    fn visit(source: Self::Source<'_>, visit: Visit<'_>) -> Result<()>;

    /// Shows each scatter's target in turn.
    #[inline(always)]
    fn targets<'a>(_source: Self::Source<'a>, _each: &mut dyn FnMut(ScatterTarget<'a>)) {}

    /// Gives each scatter in turn its batch.
    #[inline(always)]
    fn bind(_host: &mut Self::Host, _batches: &[Batch<'_>]) {}

    fn on_host(
        source: Self::Source<'_>,
        queue: &RunQueue,
        region: &Region<'_>,
    ) -> Result<Self::Host>;

    /// Asks for the long items that this index of a list will probably read.
    #[inline(always)]
    fn prefetch(_host: &Self::Host, _index: usize) {}

    /// # Safety
    /// `host` was made for the cursor's region, from arguments that are still borrowed. It is bound to
    /// live batches that no other thread is using. The cursor is in that region, and nothing else
    /// runs it, unless there is no output.
    unsafe fn at<'a>(host: &'a Self::Host, cursor: Cursor<'a>) -> Self::At<'a>;
}

/// An array in the host's memory.
#[derive(Clone, Copy)]
pub struct HostArgument {
    first: *mut u8,
    extents: Extents,
}

// SAFETY: only `Parameter::at` follows the pointer, and its callers keep threads apart.
unsafe impl Sync for HostArgument {}

impl HostArgument {
    /// The row-major position of the cursor. It is in bounds, so nothing wraps.
    #[inline(always)]
    fn position(&self, cursor: Cursor<'_>) -> usize {
        let ([a, b, c, d], [_, second, third, fourth, _]) = (cursor.point, self.extents);
        match cursor.rank {
            1 => a,
            2 => a * second + b,
            3 => (a * second + b) * third + c,
            _ => ((a * second + b) * third + c) * fourth + d,
        }
    }

    /// # Safety
    /// The array has `N` dimensions of `T`, and stays as it is wherever the grid is read.
    #[inline(always)]
    unsafe fn grid<'a, T, const N: usize>(&self) -> Grid<'a, T, N> {
        let extents = *self.extents.first_chunk().expect("a grid has at most 4 dimensions");
        // SAFETY: `Fit` gave the extents, which span exactly the array.
        unsafe { Grid::from_raw(self.first.cast(), extents) }
    }
}

fn fit<T: Value>(array: ArrayArgument<'_>, reach: Reach) -> Fit<'_> {
    Fit { array, reach, item_bytes: size_of::<T>(), base_bytes: size_of::<T::Base>() }
}

fn locate(fit: Fit<'_>, queue: &RunQueue, region: &Region<'_>) -> Result<HostArgument> {
    Ok(HostArgument { extents: fit.extents(region)?, first: fit.array.span.host_ptr(queue)? })
}

macro_rules! arrays {
    (
        $raw:ident, $first:ident, $cursor:ident;
        $($marker:ty $(, $N:ident)?: $reach:expr, $At:ty, $at:expr;)*
    ) => {$(
        // SAFETY: one row of the table gives both the reach and what the body gets.
        unsafe impl<T: Value $(, const $N: usize)?> Parameter for $marker {
            type Source<'a> = ArrayArgument<'a>;
            type Host = HostArgument;
            type At<'a> = $At;

            fn visit(array: ArrayArgument<'_>, visit: Visit<'_>) -> Result<()> {
                visit(Slot::Array(fit::<T>(array, $reach)))
            }

            fn on_host(array: ArrayArgument<'_>, queue: &RunQueue, region: &Region<'_>) -> Result<HostArgument> {
                locate(fit::<T>(array, $reach), queue, region)
            }

            #[inline(always)]
            fn prefetch(raw: &HostArgument, index: usize) {
                let is_indexed = matches!($reach, Reach::Input(1) | Reach::Own);
                if is_indexed && PREFETCHED_ITEM_BYTES.contains(&size_of::<T>()) {
                    prefetch(raw.first.cast::<T>().wrapping_add(index), 1);
                }
            }

            #[inline(always)]
            #[allow(unused_variables)]
            unsafe fn at<'a>($raw: &'a HostArgument, $cursor: Cursor<'a>) -> $At {
                let $first = $raw.first.cast::<T>();
                // SAFETY: the array holds `T`'s innermost items, which are `Pod`, and `Fit` has
                // checked the extents. Inputs are borrowed as shared. An output is borrowed as
                // exclusive, and no other index has this position in it.
                unsafe { $at }
            }
        }
    )*};
}

arrays! {
    raw, first, cursor;
    &'static T: Reach::Whole, &'a T, &*first;
    &'static [T]: Reach::Input(1), &'a [T], from_raw_parts(first, raw.extents[0]);
    Grid<'static, T, N>, N: Reach::Input(N), Grid<'a, T, N>, raw.grid();
    &'static mut T: Reach::Own, &'a mut T, &mut *first.add(raw.position(cursor));
    &'static mut [T]: Reach::OwnRow, &'a mut [T], {
        let len = raw.extents[cursor.rank];
        from_raw_parts_mut(first.add(raw.position(cursor) * len), len)
    };
    InPlace<'static, T, N>, N: Reach::InPlace(N), InPlace<'a, T, N>, {
        InPlace::from_raw(&mut *first.add(raw.position(cursor)), raw.grid(), cursor.written)
    };
}

/// A parameter that is a copy of its argument.
pub struct Plain<T>(PhantomData<T>);

// SAFETY: it is one value, and no array.
unsafe impl<T: Value> Parameter for Plain<T> {
    type Source<'a> = Named<&'a T>;
    type Host = T;
    type At<'a> = T;

    fn visit(Named(name, value): Named<&T>, visit: Visit<'_>) -> Result<()> {
        let scalars = &|each: &mut dyn FnMut(u64)| value.scalars(each);
        visit(Slot::Value(Given { name, bytes: size_of::<T>(), is_scalar: T::IS_SCALAR, scalars }))
    }

    fn on_host(source: Named<&T>, _: &RunQueue, _: &Region<'_>) -> Result<T> {
        Ok(*source.1)
    }

    #[inline(always)]
    unsafe fn at<'a>(host: &'a T, _: Cursor<'a>) -> T {
        *host
    }
}

/// A derived struct that borrows.
///
/// # Safety
/// `Fields` lists the fields that its `Typed` describes, in that order.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a parameter of type `{Self}`",
    note = "a struct needs `#[derive(KernelStruct)]`"
)]
pub unsafe trait Bundle: 'static {
    type Fields: Parameter;
    type At<'a>;

    fn assemble<'a>(fields: <Self::Fields as Parameter>::At<'a>) -> Self::At<'a>;
}

/// A parameter that is a [`Bundle`].
pub struct Bundled<B>(PhantomData<B>);

// SAFETY: it is its fields.
unsafe impl<B: Bundle> Parameter for Bundled<B> {
    type Source<'a> = <B::Fields as Parameter>::Source<'a>;
    type Host = <B::Fields as Parameter>::Host;
    type At<'a> = B::At<'a>;

    const SCATTERS: usize = B::Fields::SCATTERS;

    fn targets<'a>(source: Self::Source<'a>, each: &mut dyn FnMut(ScatterTarget<'a>)) {
        B::Fields::targets(source, each);
    }

    #[inline(always)]
    fn bind(host: &mut Self::Host, batches: &[Batch<'_>]) {
        B::Fields::bind(host, batches);
    }

    fn visit(source: Self::Source<'_>, visit: Visit<'_>) -> Result<()> {
        B::Fields::visit(source, visit)
    }

    fn on_host(
        source: Self::Source<'_>,
        queue: &RunQueue,
        region: &Region<'_>,
    ) -> Result<Self::Host> {
        B::Fields::on_host(source, queue, region)
    }

    #[inline(always)]
    fn prefetch(host: &Self::Host, index: usize) {
        B::Fields::prefetch(host, index);
    }

    #[inline(always)]
    unsafe fn at<'a>(host: &'a Self::Host, cursor: Cursor<'a>) -> B::At<'a> {
        // SAFETY: `host` is that of the fields.
        B::assemble(unsafe { B::Fields::at(host, cursor) })
    }
}

// SAFETY: it is nothing.
unsafe impl Parameter for () {
    type Source<'a> = ();
    type Host = ();
    type At<'a> = ();

    fn visit((): (), _: Visit<'_>) -> Result<()> {
        Ok(())
    }

    fn on_host((): (), _: &RunQueue, _: &Region<'_>) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn at<'a>((): &'a (), _: Cursor<'a>) {}
}

// SAFETY: it is the first, and then the rest.
unsafe impl<P: Parameter, Rest: Parameter> Parameter for (P, Rest) {
    type Source<'a> = (P::Source<'a>, Rest::Source<'a>);
    type Host = (P::Host, Rest::Host);
    type At<'a> = (P::At<'a>, Rest::At<'a>);

    const SCATTERS: usize = P::SCATTERS + Rest::SCATTERS;

    fn targets<'a>((first, rest): Self::Source<'a>, each: &mut dyn FnMut(ScatterTarget<'a>)) {
        P::targets(first, each);
        Rest::targets(rest, each);
    }

    #[inline(always)]
    fn bind((first, rest): &mut Self::Host, batches: &[Batch<'_>]) {
        P::bind(first, batches);
        Rest::bind(rest, &batches[P::SCATTERS..]);
    }

    fn visit((first, rest): Self::Source<'_>, visit: Visit<'_>) -> Result<()> {
        P::visit(first, visit)?;
        Rest::visit(rest, visit)
    }

    fn on_host(
        source: Self::Source<'_>,
        queue: &RunQueue,
        region: &Region<'_>,
    ) -> Result<Self::Host> {
        Ok((P::on_host(source.0, queue, region)?, Rest::on_host(source.1, queue, region)?))
    }

    #[inline(always)]
    fn prefetch((first, rest): &Self::Host, index: usize) {
        P::prefetch(first, index);
        Rest::prefetch(rest, index);
    }

    #[inline(always)]
    unsafe fn at<'a>((first, rest): &'a Self::Host, cursor: Cursor<'a>) -> Self::At<'a> {
        // SAFETY: both halves were made for the cursor's region, from the same call.
        unsafe { (P::at(first, cursor), Rest::at(rest, cursor)) }
    }
}
