//! The operators that treat each component alone and need no partial of their own.

use bytemuck::Zeroable;

use super::sealed::Sealed;
use super::{Ids, Merging, Operator, Part, Reduction, Words};
use crate::Element;
use crate::component::Component;
use crate::element::{components, from_components};
use crate::simd::vectorize;

/// The least term, by IEEE 754-2019 `minimum`: NaN wins, and `-0.0` is below `+0.0`.
///
/// No terms give `+inf`, or the integer's maximum. Vectors and tensors are reduced by component.
///
/// ```
/// # use isofold_core::{Min, reduce};
/// assert!(reduce(Min, &[0.0_f64, -0.0]).is_sign_negative());
/// assert!(reduce(Min, &[1.0, f64::NAN]).is_nan());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Min;

/// The greatest term, by IEEE 754-2019 `maximum`: NaN wins, and `+0.0` is above `-0.0`.
///
/// No terms give `-inf`, or the integer's minimum. Vectors and tensors are reduced by component.
///
/// ```
/// # use isofold_core::{Max, reduce};
/// assert_eq!(reduce(Max, &[-3.0, -1.0, -2.0]), -1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Max;

/// A plain floating sum in any order. Its bits depend on the processor and on the split.
///
/// ```
/// # use isofold_core::{FastSum, reduce};
/// assert_eq!(reduce(FastSum, &[0.5, 0.25, 4.0]), 4.75);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastSum;

/// A multiple of every number of components, and of every vector's lanes.
const COLUMNS: usize = 72;

/// Folds each component of vectors or tensors, in a form that the compiler vectorizes.
#[inline(always)]
fn fold_components<T: Element>(
    terms: &[T],
    identity: T::Component,
    combine: impl Fn(T::Component, T::Component) -> T::Component + Copy,
) -> T {
    let (rows, rest) = bytemuck::cast_slice(terms).as_chunks::<COLUMNS>();
    vectorize(
        #[inline(always)]
        || {
            let mut columns = [identity; COLUMNS];
            for row in rows {
                for column in 0..COLUMNS {
                    columns[column] = combine(columns[column], row[column]);
                }
            }
            for (column, &term) in columns.iter_mut().zip(rest) {
                *column = combine(*column, term);
            }
            from_components(|component| {
                columns[component..].iter().step_by(T::COMPONENTS).copied().fold(identity, combine)
            })
        },
    )
}

macro_rules! by_component {
    ($($operator:ident $(<$max:literal>)?: $identity:ident, $combine:ident, $fold:ident, $read:ident;)*) => {$(
        impl<T: Element> Sealed<T> for $operator {}

        impl<T: Element> Reduction<T> for $operator {
            type Partial = T;
            type Output = T;

            const MERGING: Merging = Merging::Associative;

            #[inline(always)]
            fn identity() -> T {
                from_components(|_| T::Component::$identity $(::<$max>)? ())
            }

            #[inline(always)]
            fn merge(partial: &mut T, later: &T) {
                let (a, b) = (components(partial), components(later));
                *partial = from_components(|i| a[i].$combine $(::<$max>)? (b[i]).canonical());
            }

            #[inline(always)]
            fn finish(partial: &T) -> T {
                *partial
            }

            #[inline(always)]
            fn add(partial: &mut T, term: &T, _: u64) {
                Self::merge(partial, term);
            }

            #[inline]
            fn fold(partial: &mut T, terms: &[T], _: Ids<'_>) {
                let folded = if T::COMPONENTS == 1 {
                    bytemuck::cast(T::Component::$fold $(::<$max>)? (bytemuck::cast_slice(terms)))
                } else {
                    let identity = T::Component::$identity $(::<$max>)? ();
                    fold_components(terms, identity, T::Component::$combine $(::<$max>)?)
                };
                Self::merge(partial, &folded);
            }

            fn parts(visit: &mut dyn FnMut(Part)) {
                visit(Part::of::<T>(Operator::$operator));
            }

            fn from_words(words: &mut dyn Words) -> T {
                from_components(|_| T::Component::$read $(::<$max>)? (words))
            }
        }
    )*};
}

by_component! {
    Min<false>: worst, pick, extreme, from_key_words;
    Max<true>: worst, pick, extreme, from_key_words;
    FastSum: zeroed, plus, plain_sum, from_sum_words;
}
