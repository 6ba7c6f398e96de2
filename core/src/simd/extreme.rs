//! IEEE 754-2019 `minimum` and `maximum` of a slice.

use bytemuck::pod_read_unaligned;
use pulp::{Simd, WithSimd};

use super::vector::{Lane, aligned, lanes};
use super::vendor::is_intel;
use super::{dispatch, prefetch};
use crate::tuning::{PREFETCHED_VECTORS, UNCACHED_BYTES};

/// Pairs of vectors in flight.
const PAIRS: usize = 4;

pub(crate) fn extreme<F: Lane, const MAX: bool>(terms: &[F]) -> F {
    dispatch(Extreme::<F, MAX>(terms))
}

struct Extreme<'a, F, const MAX: bool>(&'a [F]);

impl<F: Lane, const MAX: bool> WithSimd for Extreme<'_, F, MAX> {
    type Output = F;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> F {
        let (terms, bytes) = (self.0, size_of::<F::Vector<S>>());
        let identity = F::with_bits(F::INFINITY_BITS | if MAX { F::SIGN_BIT } else { 0 });
        let none = F::splat(simd, identity);
        let (mut best, mut signs) = ([none; PAIRS], none);
        let mut ordered = F::ordered(simd, none, none);
        macro_rules! take {
            ($slot:expr, $a:expr, $b:expr) => {{
                let (a, b) = ($a, $b);
                best[$slot] = F::pick::<S, MAX>(simd, best[$slot], F::pick::<S, MAX>(simd, a, b));
                signs = F::signs::<S, MAX>(simd, signs, F::signs::<S, MAX>(simd, a, b));
                ordered = F::both(simd, ordered, F::ordered(simd, a, b));
            }};
        }

        // Taking a term twice does no harm, so the ends overlap the aligned vectors.
        let all: &[u8] = bytemuck::cast_slice(terms);
        if let Some(last) = all.len().checked_sub(bytes) {
            take!(1, pod_read_unaligned(&all[..bytes]), pod_read_unaligned(&all[last..]));
        } else {
            for &term in terms {
                take!(1, F::splat(simd, term), none);
            }
        }
        let (steps, rest) = aligned::<F, S>(terms).1.as_chunks::<{ 2 * PAIRS }>();
        for &vector in rest {
            take!(0, vector, vector);
        }
        let prefetches = size_of_val(terms) >= UNCACHED_BYTES && is_intel();
        for step in steps {
            if prefetches {
                prefetch(step.as_ptr().wrapping_add(PREFETCHED_VECTORS), step.len());
            }
            for slot in 0..PAIRS {
                take!(slot, step[2 * slot], step[2 * slot + 1]);
            }
        }
        if !F::all(simd, ordered) {
            return F::CANONICAL_NAN;
        }

        for (into, from) in [(0, 1), (2, 3), (0, 2)] {
            best[into] = F::pick::<S, MAX>(simd, best[into], best[from]);
        }
        let best = F::pick_lane::<S, MAX>(simd, best[0]);
        if best.magnitude_bits() != 0 {
            return best;
        }
        let signs = lanes::<F, S>(&signs).iter().map(|lane| lane.bits() & F::SIGN_BIT);
        F::with_bits(if MAX { signs.min() } else { signs.max() }.unwrap_or(0))
    }
}
