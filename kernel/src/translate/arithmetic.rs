//! The core types' arithmetic as helpers, from the definitions that give the host its methods.

use isofold_core::{HpReal, Real2, Real2x2, Real3, Real3x3};

use crate::description::Callee;
use crate::kernel;

macro_rules! helpers {
    (
        $(#[$about:meta])* const fn $function:ident $inputs:tt -> $output:ty $code:block
        $(impl $type:ident as $module:ident {$(
            $(#[$attribute:meta])*
            $visibility:vis fn $name:ident($this:ident $(, $other:ident: $other_type:ty)?)
                -> $result:ty $body:block
        )*})*
    ) => {
        #[kernel(helper)]
        pub(super) fn $function $inputs -> $output $code

        $(mod $module {
            use super::*;
            $(
                #[kernel(helper)]
                pub(super) fn $name($this: $type $(, $other: $other_type)?) -> $result $body
            )*
        })*

        /// The helper that is this method of the core type named `owner`.
        pub(super) fn method(owner: &str, name: &str) -> Option<Callee> {
            match (owner, name) {
                $($((stringify!($type), stringify!($name)) => Some(Callee::of::<$module::$name>()),)*)*
                _ => None,
            }
        }
    };
}

isofold_core::__real_arithmetic!(helpers);
