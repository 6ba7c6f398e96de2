//! What the host's copy of a body calls in place of Rust's operators.

#![allow(missing_docs, reason = "plumbing that mirrors Rust's operators")]

use isofold_core::Summand;

use super::LocalSum;
use super::fault::{Cause, Checked};
pub use super::indexing::{ArrayOrSlice, Extents, Indexed};
use super::number::{Arithmetic, Discrete, Integer, KernelNumber, Lattice, Negation, Primitive};
pub use super::number::{Concrete, KernelOperand};
use super::syntax::Site;

macro_rules! functions {
    ($(fn $name:ident[$($generics:tt)*]($($input:tt)*) -> $result:ty $body:block)*) => {
        $(#[inline(always)] pub fn $name<$($generics)*>($($input)*) -> $result $body)*
    };
}

functions! {
    // These only refuse types that a device could not handle.
    fn operand[T: KernelOperand](x: T) -> T { x }
    fn scalar[T: Primitive](x: T) -> T { x }
    fn convertible[T: Convertible](x: T) -> T { x }
    fn discrete[T: Discrete](x: T) -> T { x }

    fn add[A: Arithmetic<B, C>, B, C](a: A, b: B) -> C { a.kernel_add(b) }
    fn sub[A: Arithmetic<B, C>, B, C](a: A, b: B) -> C { a.kernel_sub(b) }
    fn neg[T: Negation + std::ops::Neg](x: T) -> T { x.kernel_neg() }
    fn mul[A: Arithmetic<B, C>, B, C](a: A, b: B) -> C { a.kernel_mul(b) }
    fn div[A: Arithmetic<B, C>, B, C](a: A, b: B, site: Site) -> Checked<C> {
        a.kernel_div(b, site)
    }
    fn rem[T: KernelNumber](a: T, b: T, site: Site) -> Checked<T> { a.kernel_rem(b, site) }
    fn bitand[T: Discrete](a: T, b: T) -> T { a & b }
    fn bitor[T: Discrete](a: T, b: T) -> T { a | b }
    fn bitxor[T: Discrete](a: T, b: T) -> T { a ^ b }
    fn shl[T: Integer, N: Integer](x: T, count: N) -> T { x.kernel_shl(count.kernel_cast()) }
    fn shr[T: Integer, N: Integer](x: T, count: N) -> T { x.kernel_shr(count.kernel_cast()) }
    fn cast[To: KernelNumber, T: Primitive](x: T) -> To { x.kernel_cast() }

    fn abs[T: Lattice](x: T) -> T { x.kernel_abs() }
    fn min[T: Lattice](a: T, b: T) -> T { a.kernel_min(b) }
    fn max[T: Lattice](a: T, b: T) -> T { a.kernel_max(b) }
    fn clamp[T: KernelNumber](x: T, low: T, high: T) -> T { x.kernel_max(low).kernel_min(high) }
    fn signum[T: KernelNumber](x: T) -> T { x.kernel_signum() }
    fn rem_euclid[T: Integer](a: T, b: T, site: Site) -> Checked<T> { a.kernel_rem_euclid(b, site) }

    // A CPU's OpenCL driver overruns its stack unchecked, and CUDA gives a thread 512 KiB in all.
    fn local[T](array: T) -> T {
        const { assert!(size_of::<T>() <= 128 << 10, "a kernel's `[x; N]` takes 128 KiB at most") };
        array
    }

    fn items[T: Iterable](items: T) -> T { items }
    fn step[](step: usize, site: Site) -> Checked<usize> {
        if step == 0 { Cause::ZeroStep.at(site, 0, 0) } else { Ok(step) }
    }
}

/// Gives the methods of a [`LocalSum`] under names that no other type has.
pub trait LocalSumMethods<T> {
    fn kernel_add_term(&mut self, term: T);

    fn kernel_sum(&self) -> T;
}

impl<T: Summand> LocalSumMethods<T> for LocalSum<T> {
    #[inline(always)]
    fn kernel_add_term(&mut self, term: T) {
        self.add(term);
    }

    #[inline(always)]
    fn kernel_sum(&self) -> T {
        self.value()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "`for` takes a range, an array or a slice"
)]
pub trait Iterable {}

impl<T, const N: usize> Iterable for [T; N] {}
impl<T, const N: usize> Iterable for &[T; N] {}
impl<T, const N: usize> Iterable for &mut [T; N] {}
impl<T> Iterable for &[T] {}
impl<T> Iterable for &mut [T] {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot convert to or from `{Self}`",
    note = "`from` works on numbers, the core types and arrays of them; write a `#[kernel]` helper"
)]
pub trait Convertible {}

#[diagnostic::do_not_recommend]
impl<T: KernelOperand> Convertible for T {}
impl<T: Convertible, const N: usize> Convertible for [T; N] {}
