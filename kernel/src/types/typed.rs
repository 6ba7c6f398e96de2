//! The traits by which a Rust type describes itself, and their impls for Rust's own types.

use isofold_core::Located;

use super::{Origin, PointerKind, ScalarType, Space, Type};

/// A type that a kernel can name.
///
/// # Safety
/// `ty` describes this very type: device code reads and writes arrays by it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the type `{Self}`",
    note = "kernels take numbers, `bool`, the core types, arrays, tuples and references, \
            and structs with `#[derive(KernelStruct)]`"
)]
pub unsafe trait Typed {
    /// Its description.
    fn ty() -> Type;
}

/// A type of the subset that borrows nothing.
///
/// # Safety
/// The type is `Base`, or nested arrays of it: a kernel reads an array of `Base` as this type.
/// `scalars` visits just those that [`Typed::ty`] describes.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use `{Self}` as a value",
    note = "values are numbers, `bool`, the core types, arrays and tuples, \
            and structs with `#[derive(Clone, Copy, KernelStruct)]`"
)]
pub unsafe trait Value: Typed + Copy + Send + Sync + 'static {
    /// The innermost item of nested arrays, or else the type itself.
    type Base: Value;

    /// Whether it is `bool` or a number.
    const IS_SCALAR: bool = false;

    /// How deeply tuples nest at its top.
    const TUPLE_DEPTH: usize = 0;

    /// Visits the bits of each scalar in it, in the order of declaration.
    fn scalars(&self, visit: &mut dyn FnMut(u64));
}

macro_rules! scalars {
    ($($ty:ty: $scalar:expr, $bits:expr;)*) => {$(
        // SAFETY: the table pairs each type with its own description.
        unsafe impl Typed for $ty {
            fn ty() -> Type {
                Type::Scalar($scalar)
            }
        }

        // SAFETY: it is its own base and its one scalar.
        unsafe impl Value for $ty {
            type Base = Self;

            const IS_SCALAR: bool = true;

            fn scalars(&self, visit: &mut dyn FnMut(u64)) {
                visit($bits(*self) as u64);
            }
        }
    )*};
    ($sign:ident: $($ty:ty)*) => {
        scalars!($($ty: ScalarType::$sign(<$ty>::BITS), std::convert::identity;)*);
    };
}

scalars!(Signed: i8 i16 i32 i64 isize);
scalars!(Unsigned: u8 u16 u32 u64 usize);
scalars! {
    bool: ScalarType::Bool, u8::from;
    f32: ScalarType::Float(32), f32::to_bits;
    f64: ScalarType::Float(64), f64::to_bits;
}

const fn deepest(depths: &[usize]) -> usize {
    let [first, rest @ ..] = depths else { return 0 };
    let others = deepest(rest);
    if *first > others { *first } else { others }
}

macro_rules! tuples {
    ([$($done:tt)*] $T:ident $n:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $T $n] $($rest)*);
    };
    ([$($T:ident $n:tt)*]) => {
        // SAFETY: the members are described in order.
        unsafe impl<$($T: Typed),*> Typed for ($($T,)*) {
            fn ty() -> Type {
                Type::tuple(vec![$($T::ty()),*])
            }
        }

        // SAFETY: it is its own base, and the members are visited in order.
        unsafe impl<$($T: Value),*> Value for ($($T,)*) {
            type Base = Self;

            const TUPLE_DEPTH: usize = 1 + deepest(&[$($T::TUPLE_DEPTH),*]);

            fn scalars(&self, _visit: &mut dyn FnMut(u64)) {
                $(self.$n.scalars(_visit);)*
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

// SAFETY: it is `N` items of `T`.
unsafe impl<T: Typed, const N: usize> Typed for [T; N] {
    fn ty() -> Type {
        Type::Array(Box::new(T::ty()), N)
    }
}

// SAFETY: an array of nested arrays of the base is one too, and each item is visited.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    type Base = T::Base;

    fn scalars(&self, visit: &mut dyn FnMut(u64)) {
        self.iter().for_each(|item| item.scalars(visit));
    }
}

// SAFETY: these are its two fields.
unsafe impl<T: Typed> Typed for Located<T> {
    fn ty() -> Type {
        let fields = vec![("value", T::ty()), ("id", u64::ty())];
        Type::named("Located", Origin::Core, fields)
    }
}

// SAFETY: it is its own base, and both fields are visited in order.
unsafe impl<T: Value> Value for Located<T> {
    type Base = Self;

    fn scalars(&self, visit: &mut dyn FnMut(u64)) {
        self.value.scalars(visit);
        visit(self.id);
    }
}

macro_rules! pointers {
    ($($ty:ty: $kind:ident, $mutable:literal;)*) => {$(
        // SAFETY: the table pairs each reference with its kind and mutability.
        unsafe impl<T: Typed> Typed for $ty {
            fn ty() -> Type {
                Type::pointer(PointerKind::$kind, T::ty(), Space::Private, $mutable)
            }
        }
    )*};
}

pointers! {
    &T: Reference, false;
    &mut T: Reference, true;
    &[T]: Slice, false;
    &mut [T]: Slice, true;
}
