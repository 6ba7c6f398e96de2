//! Exact sums of a few terms each, side by side: one element of an array, over the ranks.

use pulp::{Simd, WithSimd};

use super::accumulator::Accumulator;
use super::two_sum;
use crate::float::BinaryFloat;
use crate::tuning::COLUMNS;

/// Sets `results[i]` to the sum of `row(r)[i]` for each `r` below `rows`.
pub(super) struct SumColumns<'a, F> {
    pub(super) rows: usize,
    pub(super) row: &'a dyn Fn(usize) -> &'a [F],
    pub(super) results: &'a mut [F],
}

impl<F: BinaryFloat> WithSimd for SumColumns<'_, F> {
    type Output = ();

    /// Keeps each sum as two floats. That nearly always holds it, and their sum is then the result.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let (Self { rows, row, results }, zero) = (self, F::zeroed());
        if rows == 0 {
            return results.fill(zero);
        }
        for (start, sums) in (0..).step_by(COLUMNS).zip(results.chunks_mut(COLUMNS)) {
            let len = sums.len();
            let (errors, lost) = (&mut [zero; COLUMNS][..len], &mut [zero; COLUMNS][..len]);
            sums.copy_from_slice(&row(0)[start..][..len]);
            for rank in 1..rows {
                let terms = &row(rank)[start..][..len];
                for column in 0..len {
                    let (error, loss);
                    (sums[column], error) = two_sum(sums[column], terms[column]);
                    (errors[column], loss) = two_sum(errors[column], error);
                    lost[column] = F::with_bits(lost[column].bits() | loss.magnitude_bits());
                }
            }
            let mut all_held = true;
            let is_held =
                |sum: F, lost: F| (lost == zero) & (sum.magnitude_bits() < F::INFINITY_BITS);
            for column in 0..len {
                // Adding an error of zero would lose the sign of a zero sum.
                let (sum, error) = (sums[column], errors[column]);
                sums[column] = if error == zero { sum } else { sum + error };
                all_held &= is_held(sums[column], lost[column]);
            }
            for column in 0..if all_held { 0 } else { len } {
                if !is_held(sums[column], lost[column]) {
                    let mut sum = Accumulator::ZERO;
                    (0..rows).for_each(|rank| sum.add(row(rank)[start + column]));
                    sums[column] = sum.value();
                }
            }
        }
    }
}
