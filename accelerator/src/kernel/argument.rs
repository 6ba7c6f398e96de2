//! What a launch may pass for each kind of parameter.

#![allow(missing_docs, reason = "plumbing")]

use bytemuck::Pod;

use super::grid::{Grid, InPlace};
use super::layout::Array;
use super::parameter::{Parameter, Plain};
use super::types::Value;
use crate::{ArrayView, ArrayViewMut, Constant, NumArray};

/// What the launch passes for the parameter `P`.
#[diagnostic::on_unimplemented(
    message = "a launch cannot pass `{Self}` here",
    note = "a struct that borrows arrays is passed as its twin, which has `Args` after its name"
)]
pub trait Argument<P: Parameter> {
    /// Tells apart the arguments that need different device programs.
    type Key: 'static;

    fn source(&self, name: &'static str) -> P::Source<'_>;
}

/// An array, a view or a constant whose innermost items are `Base`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input of `{Base}`",
    note = "pass `&array`, a view or `&constant`, with elements of that type"
)]
pub trait Input<Base> {
    /// A constant's content, or `()`.
    type Key: 'static;

    fn array(&self, name: &'static str) -> Array<'_>;
}

/// An input that nothing else can reach while it lives.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output of `{Base}`",
    note = "pass `&mut array` or a mutable view, with elements of that type"
)]
pub trait Output<Base> {
    fn array(&self, name: &'static str) -> Array<'_>;
}

macro_rules! arrays {
    ($Trait:ident $(($Key:ty))?: $ty:ty, $this:ident => $view:expr) => {
        impl<T: Pod + Value> $Trait<T::Base> for $ty {
            $(type Key = $Key;)?

            fn array(&$this, name: &'static str) -> Array<'_> {
                let (span, shape) = ($view.span(), $this.shape());
                Array { name, span, shape, element_bytes: size_of::<T>(), constant: None }
            }
        }
    };
}

arrays!(Input(()): NumArray<T>, self => self.view());
arrays!(Input(()): ArrayView<'_, T>, self => self);
arrays!(Input(()): ArrayViewMut<'_, T>, self => self);
arrays!(Output: NumArray<T>, self => self.view());
arrays!(Output: ArrayViewMut<'_, T>, self => self);

impl<T: Pod + Value> Input<T::Base> for Constant<T> {
    type Key = T;

    fn array(&self, name: &'static str) -> Array<'_> {
        let constant = Some(self.version());
        Array { name, span: self.span(), shape: &[1], element_bytes: size_of::<T>(), constant }
    }
}

#[diagnostic::do_not_recommend]
impl<Base, A: Input<Base>> Input<Base> for &A {
    type Key = A::Key;

    fn array(&self, name: &'static str) -> Array<'_> {
        A::array(self, name)
    }
}

#[diagnostic::do_not_recommend]
impl<Base, A: Input<Base>> Input<Base> for &mut A {
    type Key = A::Key;

    fn array(&self, name: &'static str) -> Array<'_> {
        A::array(self, name)
    }
}

#[diagnostic::do_not_recommend]
impl<Base, A: Output<Base>> Output<Base> for &mut A {
    fn array(&self, name: &'static str) -> Array<'_> {
        A::array(self, name)
    }
}

macro_rules! array_arguments {
    ($($Trait:ident, $Key:ty: $marker:ty $(, $N:ident)?;)*) => {$(
        impl<T: Value, A: $Trait<T::Base> $(, const $N: usize)?> Argument<$marker> for A {
            type Key = $Key;

            fn source(&self, name: &'static str) -> Array<'_> {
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

impl<T: Value> Argument<Plain<T>> for T {
    type Key = ();

    fn source(&self, name: &'static str) -> Named<&T> {
        Named(name, self)
    }
}

/// An argument, and the name of its parameter.
#[derive(Clone, Copy)]
pub struct Named<A>(pub &'static str, pub A);

impl Argument<()> for () {
    type Key = ();

    fn source(&self, _: &'static str) {}
}

impl<P: Parameter, Ps: Parameter, A, As> Argument<(P, Ps)> for (Named<A>, As)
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
