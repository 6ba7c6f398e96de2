//! The entry points of the SIMD loops. They are not generic, so each is compiled once, here.

use super::accumulator::Accumulator;
use super::columns::SumColumns;
use super::estimate::{Share, final_values, of_shared_runs};
use super::term::Accumulated;
use super::terms::Products;
use super::{ExactSum, shortcut, slices, widened};
use crate::Dot;
use crate::float::BinaryFloat;
use crate::many::pair::Pair;
use crate::simd::dispatch;

/// The floats that accumulators hold.
pub trait Summable: BinaryFloat {
    fn sum_columns<'a>(rows: usize, row: &'a dyn Fn(usize) -> &'a [Self], results: &'a mut [Self]);

    fn add_all(sum: &mut Accumulator, terms: &[Self]);

    fn value(sum: &Accumulator) -> Self;

    fn of_pair(pair: Pair) -> Self;
}

macro_rules! floats {
    ($($type:ty: $shortcut:path, $round:ident),*) => {$(
        impl Summable for $type {
            fn sum_columns<'a>(
                rows: usize,
                row: &'a dyn Fn(usize) -> &'a [Self],
                results: &'a mut [Self],
            ) {
                dispatch(SumColumns { rows, row, results });
            }

            fn add_all(sum: &mut Accumulator, terms: &[Self]) {
                <Self as Accumulated>::add_slice(std::array::from_mut(sum), terms);
            }

            fn value(sum: &Accumulator) -> Self {
                sum.value()
            }

            #[inline(always)]
            fn of_pair(pair: Pair) -> Self {
                pair.$round()
            }
        }

        impl Dot for $type {
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            fn fold_products(partial: &mut ExactSum<Self>, a: &[Self], b: &[Self]) {
                slices::add(&mut partial.0, Products::new(a, b));
            }

            fn sum_of_products(a: &[Self], b: &[Self]) -> Self {
                final_values::<_, _, 1>(Products::new(a, b), $shortcut)[0]
            }

            fn estimate_products(a: &[Self], b: &[Self], share: Share<'_>) -> Option<Self> {
                of_shared_runs(share, Products::new(a, b), $shortcut).map(|[sum]| sum)
            }
        }
    )*};
}

floats!(f32: widened::estimate, to_f32, f64: shortcut::estimate, to_f64);
