//! Sums with no rounding error. `docs/exact-sum.md` explains the method.
#![expect(clippy::needless_range_loop, reason = "constant indices keep arrays in registers")]

pub(crate) mod accumulator;
mod bins;
mod columns;
pub(crate) mod estimate;
pub(crate) mod floats;
pub(crate) mod levels;
pub(crate) mod patch;
mod plan;
pub(crate) mod rounding;
mod shortcut;
mod slices;
mod streams;
mod term;
mod terms;
mod widened;
mod words;

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};

use accumulator::Accumulator;
use estimate::Share;
use floats::Summable;
pub use term::ExactTerm;
pub use words::PARTIAL_WORDS;

use crate::float::BinaryFloat;
use crate::many::results::{Floats, Paired};
use crate::reduction::{Merging, SumOf, Words, reduce_each_column, require_equal_lengths};
use crate::tuning::{FEW_TERMS, GATHERED_TERMS};
use crate::{Dot, Element, Sum};

/// The rounded sum and its error. An overflow makes the error NaN.
#[inline(always)]
pub fn two_sum<F: BinaryFloat>(a: F, b: F) -> (F, F) {
    let sum = a + b;
    let gained = sum - a;
    (sum, (a - (sum - gained)) + (b - gained))
}

/// A sum that has not been rounded, so no order or grouping of its terms can change it.
///
/// This is what threads, devices and ranks hand each other. [`value`](Self::value) rounds it once,
/// as [`Sum`] describes. It takes 560 bytes for each component, and never allocates.
///
/// ```
/// # use isofold_core::ExactSum;
/// let mut total = ExactSum::<f64>::new();
/// total.add(1e100);
/// total.add_slice(&[0.1; 10]);
/// total.merge(&[-1e100].into_iter().collect());
/// assert_eq!(total.value(), 1.0);
/// ```
#[derive(Clone, Copy)]
pub struct ExactSum<T: ExactTerm = f64>(T::Sums);

impl<T: ExactTerm> ExactSum<T> {
    /// The sum of no terms.
    #[inline]
    pub const fn new() -> Self {
        Self(T::NO_TERMS)
    }

    /// Adds one term. [`add_slice`](Self::add_slice) and `extend` are many times faster for many.
    #[inline]
    pub fn add(&mut self, term: T) {
        let sums = self.0.as_mut();
        for (index, &float) in cast_slice::<T, T::Float>(&[term]).iter().enumerate() {
            sums[index % T::COMPONENTS].add(float);
        }
    }

    /// Adds all of `terms`.
    #[inline]
    pub fn add_slice(&mut self, terms: &[T]) {
        if terms.len() < FEW_TERMS {
            return terms.iter().for_each(|&term| self.add(term));
        }
        T::add_slice(&mut self.0, terms);
    }

    /// Adds all the terms of `other`.
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        for (sum, other) in self.0.as_mut().iter_mut().zip(other.0.as_ref()) {
            sum.merge(other);
        }
    }

    /// The sum so far, rounded once.
    #[inline]
    pub fn value(&self) -> T {
        T::rounded(&self.0)
    }
}

impl<T: ExactTerm + Dot<PartialSum = Self>> ExactSum<T> {
    /// Adds the products `a[i] * b[i]`, each rounded as that is: this rank's part of a
    /// [`dot`](crate::dot) product.
    ///
    /// # Panics
    /// If the lengths differ.
    #[track_caller]
    pub fn add_products(&mut self, a: &[T], b: &[T]) {
        require_equal_lengths(a, b);
        T::fold_products(self, a, b);
    }
}

impl<T: ExactTerm> Default for ExactSum<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ExactTerm> fmt::Debug for ExactSum<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ExactSum").field(&self.value()).finish()
    }
}

impl<T: ExactTerm> Extend<T> for ExactSum<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, terms: I) {
        let (mut terms, mut block) = (terms.into_iter(), [T::zeroed(); GATHERED_TERMS]);
        loop {
            let len = block.iter_mut().zip(&mut terms).map(|(slot, term)| *slot = term).count();
            self.add_slice(&block[..len]);
            if len < GATHERED_TERMS {
                break;
            }
        }
    }
}

impl<'a, T: ExactTerm> Extend<&'a T> for ExactSum<T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, terms: I) {
        self.extend(terms.into_iter().copied());
    }
}

macro_rules! collect {
    ($($term:ty),*) => {$(
        impl<'a, T: ExactTerm> FromIterator<$term> for ExactSum<T> {
            fn from_iter<I: IntoIterator<Item = $term>>(terms: I) -> Self {
                let mut sum = Self::new();
                sum.extend(terms);
                sum
            }
        }

        impl<'a, T: ExactTerm> std::iter::Sum<$term> for ExactSum<T> {
            fn sum<I: Iterator<Item = $term>>(terms: I) -> Self {
                terms.collect()
            }
        }
    )*};
}

collect!(T, &'a T);

/// Merges partial sums, as rayon's `sum` needs.
impl<T: ExactTerm> std::iter::Sum for ExactSum<T> {
    fn sum<I: Iterator<Item = Self>>(partials: I) -> Self {
        let mut sum = Self::new();
        partials.for_each(|partial| sum.merge(&partial));
        sum
    }
}

impl<T: ExactTerm> SumOf<T> for ExactSum<T> {
    const MERGING: Merging = Merging::Exact;

    const PAIRED: Option<Paired<T, Self, T>> = match size_of::<T>() / size_of::<T::Float>() {
        floats if floats == T::COMPONENTS => Some(Paired {
            components: floats,
            floats: |terms| match size_of::<T::Float>() {
                4 => Floats::Single(cast_slice(terms)),
                _ => Floats::Double(cast_slice(terms)),
            },
            round: |pairs| {
                let mut sum = [T::zeroed()];
                for (float, &pair) in cast_slice_mut(&mut sum).iter_mut().zip(pairs) {
                    *float = T::Float::of_pair(pair);
                }
                sum[0]
            },
            sums: |sum| sum.0.as_mut(),
        }),
        _ => None,
    };

    fn accumulators(&self) -> &[Accumulator] {
        self.0.as_ref()
    }

    #[inline(always)]
    fn add_term(&mut self, term: &T) {
        self.add(*term);
    }

    #[inline]
    fn add_terms(&mut self, terms: &[T]) {
        self.add_slice(terms);
    }

    #[inline(always)]
    fn add_partial(&mut self, later: &Self) {
        self.merge(later);
    }

    #[inline]
    fn total(&self) -> T {
        self.value()
    }

    #[inline]
    fn of_slice(terms: &[T]) -> T {
        T::final_value(terms)
    }

    fn estimate(terms: &[T], share: Share<'_>) -> Option<T> {
        T::estimated_in_runs(terms, share)
    }

    fn of_columns(rows: &[&[T]], results: &mut [T]) {
        if size_of::<<T as Element>::Component>() != size_of::<T::Float>() {
            return reduce_each_column::<T, Sum>(rows, results);
        }
        T::Float::sum_columns(rows.len(), &|rank| cast_slice(rows[rank]), cast_slice_mut(results));
    }

    fn from_words(words: &mut dyn Words) -> Self {
        let mut sum = Self::new();
        sum.0.as_mut().fill_with(|| Accumulator::from_words(words.sum()));
        sum
    }
}
