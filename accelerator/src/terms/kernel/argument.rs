//! What a launch may pass for each kind of parameter.

#![allow(missing_docs, reason = "plumbing")]

use bytemuck::Pod;
use isofold_kernel::__kernel::Value;
use isofold_kernel::{Grid, InPlace};

use super::fit::ArrayArgument;
use super::parameter::{Parameter, Plain};
use crate::{ArrayView, ArrayViewMut, Constant, DeviceStorage, NumArray};

/// What the launch passes for the parameter `P`.
///
/// # Safety
/// Each array of the source is as [`Input`] or [`Output`] requires for its parameter, and equal
/// keys mean the same constants in the same places.
#[diagnostic::on_unimplemented(
    message = "a launch cannot pass `{Self}` here",
    note = "a struct that borrows arrays is passed as its twin, which has `Args` after its name"
)]
pub unsafe trait Argument<P: Parameter> {
    /// Tells apart the arguments that need different device programs.
    type Key: 'static;

    fn source(&self, name: &'static str) -> P::Source<'_>;
}

/// An array, a view or a constant whose innermost items are `Base`.
///
/// # Safety
/// `array` gives memory that holds such items, and that nothing writes while this is borrowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input of `{Base}`",
    note = "pass `&array`, a view or `&constant`, with elements of that type"
)]
pub unsafe trait Input<Base> {
    /// A constant's content, or `()`.
    type Key: 'static;

    fn array(&self, name: &'static str) -> ArrayArgument<'_>;
}

/// An input that nothing else can reach while it lives.
///
/// # Safety
/// As for [`Input`], and nothing else reads that memory either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output of `{Base}`",
    note = "pass `&mut array` or a mutable view, with elements of that type"
)]
pub unsafe trait Output<Base> {
    fn array(&self, name: &'static str) -> ArrayArgument<'_>;
}

macro_rules! arrays {
    ($Trait:ident $(($Key:ty))?: $ty:ty, $this:ident => $view:expr, $shape:expr) => {
        // SAFETY: `T` is made of its base, and only exclusive borrows and views are outputs.
        unsafe impl<T: Pod + Value> $Trait<T::Base> for $ty {
            $(type Key = $Key;)?

            fn array(&$this, name: &'static str) -> ArrayArgument<'_> {
                let (span, shape) = ($view.span(), $shape);
                ArrayArgument { name, span, shape, element_bytes: size_of::<T>(), constant: None }
            }
        }
    };
}

arrays!(Input(()): NumArray<T>, self => self.view(), self.shape());
arrays!(Input(()): ArrayView<'_, T>, self => self, self.shape());
arrays!(Input(()): ArrayViewMut<'_, T>, self => self, self.shape());
arrays!(Input(()): DeviceStorage<T>, self => self.view(), &[1]);
arrays!(Output: DeviceStorage<T>, self => self.view(), &[1]);
arrays!(Output: NumArray<T>, self => self.view(), self.shape());
arrays!(Output: ArrayViewMut<'_, T>, self => self, self.shape());

// SAFETY: `T` is made of its base, and `set` takes an exclusive borrow.
unsafe impl<T: Pod + Value> Input<T::Base> for Constant<T> {
    type Key = T;

    fn array(&self, name: &'static str) -> ArrayArgument<'_> {
        let constant = Some(self.version());
        ArrayArgument {
            name,
            span: self.span(),
            shape: &[1],
            element_bytes: size_of::<T>(),
            constant,
        }
    }
}

// SAFETY: a borrow keeps what it borrows as it is.
#[diagnostic::do_not_recommend]
unsafe impl<Base, A: Input<Base>> Input<Base> for &A {
    type Key = A::Key;

    fn array(&self, name: &'static str) -> ArrayArgument<'_> {
        A::array(self, name)
    }
}

// SAFETY: a borrow keeps what it borrows as it is.
#[diagnostic::do_not_recommend]
unsafe impl<Base, A: Input<Base>> Input<Base> for &mut A {
    type Key = A::Key;

    fn array(&self, name: &'static str) -> ArrayArgument<'_> {
        A::array(self, name)
    }
}

// SAFETY: an exclusive borrow keeps others out.
#[diagnostic::do_not_recommend]
unsafe impl<Base, A: Output<Base>> Output<Base> for &mut A {
    fn array(&self, name: &'static str) -> ArrayArgument<'_> {
        A::array(self, name)
    }
}

macro_rules! array_arguments {
    ($($Trait:ident, $Key:ty: $marker:ty $(, $N:ident)?;)*) => {$(
        // SAFETY: the table asks an `Output` of each parameter that writes.
        unsafe impl<T: Value, A: $Trait<T::Base> $(, const $N: usize)?> Argument<$marker> for A {
            type Key = $Key;

            fn source(&self, name: &'static str) -> ArrayArgument<'_> {
                self.array(name)
            }
        }
    )*};
}

array_arguments! {
    Input, A::Key: &'static T;
    Input, A::Key: &'static [T];
    Input, A::Key: Grid<'static, T, N>, N;
    Output, (): &'static mut T;
    Output, (): &'static mut [T];
    Output, (): InPlace<'static, T, N>, N;
}

// SAFETY: it has no array.
unsafe impl<T: Value> Argument<Plain<T>> for T {
    type Key = ();

    fn source(&self, name: &'static str) -> Named<&T> {
        Named(name, self)
    }
}

/// An argument, and the name of its parameter.
#[derive(Clone, Copy)]
pub struct Named<A>(pub &'static str, pub A);

// SAFETY: it has no array.
unsafe impl Argument<()> for () {
    type Key = ();

    fn source(&self, _: &'static str) {}
}

// SAFETY: each half is an argument for its own parameters.
unsafe impl<P: Parameter, Ps: Parameter, A, As> Argument<(P, Ps)> for (Named<A>, As)
where
    A: Argument<P>,
    As: Argument<Ps>,
{
    type Key = (A::Key, As::Key);

    fn source(&self, _: &'static str) -> (P::Source<'_>, Ps::Source<'_>) {
        let (Named(name, first), rest) = self;
        (first.source(name), rest.source(""))
    }
}
