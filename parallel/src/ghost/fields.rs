//! The fields of one exchange: a reference to one, or a tuple or an array of such.

use isofold_core::internal::ItemList;
use isofold_core::{Migrant, Packable, Result};

use sealed::{ErasedField, Fields, FieldsMut, Migrants, Visit, VisitMigrant, VisitMut};

/// The fields that [`GhostExchange::start`](crate::GhostExchange::start) reads: a reference to a
/// slice, a `Vec` or a `NumArray`, or a tuple of up to 8, an array or a `Vec` of such fields.
pub trait GhostFields: Fields {}

/// The fields that [`GhostExchange::finish`](crate::GhostExchange::finish) writes:
/// [`GhostFields`] with mutable references.
pub trait GhostFieldsMut: GhostFields + FieldsMut {}

/// The fields of a [`World::migrate`](crate::World::migrate): [`GhostFieldsMut`] that are `Vec`s
/// or `NumArray`s.
pub trait MigrantFields: GhostFieldsMut + Migrants {}

impl<F: Fields> GhostFields for F {}
impl<F: FieldsMut> GhostFieldsMut for F {}
impl<F: Migrants> MigrantFields for F {}

#[expect(unreachable_pub, reason = "supertraits that seal the public ones")]
mod sealed {
    use super::{ItemList, Migrant, Result};

    pub type LayoutFn<'a> = &'a dyn Fn(&[usize]) -> (usize, usize);
    pub type PackFn<'a> = &'a dyn Fn(&ItemList, &mut [u8]) -> Result<()>;
    pub type UnpackFn<'a> = &'a mut dyn FnMut(&ItemList, &[u8]) -> Result<()>;

    pub type Visit<'a> = &'a mut dyn FnMut(ErasedField<'_>) -> Result<()>;
    pub type VisitMut<'a> = &'a mut dyn FnMut(UnpackFn<'_>) -> Result<()>;
    pub type VisitMigrant<'a> = &'a mut dyn FnMut(&mut dyn Migrant) -> Result<()>;

    /// A field with its type erased. A slice cannot be a `dyn Packable`.
    pub struct ErasedField<'a> {
        /// `Packable::layout_on`.
        pub layout: LayoutFn<'a>,
        pub pack: PackFn<'a>,
    }

    pub trait Fields {
        fn each(&self, visit: Visit<'_>) -> Result<()>;
    }

    pub trait FieldsMut: Fields {
        fn each_mut(&mut self, visit: VisitMut<'_>) -> Result<()>;
    }

    pub trait Migrants: FieldsMut {
        fn each_migrant(&mut self, visit: VisitMigrant<'_>) -> Result<()>;
    }
}

impl<P: Packable + ?Sized> Fields for &P {
    fn each(&self, visit: Visit<'_>) -> Result<()> {
        visit(ErasedField {
            layout: &|grid| self.layout_on(grid),
            pack: &|list, out| self.pack(list, out),
        })
    }
}

impl<P: Packable + ?Sized> Fields for &mut P {
    fn each(&self, visit: Visit<'_>) -> Result<()> {
        (&**self).each(visit)
    }
}

impl<P: Packable + ?Sized> FieldsMut for &mut P {
    fn each_mut(&mut self, visit: VisitMut<'_>) -> Result<()> {
        visit(&mut |list, bytes| self.unpack(list, bytes))
    }
}

impl<M: Migrant> Migrants for &mut M {
    fn each_migrant(&mut self, visit: VisitMigrant<'_>) -> Result<()> {
        visit(*self)
    }
}

macro_rules! lists_of_fields {
    ($($list:ty $(, const $len:ident)?;)*) => {$(
        impl<F: Fields $(, const $len: usize)?> Fields for $list {
            fn each(&self, visit: Visit<'_>) -> Result<()> {
                self.iter().try_for_each(|fields| fields.each(visit))
            }
        }

        impl<F: FieldsMut $(, const $len: usize)?> FieldsMut for $list {
            fn each_mut(&mut self, visit: VisitMut<'_>) -> Result<()> {
                self.iter_mut().try_for_each(|fields| fields.each_mut(visit))
            }
        }

        impl<F: Migrants $(, const $len: usize)?> Migrants for $list {
            fn each_migrant(&mut self, visit: VisitMigrant<'_>) -> Result<()> {
                self.iter_mut().try_for_each(|fields| fields.each_migrant(visit))
            }
        }
    )*};
}

lists_of_fields! {
    [F; N], const N;
    Vec<F>;
}

macro_rules! tuples_of_fields {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: Fields),*> Fields for ($($member,)*) {
            fn each(&self, visit: Visit<'_>) -> Result<()> {
                $(self.$index.each(visit)?;)*
                Ok(())
            }
        }

        impl<$($member: FieldsMut),*> FieldsMut for ($($member,)*) {
            fn each_mut(&mut self, visit: VisitMut<'_>) -> Result<()> {
                $(self.$index.each_mut(visit)?;)*
                Ok(())
            }
        }

        impl<$($member: Migrants),*> Migrants for ($($member,)*) {
            fn each_migrant(&mut self, visit: VisitMigrant<'_>) -> Result<()> {
                $(self.$index.each_migrant(visit)?;)*
                Ok(())
            }
        }
    )*};
}

tuples_of_fields! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
