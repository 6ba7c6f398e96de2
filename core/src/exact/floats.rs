//! The entry points of the SIMD loops. They are not generic, so each is compiled once, here.

use super::accumulator::Accumulator;
use super::columns::SumColumns;
use super::shortcut::Estimate;
use super::terms::{Products, Terms};
use super::{ExactSum, slices};
use crate::Dot;
use crate::float::Float;
use crate::simd::dispatch;

/// The floats that accumulators take in bulk.
pub trait Summable: Float {
    fn add_slice(sum: &mut Accumulator, terms: &[Self]);

    fn estimate(estimate: &mut Estimate, terms: &[Self]) -> Option<()>;

    fn sum_columns<'a>(rows: usize, row: &'a dyn Fn(usize) -> &'a [Self], results: &'a mut [Self]);

    fn value(sum: &Accumulator) -> Self;
}

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Summable for $type {
            fn add_slice(sum: &mut Accumulator, terms: &[Self]) {
                slices::add(sum, terms);
            }

            fn estimate(estimate: &mut Estimate, terms: &[Self]) -> Option<()> {
                estimate.add(terms)
            }

            fn sum_columns<'a>(
                rows: usize,
                row: &'a dyn Fn(usize) -> &'a [Self],
                results: &'a mut [Self],
            ) {
                dispatch(SumColumns { rows, row, results });
            }

            fn value(sum: &Accumulator) -> Self {
                sum.value()
            }
        }

        impl Dot for $type {
            fn fold_products(partial: &mut ExactSum<Self>, a: &[Self], b: &[Self]) {
                slices::add(&mut partial.0[0], Products::new(a, b));
            }

            fn sum_of_products(a: &[Self], b: &[Self]) -> Self {
                by_shortcut(Products::new(a, b)).unwrap_or_else(|| {
                    let mut partial = ExactSum::new();
                    Self::fold_products(&mut partial, a, b);
                    partial.value()
                })
            }
        }
    )*};
}

floats!(f32 f64);

#[inline(always)]
fn by_shortcut<T: Terms>(terms: T) -> Option<T::Float> {
    let mut estimate = Estimate::ZERO;
    estimate.add(terms)?;
    estimate.value()
}
