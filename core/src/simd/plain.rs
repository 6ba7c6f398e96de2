//! Sums with no care for rounding.

use pulp::{Simd, WithSimd};

use super::dispatch_in_any_mode;
use super::vector::{Lane, aligned};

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
        let (steps, rest) = vectors.as_chunks::<SUMS>();
        let mut sums = [F::splat(simd, F::zeroed()); SUMS];
        (sums[1], sums[2]) = (F::load_partly(simd, head), F::load_partly(simd, tail));
        for &vector in rest {
            sums[0] = F::plus(simd, sums[0], vector);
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
