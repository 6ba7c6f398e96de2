//! The core types in kernels. The host uses their own operators.

use isofold_core::{HpReal, Real2, Real2x2, Real3, Real3x3};

use super::fault::Checked;
use super::indexing::{Indexed, Writable};
use super::number::{Arithmetic, KernelOperand, Negation, inlined, own_operators};
use super::types::{Origin, Type, Typed, Value};

macro_rules! core_type {
    ($ty:ident, $origin:ident: $part:ty { $($field:ident $(($($none:tt)*))?),* }) => {
        // SAFETY: it is `repr(C)`, with these fields in this order.
        unsafe impl Typed for $ty {
            fn ty() -> Type {
                let fields = vec![$((stringify!($field), <$part>::ty())),*];
                Type::named(stringify!($ty), Origin::$origin, fields)
            }
        }

        // SAFETY: it is its own base, and the fields are visited in order.
        unsafe impl Value for $ty {
            type Base = Self;

            fn scalars(&self, visit: &mut dyn FnMut(u64)) {
                $(self.$field $(($($none)*))?.scalars(visit);)*
            }
        }

        impl KernelOperand for $ty {}
        own_operators!($ty);
    };
}

core_type!(Real2, Vector: f64 { x, y });
core_type!(Real3, Vector: f64 { x, y, z });
core_type!(Real2x2, Vector: Real2 { x, y });
core_type!(Real3x3, Vector: Real3 { x, y, z });
core_type!(HpReal, Core: f64 { high(), low() });

macro_rules! by_component {
    ($($ty:ty: $part:ty;)*) => {$(
        own_operators!($ty, f64, $ty);
        own_operators!(f64, $ty, $ty);

        impl Indexed for $ty {
            type Index = usize;
            type Item = $part;

            #[inline(always)]
            fn kernel_index(&self, index: usize, site: &'static str) -> Checked<&$part> {
                self.items().kernel_index(index, site)
            }
        }

        inlined!(impl Writable<$part> for $ty {
            fn items(&self) -> &[$part] { bytemuck::cast_slice(std::slice::from_ref(self)) }
            fn items_mut(&mut self) -> &mut [$part] {
                bytemuck::cast_slice_mut(std::slice::from_mut(self))
            }
        });
    )*};
}

by_component! {
    Real2: f64;
    Real3: f64;
    Real2x2: Real2;
    Real3x3: Real3;
}
