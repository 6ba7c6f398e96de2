//! Running sums, each rounded once. `docs/exact-sum.md` explains the method.

use bytemuck::{bytes_of, bytes_of_mut, cast_slice_mut};

use super::pair::Pair;
use super::results::{Floats, MOST_COMPONENTS};
use crate::element::components;
use crate::exact::accumulator::{Accumulator, DIGITS, SAW_OTHER_TERM};
use crate::exact::floats::Summable;
use crate::simd::{in_standard_mode, prefetch, vectorize};
use crate::{Reduction, Summand};

/// The terms that share their two quanta. `FINE_BINADES` leaves room for the sum of so many.
const BLOCK: usize = 256;
/// From the anchor of the coarse parts down to that of the fine ones.
const FINE_BINADES: u64 = 43;

/// Sets each of `prefixes` to the result for the partial and the terms up to its own, and adds the
/// terms to the partial.
#[inline]
pub fn scan<T: Summand, R: Reduction<T, Output = T>>(
    partial: &mut R::Partial,
    terms: &[T],
    prefixes: &mut [T],
) {
    assert_eq!(terms.len(), prefixes.len());
    let Some(paired) = R::PAIRED else {
        let mut running = *partial;
        for (prefix, term) in prefixes.iter_mut().zip(terms) {
            R::add(&mut running, term, 0);
            *prefix = R::finish(&running);
        }
        return *partial = running;
    };
    match ((paired.floats)(terms), (paired.sums)(partial)) {
        (Floats::Single(terms), sums) => of_f32(&mut sums[0], terms, cast_slice_mut(prefixes)),
        (Floats::Double(terms), [sum]) => of_f64(sum, terms, cast_slice_mut(prefixes)),
        (Floats::Double(terms), sums) => by_component(sums, terms, cast_slice_mut(prefixes)),
    }
}

/// Gives `send` a partial as a device starts from it. Each component is an exact sum's digits and
/// flags, or one word with a number's bits.
pub fn with_start_words<T: Summand, R: Reduction<T, Output = T>, O>(
    mut partial: R::Partial,
    send: impl FnOnce(&[u64]) -> O,
) -> O {
    let Some(paired) = R::PAIRED else {
        let mut words = [0; MOST_COMPONENTS];
        for (word, number) in words.iter_mut().zip(components(&R::finish(&partial))) {
            bytes_of_mut(word)[..size_of_val(number)].copy_from_slice(bytes_of(number));
        }
        return send(&words[..T::COMPONENTS]);
    };
    let mut words = [[0; DIGITS + 1]; MOST_COMPONENTS];
    words
        .iter_mut()
        .zip((paired.sums)(&mut partial))
        .for_each(|(words, sum)| *words = sum.to_words());
    send(words[..T::COMPONENTS].as_flattened())
}

fn of_f32(sum: &mut Accumulator, terms: &[f32], prefixes: &mut [f32]) {
    of_floats(sum, terms, prefixes);
}

fn of_f64(sum: &mut Accumulator, terms: &[f64], prefixes: &mut [f64]) {
    of_floats(sum, terms, prefixes);
}

fn by_component(sums: &mut [Accumulator], terms: &[f64], prefixes: &mut [f64]) {
    let (width, mut column, mut results) = (sums.len(), [0.0; BLOCK], [0.0; BLOCK]);
    for (terms, prefixes) in terms.chunks(BLOCK * width).zip(prefixes.chunks_mut(BLOCK * width)) {
        let len = terms.len() / width;
        for (component, sum) in sums.iter_mut().enumerate() {
            column
                .iter_mut()
                .zip(terms[component..].iter().step_by(width))
                .for_each(|(slot, &term)| *slot = term);
            of_f64(sum, &column[..len], &mut results[..len]);
            prefixes[component..]
                .iter_mut()
                .step_by(width)
                .zip(results)
                .for_each(|(slot, prefix)| *slot = prefix);
        }
    }
}

#[inline(always)]
fn of_floats<F: Summable>(sum: &mut Accumulator, terms: &[F], prefixes: &mut [F]) {
    in_standard_mode((sum, terms, prefixes), |(sum, terms, prefixes)| {
        vectorize(
            #[inline(always)]
            || {
                let (mut estimate, mut parts) = (PrefixEstimate::of(sum), Parts([[0; BLOCK]; 2]));
                for (terms, prefixes) in terms.chunks(BLOCK).zip(prefixes.chunks_mut(BLOCK)) {
                    estimate = scan_block(estimate, sum, terms, prefixes, &mut parts);
                }
            },
        )
    })
}

/// The true sum is within about `error` of `high + low`.
#[derive(Clone, Copy)]
struct PrefixEstimate {
    high: f64,
    low: f64,
    error: f64,
}

impl PrefixEstimate {
    #[inline(never)]
    fn of(sum: &Accumulator) -> Self {
        let mut rest = *sum;
        let [high, low, error] = [(); 3].map(|()| {
            let part: f64 = rest.value();
            rest.add(-part);
            part
        });
        Self { high, low, error: error.abs() }
    }
}

/// The coarse and the fine parts of a block's terms, and then of its prefixes.
#[repr(align(64))]
struct Parts([[u64; BLOCK]; 2]);

/// While a sum that starts at an anchor stays in its binade, its bits count that binade's quanta.
#[derive(Clone, Copy)]
struct Anchors {
    coarse: f64,
    fine: f64,
}

impl Anchors {
    /// For sums no larger than `size`, unless that is huge or NaN.
    #[inline(always)]
    fn above(size: f64) -> Option<Self> {
        let exponent = (size.to_bits() >> 52).max(100) + 3;
        let anchor = |exponent: u64| f64::from_bits(exponent << 52 | 1 << 51);
        (exponent < 2040)
            .then(|| Self { coarse: anchor(exponent), fine: anchor(exponent - FINE_BINADES) })
    }

    /// A term as so many of each quantum, and the bits of what is left, which is half a fine one at most.
    #[inline(always)]
    fn split(self, term: f64) -> [u64; 3] {
        let coarse = term + self.coarse;
        let rest = term - (coarse - self.coarse);
        let fine = rest + self.fine;
        let count = |sum: f64, anchor: f64| sum.to_bits().wrapping_sub(anchor.to_bits());
        [count(coarse, self.coarse), count(fine, self.fine), (rest - (fine - self.fine)).to_bits()]
    }

    #[inline(always)]
    fn pair(self, coarse: u64, fine: u64) -> Pair {
        Pair { high: f64::from_bits(coarse) - self.coarse, low: f64::from_bits(fine) - self.fine }
    }
}

/// Adds the terms to `sum`, of which it takes an estimate and gives the next.
#[inline(always)]
fn scan_block<F: Summable>(
    estimate: PrefixEstimate,
    sum: &mut Accumulator,
    terms: &[F],
    prefixes: &mut [F],
    Parts([coarse, fine]): &mut Parts,
) -> PrefixEstimate {
    let len = terms.len();
    let (coarse, fine, prefixes) = (&mut coarse[..len], &mut fine[..len], &mut prefixes[..len]);
    let largest = terms.iter().fold(0, |most, term| most.max(term.magnitude_bits() as i64));
    let size =
        estimate.high.abs() + estimate.low.abs() + len as f64 * F::with_bits(largest as u64).into();
    let starts_at_minus_zero = terms[0].bits() == F::SIGN_BIT && !sum.saw(SAW_OTHER_TERM);
    let Some(anchors) = Anchors::above(size).filter(|_| !starts_at_minus_zero) else {
        return settle(sum, terms, prefixes, &|_| true);
    };

    let (high, low) = (anchors.split(estimate.high), anchors.split(estimate.low));
    let mut left_over = high[2] | low[2];
    for index in 0..len {
        let left;
        [coarse[index], fine[index], left] = anchors.split(terms[index].into());
        left_over |= left;
    }
    let mut totals = [(anchors.coarse, 0), (anchors.fine, 1)]
        .map(|(anchor, part)| anchor.to_bits().wrapping_add(high[part]).wrapping_add(low[part]));
    let mut accumulate = |coarse: &mut [u64], fine: &mut [u64]| {
        for (coarse, fine) in coarse.iter_mut().zip(fine) {
            totals = [totals[0].wrapping_add(*coarse), totals[1].wrapping_add(*fine)];
            [*coarse, *fine] = totals;
        }
    };
    let ((coarse_lines, coarse_rest), (fine_lines, fine_rest)) =
        (coarse.as_chunks_mut::<8>(), fine.as_chunks_mut::<8>());
    for (line, (coarse, fine)) in coarse_lines.iter_mut().zip(fine_lines).enumerate() {
        // This loop leaves memory idle.
        prefetch(terms.as_ptr().wrapping_add(BLOCK + 8 * line), 1);
        prefetch(prefixes.as_ptr().wrapping_add(BLOCK + 8 * line), 1);
        accumulate(coarse, fine);
    }
    accumulate(coarse_rest, fine_rest);

    let quantum = anchors.fine * f64::EPSILON;
    let error = estimate.error + if left_over << 1 == 0 { 0.0 } else { BLOCK as f64 * quantum };
    // It covers the roundings of the error itself, and of the two ends.
    let margin = if error == 0.0 { 0.0 } else { 2.0 * (error + quantum) };
    let ends = |index: usize| {
        let Pair { high, low } = anchors.pair(coarse[index], fine[index]);
        (F::of_pair(Pair { high, low: low - margin }), F::of_pair(Pair { high, low: low + margin }))
    };
    let mut doubts = 0;
    for (index, prefix) in prefixes.iter_mut().enumerate() {
        let (below, above) = ends(index);
        (*prefix, doubts) = (below, doubts | (below.bits() ^ above.bits()));
    }
    if doubts != 0 {
        return settle(sum, terms, prefixes, &|index| ends(index).0.bits() != ends(index).1.bits());
    }
    let total = anchors.pair(totals[0], totals[1]);
    if left_over << 1 == 0 {
        [total.high, total.low, -estimate.high, -estimate.low]
            .into_iter()
            .for_each(|part| sum.add(part));
    } else {
        F::add_all(sum, terms);
    }
    PrefixEstimate { high: total.high, low: total.low, error }
}

/// Adds the terms one by one, and rounds the sum itself for each prefix that is in doubt.
#[cold]
#[inline(never)]
fn settle<F: Summable>(
    sum: &mut Accumulator,
    terms: &[F],
    prefixes: &mut [F],
    is_in_doubt: &dyn Fn(usize) -> bool,
) -> PrefixEstimate {
    for (index, (&term, prefix)) in terms.iter().zip(prefixes).enumerate() {
        sum.add(term);
        if is_in_doubt(index) {
            *prefix = sum.value();
        }
    }
    PrefixEstimate::of(sum)
}
