//! The operators that choose one whole term.

use std::cmp::Ordering;

use super::sealed::Sealed;
use super::{Ids, Merging, Operator, Part, Reduction, Words};
use crate::Element;
use crate::component::Component;
use crate::element::{components, from_components};
use crate::simd::vectorize;
use crate::tuning::{CACHED_BYTES, SEARCHED_TERMS};

/// The least vector or tensor in lexicographic order, which is Arcane's minimum.
///
/// Components compare as for [`Min`](crate::Min). No terms give `+inf` in each.
///
/// ```
/// # use isofold_core::{LexMin, Real2, reduce};
/// let points = [Real2::new(1.0, 9.0), Real2::new(2.0, 0.0), Real2::new(1.0, 5.0)];
/// assert_eq!(reduce(LexMin, &points), Real2::new(1.0, 5.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LexMin;

/// The greatest vector or tensor in lexicographic order, which is Arcane's maximum.
///
/// Components compare as for [`Max`](crate::Max). No terms give `-inf` in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LexMax;

/// The least term, as [`LexMin`] orders them, and its id.
///
/// The lowest id wins a tie, and the NaN with the lowest id wins over all. No terms give the id
/// `u64::MAX`.
///
/// ```
/// # use isofold_core::{Located, MinLoc, reduce};
/// assert_eq!(reduce(MinLoc, &[5, 2, 2]), Located { value: 2, id: 1 });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MinLoc;

/// The greatest term, as [`LexMax`] orders them, and its id. Ties and NaN are as for [`MinLoc`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaxLoc;

/// A value and its global id: the result of [`MinLoc`] and [`MaxLoc`], and also a term for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    /// Where it is, in a numbering that does not depend on the split.
    pub id: u64,
}

/// `Less` if `a` wins.
#[inline(always)]
fn compare<T: Element, const MAX: bool>(a: &T, b: &T) -> Ordering {
    let key = |component: &T::Component| component.key::<MAX>();
    components(a).iter().map(key).cmp(components(b).iter().map(key))
}

#[inline(always)]
fn canonical<T: Element>(term: &T) -> T {
    from_components(|index| components(term)[index].canonical())
}

#[inline(always)]
fn keep_better<T: Element, const MAX: bool>(best: &mut Located<T>, value: &T, id: u64) {
    let wins = compare::<T, MAX>(value, &best.value).then(id.cmp(&best.id)).is_lt();
    if wins {
        *best = Located { value: *value, id };
    }
    best.value = canonical(&best.value);
}

/// Finds each block's extreme with SIMD, and looks for its id only if it can win.
fn locate<T: Element, const MAX: bool>(best: &mut Located<T>, terms: &[T], ids: Ids<'_>) {
    let len = CACHED_BYTES / size_of::<T>();
    for (number, block) in terms.chunks(len).enumerate() {
        let (block, ids) = (bytemuck::cast_slice(block), ids.skip(number * len));
        let extreme = T::Component::extreme::<MAX>(block);
        let (value, key) = (bytemuck::cast(extreme), extreme.key::<MAX>());
        match (compare::<T, MAX>(&value, &best.value), ids) {
            (Ordering::Greater, _) => continue,
            (Ordering::Equal, Ids::From(first)) if first >= best.id => continue,
            _ => {}
        }
        let id = vectorize(
            #[inline(always)]
            || {
                let mut id = u64::MAX;
                for (start, run) in (0..).step_by(SEARCHED_TERMS).zip(block.chunks(SEARCHED_TERMS))
                {
                    // This loop is vectorized, and nearly always finds nothing.
                    let mut found = false;
                    for term in run {
                        found |= term.canonical().key::<MAX>() == key;
                    }
                    for (index, term) in (start..).zip(if found { run } else { &[] }) {
                        if term.canonical().key::<MAX>() == key {
                            id = id.min(ids.get(index));
                        }
                    }
                    if found && matches!(ids, Ids::From(_)) {
                        break;
                    }
                }
                id
            },
        );
        keep_better::<T, MAX>(best, &value, id);
    }
}

macro_rules! selections {
    ($($lexicographic:ident, $located:ident: $max:literal;)*) => {$(
        impl<T: Element> Sealed<T> for $lexicographic {}

        impl<T: Element> Reduction<T> for $lexicographic {
            type Partial = T;
            type Output = T;

            const MERGING: Merging = Merging::Associative;

            fn identity() -> T {
                from_components(|_| T::Component::worst::<$max>())
            }

            #[inline(always)]
            fn merge(partial: &mut T, later: &T) {
                let wins = compare::<T, $max>(later, partial).is_lt();
                *partial = canonical(if wins { later } else { &*partial });
            }

            fn finish(partial: &T) -> T {
                *partial
            }

            #[inline(always)]
            fn add(partial: &mut T, term: &T, _: u64) {
                if compare::<T, $max>(term, partial).is_lt() {
                    *partial = canonical(term);
                }
            }

            fn parts(visit: &mut dyn FnMut(Part)) {
                visit(Part::of::<T>(Operator::$lexicographic));
            }

            fn from_words(words: &mut dyn Words) -> T {
                from_components(|_| T::Component::from_key_words::<$max>(words))
            }
        }

        selections!(@located $lexicographic, $located, $max, T, false, Merging::Exact, {
            #[inline(always)]
            fn add(partial: &mut Located<T>, term: &T, id: u64) {
                keep_better::<T, $max>(partial, term, id);
            }

            fn fold(partial: &mut Located<T>, terms: &[T], ids: Ids<'_>) {
                if T::COMPONENTS == 1 {
                    return locate::<T, $max>(partial, terms, ids);
                }
                for (index, term) in terms.iter().enumerate() {
                    keep_better::<T, $max>(partial, term, ids.get(index));
                }
            }
        });

        selections!(@located $lexicographic, $located, $max, Located<T>, true, Merging::Associative, {
            #[inline(always)]
            fn add(partial: &mut Located<T>, term: &Located<T>, _: u64) {
                keep_better::<T, $max>(partial, &term.value, term.id);
            }
        });
    )*};
    (@located $lexicographic:ident, $operator:ident, $max:literal, $term:ty, $located:literal,
        $merging:expr, { $($methods:tt)* }) => {
        impl<T: Element> Sealed<$term> for $operator {}

        impl<T: Element> Reduction<$term> for $operator {
            type Partial = Located<T>;
            type Output = Located<T>;

            const MERGING: Merging = $merging;

            fn identity() -> Located<T> {
                Located { value: <$lexicographic as Reduction<T>>::identity(), id: u64::MAX }
            }

            #[inline(always)]
            fn merge(partial: &mut Located<T>, later: &Located<T>) {
                keep_better::<T, $max>(partial, &later.value, later.id);
            }

            fn finish(partial: &Located<T>) -> Located<T> {
                *partial
            }

            $($methods)*

            fn parts(visit: &mut dyn FnMut(Part)) {
                visit(Part { located: $located, ..Part::of::<T>(Operator::$operator) });
            }

            fn from_words(words: &mut dyn Words) -> Located<T> {
                let value = <$lexicographic as Reduction<T>>::from_words(words);
                Located { value, id: words.word() }
            }
        }
    };
}

selections! {
    LexMin, MinLoc: false;
    LexMax, MaxLoc: true;
}
