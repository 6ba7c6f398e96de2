//! A `Scatter` as a parameter, and what a launch may pass for it.

#![allow(missing_docs, reason = "plumbing")]

use std::sync::Mutex;

use isofold_core::internal::{Rule, Spills, rule_of};
use isofold_core::{Result, Sum, Summand};
use isofold_kernel::internal::Batch;
use isofold_kernel::{Scatter, Scattering};

use super::argument::Argument;
use super::fit::{ArrayArgument, Extents, Fit, Reach};
use super::parameter::{Bundle, Bundled, Cursor, Parameter, Slot, Visit};
use crate::memory::Span;
use crate::terms::Region;
use crate::unrounded::CellArray;
use crate::{ArrayViewMut, DeviceStorage, ExactSumArray, NumArray, RunQueue};

/// An exclusive array that takes a scatter's terms.
#[derive(Clone, Copy)]
pub struct ScatterTarget<'a> {
    array: ArrayArgument<'a>,
    pub(crate) rule: &'static dyn Rule,
    /// Set if the array is unrounded, and so is made of the rule's cells.
    pub(crate) spills: Option<&'a Mutex<Spills>>,
}

impl<'a> ScatterTarget<'a> {
    pub(crate) fn span(&self) -> Span<'a> {
        self.array.span
    }

    /// Whether the terms are summed in pairs elsewhere, and then rounded onto the array.
    pub(crate) fn needs_pairs(&self) -> bool {
        self.rule.has_pairs() && self.spills.is_none()
    }

    /// The number of its cells.
    pub(crate) fn len(&self) -> usize {
        self.span().len()
            / if self.needs_pairs() { self.rule.number_bytes() } else { self.rule.cell_bytes() }
    }

    fn fit(&self, dimensions: usize) -> Fit<'a> {
        let (array, item_bytes) = (self.array, self.array.element_bytes);
        Fit { array, reach: Reach::Scatter(dimensions), item_bytes, base_bytes: item_bytes }
    }
}

/// An array that can take terms of type `T` by the operator `R`.
///
/// # Safety
/// Nothing else reaches the target while this lives, and its rule is that of `T` and `R`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot take a scatter of `{T}` by `{R}`",
    note = "pass `&mut array` or a mutable view, with elements of that type",
    note = "an `&mut ExactSumArray` takes sums only"
)]
pub unsafe trait Scattered<T, R = Sum> {
    fn target(&self, name: &'static str) -> ScatterTarget<'_>;
}

macro_rules! arrays {
    ($($ty:ty, $this:ident => $shape:expr;)*) => {$(
        // SAFETY: only exclusive borrows and views come here.
        unsafe impl<T: Summand, R: Scattering> Scattered<T, R> for $ty {
            fn target(&$this, name: &'static str) -> ScatterTarget<'_> {
                let (span, element_bytes) = ($this.view().span(), size_of::<T>());
                let array = ArrayArgument { name, span, shape: $shape, element_bytes, constant: None };
                ScatterTarget { array, rule: rule_of::<T::Component>(R::OPERATOR), spills: None }
            }
        }
    )*};
}

arrays! {
    &mut NumArray<T>, self => self.shape();
    &mut DeviceStorage<T>, self => &[1];
    ArrayViewMut<'_, T>, self => self.shape();
    &mut ArrayViewMut<'_, T>, self => self.shape();
}

// SAFETY: the borrow is exclusive.
unsafe impl<T: Summand> Scattered<T> for &mut ExactSumArray<T> {
    fn target(&self, name: &'static str) -> ScatterTarget<'_> {
        let (CellArray { span, rule, spills, .. }, shape) = (self.cell_array(), self.shape());
        let array = ArrayArgument {
            name,
            span,
            shape,
            element_bytes: T::COMPONENTS * rule.cell_bytes(),
            constant: None,
        };
        ScatterTarget { array, rule, spills }
    }
}

// SAFETY: `Scattered` asks the same of the target.
unsafe impl<T: Summand, const N: usize, R: Scattering, A: Scattered<T, R>>
    Argument<Bundled<Scatter<'static, T, N, R>>> for A
{
    type Key = ();

    fn source(&self, name: &'static str) -> ScatterTarget<'_> {
        self.target(name)
    }
}

/// A scatter on the host.
#[derive(Clone, Copy)]
pub struct HostScatter {
    extents: Extents,
    batch: *const Batch<'static>,
}

// SAFETY: only `Parameter::at` follows the pointer, and its callers keep threads apart.
unsafe impl Sync for HostScatter {}

// SAFETY: the body gets the extents that `visit` shows, and checks each index against them.
unsafe impl<T: Summand, const N: usize, R: Scattering> Parameter for Scatter<'static, T, N, R> {
    type Source<'a> = ScatterTarget<'a>;
    type Host = HostScatter;
    type At<'a> = Scatter<'a, T, N, R>;

    const SCATTERS: usize = 1;

    fn visit(target: ScatterTarget<'_>, visit: Visit<'_>) -> Result<()> {
        visit(Slot::Array(target.fit(N)))
    }

    fn targets<'a>(target: Self::Source<'a>, each: &mut dyn FnMut(ScatterTarget<'a>)) {
        each(target);
    }

    fn on_host(
        target: ScatterTarget<'_>,
        _: &RunQueue,
        region: &Region<'_>,
    ) -> Result<HostScatter> {
        Ok(HostScatter { extents: target.fit(N).extents(region)?, batch: std::ptr::null() })
    }

    #[inline(always)]
    fn bind(host: &mut HostScatter, batches: &[Batch<'_>]) {
        host.batch = std::ptr::from_ref(&batches[0]).cast();
    }

    #[inline(always)]
    unsafe fn at<'a>(host: &'a HostScatter, _: Cursor<'a>) -> Self::At<'a> {
        let extents = *host.extents.first_chunk().expect("a scatter has at most 4 dimensions");
        // SAFETY: the batch is alive, and is this thread's.
        Scatter::from_batch(unsafe { &*host.batch.cast() }, extents)
    }
}

// SAFETY: it is its own one field. So the macro takes it as any type with a lifetime, under any name.
unsafe impl<T: Summand, const N: usize, R: Scattering> Bundle for Scatter<'static, T, N, R> {
    type Fields = Self;
    type At<'a> = Scatter<'a, T, N, R>;

    #[inline(always)]
    fn assemble<'a>(scatter: <Self as Parameter>::At<'a>) -> Scatter<'a, T, N, R> {
        scatter
    }
}
