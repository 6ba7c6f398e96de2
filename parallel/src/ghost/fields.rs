//! The fields of one exchange: a reference to one, or a tuple or an array of such.

use isofold_core::internal::ItemList;
use isofold_core::{Packable, Result};

/// The fields that [`GhostExchange::start`](crate::GhostExchange::start) reads: a reference to a
/// slice, a `Vec` or a `NumArray`, or a tuple of up to 8, an array or a `Vec` of such fields.
pub trait GhostFields: Fields {}

/// The fields that [`GhostExchange::finish`](crate::GhostExchange::finish) writes:
/// [`GhostFields`] with mutable references.
pub trait GhostFieldsMut: GhostFields + FieldsMut {}

impl<F: Fields> GhostFields for F {}
impl<F: FieldsMut> GhostFieldsMut for F {}

use sealed::{Field, Fields, FieldsMut};

#[expect(unreachable_pub, reason = "supertraits that seal the public ones")]
mod sealed {
    use super::{ItemList, Result};

    pub type Pack<'a> = &'a dyn Fn(&ItemList, &mut [u8]) -> Result<()>;
    pub type Unpack<'a> = &'a mut dyn FnMut(&ItemList, &[u8]) -> Result<()>;

    /// A field with its type erased. A slice cannot be a `dyn Packable`.
    pub struct Field<C> {
        pub items: usize,
        pub item_bytes: usize,
        pub copy: C,
    }

    pub trait Fields {
        fn each(&self, visit: &mut dyn FnMut(Field<Pack<'_>>) -> Result<()>) -> Result<()>;
    }

    pub trait FieldsMut: Fields {
        fn each_mut(
            &mut self,
            visit: &mut dyn FnMut(Field<Unpack<'_>>) -> Result<()>,
        ) -> Result<()>;
    }
}

type Reader<'a> = &'a mut dyn FnMut(Field<sealed::Pack<'_>>) -> Result<()>;
type Writer<'a> = &'a mut dyn FnMut(Field<sealed::Unpack<'_>>) -> Result<()>;

impl<P: Packable + ?Sized> Fields for &P {
    fn each(&self, visit: Reader<'_>) -> Result<()> {
        visit(Field {
            items: self.items(),
            item_bytes: self.item_bytes(),
            copy: &|list, out| self.pack(list, out),
        })
    }
}

impl<P: Packable + ?Sized> Fields for &mut P {
    fn each(&self, visit: Reader<'_>) -> Result<()> {
        (&**self).each(visit)
    }
}

impl<P: Packable + ?Sized> FieldsMut for &mut P {
    fn each_mut(&mut self, visit: Writer<'_>) -> Result<()> {
        visit(Field {
            items: self.items(),
            item_bytes: self.item_bytes(),
            copy: &mut |list, bytes| self.unpack(list, bytes),
        })
    }
}

macro_rules! lists_of_fields {
    ($($list:ty $(, const $len:ident)?;)*) => {$(
        impl<F: Fields $(, const $len: usize)?> Fields for $list {
            fn each(&self, visit: Reader<'_>) -> Result<()> {
                self.iter().try_for_each(|fields| fields.each(visit))
            }
        }

        impl<F: FieldsMut $(, const $len: usize)?> FieldsMut for $list {
            fn each_mut(&mut self, visit: Writer<'_>) -> Result<()> {
                self.iter_mut().try_for_each(|fields| fields.each_mut(visit))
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
            fn each(&self, visit: Reader<'_>) -> Result<()> {
                $(self.$index.each(visit)?;)*
                Ok(())
            }
        }

        impl<$($member: FieldsMut),*> FieldsMut for ($($member,)*) {
            fn each_mut(&mut self, visit: Writer<'_>) -> Result<()> {
                $(self.$index.each_mut(visit)?;)*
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
