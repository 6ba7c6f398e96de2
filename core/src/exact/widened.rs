//! Finds a final `f32` from a plain sum in `f64`, when that sum's error cannot change the rounding.

use pulp::{Simd, WithSimd};

use super::accumulator::Accumulator;
use super::estimate::Estimate;
use super::levels::STEPS;
use super::terms::{TermSource, Vectors, sum_of_lanes};
use crate::simd::{dispatch, in_standard_mode};

const SLOTS: usize = 4;
/// Each term of a block meets fewer than 128 roundings, of `2^-53` of the magnitudes at most.
const BLOCK_ERROR: f64 = 64.0 * f64::EPSILON;

#[inline(always)]
pub(super) fn estimate<T: TermSource<Float = f32>>(terms: T) -> Option<Total> {
    Some(dispatch(Widened(terms)))
}

#[derive(Clone, Copy)]
pub(super) struct Total {
    total: f64,
    error: f64,
}

impl Estimate<1> for Total {
    type Float = f32;

    fn join(self, other: Self) -> Option<Self> {
        in_standard_mode((self, other), |(a, b)| {
            let total = a.total + b.total;
            Some(Self { total, error: a.error + b.error + f64::EPSILON * total.abs() })
        })
    }

    #[inline(always)]
    fn values(self) -> Option<[f32; 1]> {
        in_standard_mode(self, |Self { total, error }| {
            let (low, high) = ((total - error) as f32, (total + error) as f32);
            (low == high && low != 0.0).then_some([low])
        })
    }

    fn add_end(&self, _: usize, is_upper: bool, sum: &mut Accumulator) -> Option<()> {
        sum.add(self.total);
        sum.add(if is_upper { self.error } else { -self.error });
        self.error.is_finite().then_some(())
    }
}

struct Widened<T>(T);

impl<T: TermSource<Float = f32>> WithSimd for Widened<T> {
    type Output = Total;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (mut total, mut error) = (0.0, 0.0);
        for block in self.0.blocks::<S>(STEPS * SLOTS * S::F64_LANES) {
            let [mut sums, mut squares] = [[simd.splat_f64s(0.0); SLOTS]; 2];
            block.deal(
                simd,
                SLOTS,
                #[inline(always)]
                |slot, term| {
                    sums[slot] = simd.add_f64s(sums[slot], term);
                    squares[slot] = simd.mul_add_e_f64s(term, term, squares[slot]);
                },
            );
            total += sum_of_lanes(simd, sums);
            // By Cauchy and Schwarz, this is no less than the sum of the magnitudes.
            let magnitudes = (block.len() as f64 * sum_of_lanes(simd, squares)).sqrt();
            error += BLOCK_ERROR * magnitudes + f64::EPSILON * total.abs();
        }
        Total { total, error }
    }
}
