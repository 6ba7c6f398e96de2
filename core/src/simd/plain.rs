//! Sums with no care for rounding.

use std::hint::black_box;

use pulp::{Simd, WithSimd};

use super::vector::{Lane, aligned};
use super::{dispatch_in_any_mode, load};
use crate::tuning::STREAMED_BYTES;

/// Enough independent sums to hide the latency of two adders.
const SUMS: usize = 8;

pub(crate) fn sum<F: Lane>(terms: &[F]) -> F {
    dispatch_in_any_mode(PlainSum(terms))
}

struct PlainSum<'a, F>(&'a [F]);

impl<F: Lane> WithSimd for PlainSum<'_, F> {
    type Output = F;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> F {
        let (head, vectors, tail) = aligned::<F, S>(self.0);
        let streamed = S::F64_LANES == 8 && size_of_val(vectors) > STREAMED_BYTES;
        let (steps, rest) = if streamed { (&[][..], vectors) } else { vectors.as_chunks::<SUMS>() };
        let mut sums = [F::splat(simd, F::zeroed()); SUMS];
        (sums[1], sums[2]) = (load::partly(simd, head), load::partly(simd, tail));
        for vector in rest {
            // The black box keeps the loop from being unrolled.
            sums[0] = F::plus(simd, sums[0], *if streamed { black_box(vector) } else { vector });
        }
        for step in steps {
            for slot in 0..SUMS {
                sums[slot] = F::plus(simd, sums[slot], step[slot]);
            }
        }
        for width in [4, 2, 1] {
            for slot in 0..width {
                sums[slot] = F::plus(simd, sums[slot], sums[slot + width]);
            }
        }
        F::total(simd, sums[0])
    }
}
