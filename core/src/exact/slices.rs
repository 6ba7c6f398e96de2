//! Adds many terms to an accumulator, block by block.

use pulp::{Simd, WithSimd};

use super::accumulator::{Accumulator, SAW_MINUS_ZERO, SAW_OTHER_TERM, SPREAD_TERMS, Spread};
use super::levels::{Level, STEPS, sum_block};
use super::plan::Plan;
use super::terms::Terms;
use crate::float::Float;
use crate::simd::dispatch;
use crate::simd::watch::Watch;
use crate::tuning::FEW_TERMS;

/// Adds the terms of each component to its own one of `sums`. The first keeps the plan for all.
#[inline(always)]
pub(super) fn add<T: Terms>(sums: &mut [Accumulator], terms: T) {
    dispatch(Add { sums, terms });
}

struct Add<'a, T> {
    sums: &'a mut [Accumulator],
    terms: T,
}

impl<T: Terms> WithSimd for Add<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (sums, mut rest) = (&mut self.sums[..T::COMPONENTS], self.terms);
        if rest.len() < FEW_TERMS {
            return add_singly(sums, rest);
        }
        let watch = if T::ROUNDS { None } else { Watch::start(simd) };
        let block_len = |levels| STEPS * T::slots(levels) * S::F64_LANES;
        while rest.len() > 0 {
            sums[0].plan.advance(rest.part(0..rest.len().min(block_len(1))));
            let len = rest.len().min(rest.head::<S>() + block_len(sums[0].plan.levels.into()));
            if add_block(simd, watch.as_ref(), sums, rest.part(0..len)) {
                rest = rest.part(len..rest.len());
            } else {
                // The new plan holds this block, and so any part of it.
                sums[0].plan = Plan::measure(rest.part(0..len));
            }
        }
    }
}

/// Adds the whole block and says so, or adds none of it.
#[inline(always)]
fn add_block<S: Simd, T: Terms>(
    simd: S,
    watch: Option<&Watch>,
    sums: &mut [Accumulator],
    block: T,
) -> bool {
    let narrow = const { T::Float::PRECISION < f64::PRECISION };
    match sums[0].plan.levels {
        1 if narrow => add_by_levels::<S, T, 1>(simd, watch, sums, block),
        1 | 2 => add_by_levels::<S, T, 2>(simd, watch, sums, block),
        3 => add_by_levels::<S, T, 3>(simd, watch, sums, block),
        4 => add_by_levels::<S, T, 4>(simd, watch, sums, block),
        6 => add_by_levels::<S, T, 6>(simd, watch, sums, block),
        _ => {
            add_each(sums, block);
            true
        }
    }
}

#[inline(always)]
fn add_by_levels<S: Simd, T: Terms, const LEVELS: usize>(
    simd: S,
    watch: Option<&Watch>,
    sums: &mut [Accumulator],
    block: T,
) -> bool {
    let top = sums[0].plan.top;
    let Some(levels) = sum_block::<S, T, LEVELS>(simd, watch, block, top) else {
        return false;
    };
    for depth in 0..LEVELS {
        let (level, vectors) = (Level::new(top, depth), levels[depth]);
        for component in 0..T::COMPONENTS {
            let count = level.count::<S, T>(simd, &vectors[..T::slots(LEVELS)], component);
            sums[component].add_scaled(count, level.unit());
            sums[component].note(if count == 0 { 0 } else { SAW_OTHER_TERM });
        }
    }
    note_zeros(sums, block);
    true
}

/// Only the terms can tell the sign of a zero sum.
#[inline(always)]
fn note_zeros<T: Terms>(sums: &mut [Accumulator], block: T) {
    for (component, sum) in sums.iter_mut().enumerate() {
        if !sum.saw(SAW_OTHER_TERM) {
            let mut terms = block.iter().skip(component).step_by(T::COMPONENTS);
            let other = terms.any(|term| term.bits() != T::Float::SIGN_BIT);
            sum.note(if other { SAW_OTHER_TERM } else { SAW_MINUS_ZERO });
        }
    }
}

#[inline(never)]
fn add_singly<T: Terms>(sums: &mut [Accumulator], terms: T) {
    terms.iter().enumerate().for_each(|(index, term)| sums[index % T::COMPONENTS].add(term));
}

/// Takes terms of any range. Vectors find where each goes, and then they are added one by one.
#[inline(always)]
fn add_each<T: Terms>(sums: &mut [Accumulator], block: T) {
    // A multiple of every number of components, and of every vector's lanes.
    const LEN: usize = 144;
    const { assert!(LEN <= SPREAD_TERMS) };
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
            add_singly(sums, part);
            continue;
        }
        let spread = |index| Spread { digit: digits[index], low: lows[index], high: highs[index] };
        for (component, sum) in sums.iter_mut().enumerate() {
            let rows = 0..part.len().min(LEN) / T::COMPONENTS;
            sum.add_spread(rows.map(|row| spread(row * T::COMPONENTS + component)));
        }
        note_zeros(sums, part);
    }
}
