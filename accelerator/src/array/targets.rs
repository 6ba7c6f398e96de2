//! The arrays that take a reduction's results: one for each number, vector or id of a result.

#![allow(missing_docs, reason = "the hidden methods are plumbing")]

use isofold_core::{Element, Located, Result};

use super::{ArrayViewMut, NumArray};
use crate::memory::{HostElements, Span};
use crate::{DeviceStorage, RunQueue};

/// Where results of the type `V` go, on the device. It is sealed.
///
/// | result | target |
/// |---|---|
/// | a number or a core type | `&mut array`, a mutable view, or `&mut storage` |
/// | a [`Located`] | a pair of those, for the value and for its `u64` id |
/// | a tuple | a tuple of targets |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot take results of type `{V}`",
    note = "pass `&mut array`, a mutable view or `&mut storage` with elements of the result's type",
    note = "`MinLoc` and `MaxLoc` take a pair: the values, and their `u64` ids",
    note = "a tuple of operators takes a tuple of targets"
)]
pub trait Targets<V> {
    #[doc(hidden)]
    type OnHost: HostTargets<V>;

    /// Shows each array in the order of the results' parts, with its length. No other crate can
    /// name a `Span`, which seals the trait.
    #[doc(hidden)]
    fn arrays(&self, visit: &mut dyn FnMut(Span<'_>, usize) -> Result<()>) -> Result<()>;

    #[doc(hidden)]
    fn on_host(&self, queue: &RunQueue) -> Result<Self::OnHost>;
}

/// Targets in the host's memory.
pub trait HostTargets<V>: Copy + Sync {
    /// # Safety
    /// The targets are still borrowed and have this index, which nothing else is storing.
    unsafe fn store(self, index: usize, value: V);
}

impl<T: Element> HostTargets<T> for HostElements<T> {
    #[inline(always)]
    unsafe fn store(self, index: usize, value: T) {
        // SAFETY: the array is exclusive, and has this element.
        unsafe { self.at(index).write(value) }
    }
}

macro_rules! arrays {
    ($($type:ty),*) => {$(
        impl<T: Element> Targets<T> for $type {
            type OnHost = HostElements<T>;

            fn arrays(&self, visit: &mut dyn FnMut(Span<'_>, usize) -> Result<()>) -> Result<()> {
                visit(self.view().span(), self.view().len())
            }

            fn on_host(&self, queue: &RunQueue) -> Result<HostElements<T>> {
                HostElements::of(self.view().span(), queue)
            }
        }
    )*};
}

arrays!(&mut NumArray<T>, &mut DeviceStorage<T>, ArrayViewMut<'_, T>, &mut ArrayViewMut<'_, T>);

impl<T, A: HostTargets<T>, B: HostTargets<u64>> HostTargets<Located<T>> for (A, B) {
    #[inline(always)]
    unsafe fn store(self, index: usize, Located { value, id }: Located<T>) {
        // SAFETY: the contract holds for each half.
        unsafe { self.store(index, (value, id)) }
    }
}

impl<T: Element, A: Targets<T>, B: Targets<u64>> Targets<Located<T>> for (A, B) {
    type OnHost = (A::OnHost, B::OnHost);

    fn arrays(&self, visit: &mut dyn FnMut(Span<'_>, usize) -> Result<()>) -> Result<()> {
        Targets::<(T, u64)>::arrays(self, visit)
    }

    fn on_host(&self, queue: &RunQueue) -> Result<Self::OnHost> {
        Targets::<(T, u64)>::on_host(self, queue)
    }
}

macro_rules! tuples {
    ($($($index:tt $target:ident $value:ident),*;)*) => {$(
        impl<$($value, $target: HostTargets<$value>),*> HostTargets<($($value,)*)> for ($($target,)*) {
            #[inline(always)]
            unsafe fn store(self, index: usize, value: ($($value,)*)) {
                // SAFETY: the contract holds for each member.
                unsafe { $(self.$index.store(index, value.$index);)* }
            }
        }

        impl<$($value, $target: Targets<$value>),*> Targets<($($value,)*)> for ($($target,)*) {
            type OnHost = ($($target::OnHost,)*);

            fn arrays(&self, visit: &mut dyn FnMut(Span<'_>, usize) -> Result<()>) -> Result<()> {
                $(self.$index.arrays(visit)?;)*
                Ok(())
            }

            fn on_host(&self, queue: &RunQueue) -> Result<Self::OnHost> {
                Ok(($(self.$index.on_host(queue)?,)*))
            }
        }
    )*};
}

tuples! {
    0 A0 V0, 1 A1 V1;
    0 A0 V0, 1 A1 V1, 2 A2 V2;
    0 A0 V0, 1 A1 V1, 2 A2 V2, 3 A3 V3;
    0 A0 V0, 1 A1 V1, 2 A2 V2, 3 A3 V3, 4 A4 V4;
    0 A0 V0, 1 A1 V1, 2 A2 V2, 3 A3 V3, 4 A4 V4, 5 A5 V5;
    0 A0 V0, 1 A1 V1, 2 A2 V2, 3 A3 V3, 4 A4 V4, 5 A5 V5, 6 A6 V6;
    0 A0 V0, 1 A1 V1, 2 A2 V2, 3 A3 V3, 4 A4 V4, 5 A5 V5, 6 A6 V6, 7 A7 V7;
}
