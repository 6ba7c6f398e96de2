//! Exact sums of the segments of one block of terms, as pairs.

use std::mem::MaybeUninit;

use bytemuck::Pod;
use pulp::{Simd, WithSimd};

use super::pair::Pair;
use super::results::Floats;
use crate::exact::levels::Splitter;
use crate::simd::load::{whole, widened};
use crate::simd::{dispatch, prefetch};
use crate::tuning::{PAIRED_TERMS, TERMS_WORTH_VECTORS};

/// The most terms in a block. Their sum takes 9 bits above the largest.
const BLOCK: usize = 512;

/// The most lanes in a vector.
const WIDEST: usize = 8;

/// Sets a pair for each component of each segment, flagged where that has failed. `ends` count terms.
pub(super) fn sum_segments(
    floats: Floats<'_>,
    components: usize,
    ends: &[usize],
    pairs: &mut [Pair],
) {
    match floats {
        Floats::Single(terms) => dispatch(SumSegments { terms, components, ends, pairs }),
        Floats::Double(terms) => dispatch(SumSegments { terms, components, ends, pairs }),
    }
}

struct SumSegments<'a, F> {
    terms: &'a [F],
    components: usize,
    ends: &'a [usize],
    pairs: &'a mut [Pair],
}

impl<F: Pod + Into<f64>> WithSimd for SumSegments<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Self { terms, components, ends, pairs }, mut start) = (self, 0);
        if components == 1
            && (TERMS_WORTH_VECTORS..=BLOCK).contains(&terms.len())
            && by_levels(simd, terms, ends, pairs)
        {
            return;
        }
        for (&end, pairs) in ends.iter().zip(pairs.chunks_exact_mut(components)) {
            for (component, pair) in pairs.iter_mut().enumerate() {
                let own = terms[start * components..end * components]
                    .get(component..)
                    .unwrap_or_default();
                *pair = if end - start > PAIRED_TERMS {
                    Pair::FLAGGED
                } else {
                    one_by_one(own, components)
                };
            }
            start = end;
        }
    }
}

/// Flagged if it has lost anything.
#[inline(always)]
fn one_by_one<F: Copy + Into<f64>>(terms: &[F], stride: usize) -> Pair {
    let (mut sum, mut lost, mut place) = (Pair::EMPTY, 0, 0);
    while place < terms.len() {
        let loss;
        (sum, loss) = sum.try_plus(terms[place].into());
        lost |= loss;
        place += stride;
    }
    if lost << 1 == 0 { sum } else { Pair::FLAGGED }
}

/// The running sums of two levels: each lane's start, and then its value after each of its terms.
/// So the vector at a place holds every lane's sum of the terms before that place.
#[repr(align(64))]
struct Running([[MaybeUninit<f64>; BLOCK + 2 * WIDEST]; 2]);

/// Adds the whole block to two levels that its largest term fixes. A segment's sum is then the
/// difference between two of their running sums, with no rounding. It gives up if a term has bits
/// below both levels, as one under 2^-30 of the largest may.
#[inline(always)]
fn by_levels<S: Simd, F: Pod + Into<f64>>(
    simd: S,
    terms: &[F],
    ends: &[usize],
    pairs: &mut [Pair],
) -> bool {
    let (lanes, zero) = (S::F64_LANES, simd.splat_f64s(0.0));
    let (body, tail) = terms.split_at(terms.len() - terms.len() % lanes);
    let mut largest = [zero; 2];
    for vector in body.chunks_exact(lanes) {
        largest = [largest[1], simd.max_f64s(largest[0], simd.abs_f64s(widened(simd, vector)))];
    }
    let last = widened(simd, tail);
    let largest = simd.max_f64s(simd.max_f64s(largest[0], largest[1]), simd.abs_f64s(last));
    let exponent = simd.reduce_max_f64s(largest).to_bits() >> 52;
    if !(100..1900).contains(&exponent) {
        return false;
    }

    let start = |exponent: u64| f64::from_bits(exponent << 52 | 1 << 51);
    let (mut high, mut low) =
        (simd.splat_f64s(start(exponent + 12)), simd.splat_f64s(start(exponent - 30)));
    let (mut running, splitter, mut lost) =
        (Running([[MaybeUninit::uninit(); _]; 2]), Splitter::new(simd), zero);
    let [highs, lows] = running.0.each_mut().map(|sums| sums.as_mut_ptr().cast::<S::f64s>());
    let mut written = 0;
    macro_rules! keep {
        ($($term:expr)?) => {
            $(lost = simd.or_f64s(lost, splitter.split(&mut low, splitter.split(&mut high, $term)));)?
            // SAFETY: there is room for a block's vectors and two more.
            unsafe {
                highs.add(written).write_unaligned(high);
                lows.add(written).write_unaligned(low);
            }
            written += 1;
        };
    }
    keep!();
    for vector in body.chunks_exact(lanes) {
        // The next block then arrives while this one is added, and its first pass does not wait.
        prefetch(vector.as_ptr().wrapping_add(BLOCK), 1);
        keep!(widened(simd, vector));
    }
    keep!(last);
    if simd.first_true_m64s(simd.not_m64s(simd.equal_f64s(lost, zero))) < lanes {
        return false;
    }

    // SAFETY: so many vectors of each have been written.
    let [highs, lows] = [highs, lows]
        .map(|sums| unsafe { std::slice::from_raw_parts(sums.cast::<f64>(), written * lanes) });
    let (mut start, mut before) = (0, (whole(highs), whole(lows)));
    for (&end, pair) in ends.iter().zip(pairs) {
        let after = (whole(&highs[end..]), whole(&lows[end..]));
        let high = simd.reduce_sum_f64s(simd.sub_f64s(after.0, before.0));
        *pair = Pair { high, low: simd.reduce_sum_f64s(simd.sub_f64s(after.1, before.1)) };
        // The levels cannot tell a sum of `-0.0`, or of no terms, from any other zero.
        if high == 0.0 && terms[start..end].iter().all(|&term| term.into().to_bits() == 1 << 63) {
            *pair = one_by_one(&terms[start..end.min(start + 1)], 1);
        }
        (start, before) = (end, after);
    }
    true
}
