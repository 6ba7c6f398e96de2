//! Adds many terms to an accumulator, block by block.

use pulp::{Simd, WithSimd};

use super::accumulator::{Accumulator, SAW_MINUS_ZERO, SAW_OTHER_TERM, SPREAD_TERMS, Spread};
use super::levels::{Level, STEPS, sum_block};
use super::plan::Plan;
use super::terms::Terms;
use crate::float::Float;
use crate::simd::dispatch;
use crate::tuning::FEW_TERMS;

/// The independent sums of a block with one or two levels. More levels leave registers for half.
const SLOTS: usize = 4;

#[inline(always)]
pub(super) fn add<T: Terms>(sum: &mut Accumulator, terms: T) {
    dispatch(Add { sum, terms });
}

struct Add<'a, T> {
    sum: &'a mut Accumulator,
    terms: T,
}

impl<T: Terms> WithSimd for Add<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sum, terms } = self;
        if terms.len() < FEW_TERMS {
            return terms.iter().for_each(|term| sum.add(term));
        }
        let mut rest = terms;
        while rest.len() > 0 {
            sum.plan.advance(rest.part(0..rest.len().min(STEPS * SLOTS * S::F64_LANES)));
            let slots = if sum.plan.levels <= 2 { SLOTS } else { SLOTS / 2 };
            let len = rest.len().min(rest.head::<S>() + STEPS * slots * S::F64_LANES);
            if add_block(simd, sum, rest.part(0..len)) {
                rest = rest.part(len..rest.len());
            } else {
                // The new plan holds this block, and so any part of it.
                sum.plan = Plan::measure(rest.part(0..len));
            }
        }
    }
}

/// Adds the whole block and says so, or adds none of it.
#[inline(always)]
fn add_block<S: Simd, T: Terms>(simd: S, sum: &mut Accumulator, block: T) -> bool {
    let narrow = const { T::Float::PRECISION < f64::PRECISION };
    match sum.plan.levels {
        1 if narrow => add_by_levels::<S, T, 1, SLOTS>(simd, sum, block),
        1 | 2 => add_by_levels::<S, T, 2, SLOTS>(simd, sum, block),
        3 => add_by_levels::<S, T, 3, { SLOTS / 2 }>(simd, sum, block),
        4 => add_by_levels::<S, T, 4, { SLOTS / 2 }>(simd, sum, block),
        6 => add_by_levels::<S, T, 6, { SLOTS / 2 }>(simd, sum, block),
        _ => {
            add_each::<S, T>(sum, block);
            true
        }
    }
}

#[inline(always)]
fn add_by_levels<S: Simd, T: Terms, const LEVELS: usize, const SLOTS: usize>(
    simd: S,
    sum: &mut Accumulator,
    block: T,
) -> bool {
    let top = sum.plan.top;
    let Some(counts) = sum_block::<S, T, LEVELS, SLOTS>(simd, block, top) else {
        return false;
    };
    for (depth, count) in counts.into_iter().enumerate() {
        sum.add_scaled(count, Level::new(top, depth).unit());
    }
    if counts.iter().any(|&count| count != 0) {
        sum.note(SAW_OTHER_TERM);
    }
    note_zeros(sum, block);
    true
}

/// Only the terms can tell the sign of a zero sum.
#[inline(always)]
fn note_zeros<T: Terms>(sum: &mut Accumulator, block: T) {
    if !sum.saw(SAW_OTHER_TERM) {
        let other = block.iter().any(|term| term.bits() != T::Float::SIGN_BIT);
        sum.note(if other { SAW_OTHER_TERM } else { SAW_MINUS_ZERO });
    }
}

/// Takes terms of any range. Vectors find where each goes, and then they are added one by one.
#[inline(always)]
fn add_each<S: Simd, T: Terms>(sum: &mut Accumulator, block: T) {
    const LEN: usize = SPREAD_TERMS / 4;
    let (mut digits, mut lows, mut highs) = ([0; LEN], [0; LEN], [0; LEN]);
    for start in (0..block.len()).step_by(LEN) {
        let part = block.part(start..block.len().min(start + LEN));
        let mut greatest = 0;
        for (index, term) in (0..LEN).zip(part.iter()) {
            Spread { digit: digits[index], low: lows[index], high: highs[index] } =
                Spread::of(term);
            greatest = greatest.max(term.magnitude_bits());
        }
        if greatest >= T::Float::INFINITY_BITS {
            part.iter().for_each(|term| sum.add(term));
            continue;
        }
        let spread = |index| Spread { digit: digits[index], low: lows[index], high: highs[index] };
        sum.add_spread((0..part.len().min(LEN)).map(spread));
        note_zeros(sum, part);
    }
}
