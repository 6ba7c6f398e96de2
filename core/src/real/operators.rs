//! What the types share: layout, conversions, and operators per component.

/// Implements `+= -= *= /=` from the binary operators.
macro_rules! assignments {
    ($type:ty, $other:ty) => {
        $crate::real::operators::assignments!($type, $other:
            AddAssign add_assign +, SubAssign sub_assign -,
            MulAssign mul_assign *, DivAssign div_assign /);
    };
    ($type:ty, $other:ty: $($trait:ident $method:ident $sign:tt),*) => {$(
        impl std::ops::$trait<$other> for $type {
            #[inline(always)]
            fn $method(&mut self, other: $other) {
                *self = *self $sign other;
            }
        }
    )*};
}

macro_rules! by_component {
    ($type:ident: [$part:ty; $len:literal] as $array:ty { $($field:ident),* }) => {
        // SAFETY: the type is `repr(C)` and holds nothing but `f64`s.
        unsafe impl bytemuck::Zeroable for $type {}
        // SAFETY: as above, so it has no padding and any bits are a value.
        unsafe impl bytemuck::Pod for $type {}

        impl From<$array> for $type {
            #[inline(always)]
            fn from(array: $array) -> Self {
                bytemuck::cast(array)
            }
        }

        impl From<$type> for $array {
            #[inline(always)]
            fn from(value: $type) -> Self {
                bytemuck::cast(value)
            }
        }

        impl std::ops::Index<usize> for $type {
            type Output = $part;

            #[inline(always)]
            fn index(&self, index: usize) -> &$part {
                &bytemuck::cast_ref::<_, [$part; $len]>(self)[index]
            }
        }

        impl std::ops::IndexMut<usize> for $type {
            #[inline(always)]
            fn index_mut(&mut self, index: usize) -> &mut $part {
                &mut bytemuck::cast_mut::<_, [$part; $len]>(self)[index]
            }
        }

        impl std::ops::Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }

        by_component!(@both $type { $($field)* } Add add +);
        by_component!(@both $type { $($field)* } Sub sub -);
        by_component!(@both $type { $($field)* } Mul mul *);
        by_component!(@both $type { $($field)* } Div div /);
        $crate::real::operators::assignments!($type, $type);
        $crate::real::operators::assignments!($type, f64);
    };
    (@both $type:ident { $($field:ident)* } $trait:ident $method:ident $sign:tt) => {
        impl std::ops::$trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { $($field: self.$field $sign other.$field),* }
            }
        }

        impl std::ops::$trait<f64> for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, scalar: f64) -> Self {
                Self { $($field: self.$field $sign scalar),* }
            }
        }

        impl std::ops::$trait<$type> for f64 {
            type Output = $type;

            #[inline(always)]
            fn $method(self, other: $type) -> $type {
                $type { $($field: self $sign other.$field),* }
            }
        }
    };
}

pub(super) use {assignments, by_component};
