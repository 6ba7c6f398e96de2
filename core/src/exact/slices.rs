//! Adds many terms to an accumulator, block by block.

use pulp::{Simd, WithSimd};

use super::accumulator::{
    Accumulator, SAW_MINUS_INFINITY, SAW_MINUS_ZERO, SAW_NAN, SAW_OTHER_TERM, SAW_PLUS_INFINITY,
};
use super::bins::{self, BINNED_TERMS};
use super::levels::{Level, STEPS, block_slots, can_watch, is_worth_watching, sum_block};
use super::plan::Plan;
use super::streams::{self, RUN_TERMS};
use super::terms::{MOST_SLOTS, TermSource, Vectors};
use crate::float::BinaryFloat;
use crate::simd::dispatch;
use crate::simd::watch::Watch;
use crate::tuning::{FEW_TERMS, TERMS_WORTH_BINS, levels_as_cheap_as_an_estimate};

/// Adds the terms of each component to its own one of `sums`. The first keeps the plan for all.
#[inline(always)]
pub(super) fn add<T: TermSource>(sums: &mut [Accumulator], terms: T) {
    Add { sums, terms, is_streamed: terms.is_streamed(), while_cheap: false }.run();
}

/// As [`add`], up to the first block that takes longer than an estimate. It gives the terms from there.
#[inline(always)]
pub(super) fn add_while_cheap<T: TermSource>(
    sums: &mut [Accumulator],
    terms: T,
    is_streamed: bool,
) -> T {
    Add { sums, terms, is_streamed, while_cheap: true }.run()
}

struct Add<'a, T> {
    sums: &'a mut [Accumulator],
    terms: T,
    is_streamed: bool,
    while_cheap: bool,
}

impl<T: TermSource> Add<'_, T> {
    #[inline(never)]
    fn run(self) -> T {
        dispatch(self)
    }
}

impl<T: TermSource> WithSimd for Add<'_, T> {
    type Output = T;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> T {
        let (sums, mut rest) = (&mut self.sums[..T::COMPONENTS], self.terms);
        if rest.len() < FEW_TERMS {
            add_singly(sums, rest);
            return rest.part(0..0);
        }
        let watch =
            if T::ROUNDS || !is_worth_watching(rest.len()) { None } else { Watch::start(simd) };
        let most_levels = match self.while_cheap {
            true => levels_as_cheap_as_an_estimate(
                size_of::<T::Float>(),
                watch.is_some(),
                self.is_streamed,
            ),
            false => Plan::TOO_WIDE,
        };
        // The most terms that may be left when streams are next tried. The first block settles the plan.
        let mut next_try = if self.is_streamed { rest.len() - 1 } else { 0 };
        while rest.len() > 0 {
            sums[0]
                .plan
                .advance(simd, rest.part(0..rest.len().min(STEPS * T::slots(1) * S::F64_LANES)));
            let Plan { top, levels, .. } = sums[0].plan;
            if levels > most_levels {
                break;
            }
            let levels = usize::from(levels).max(size_of::<T::Float>() / 4);
            let watch = watch.as_ref().filter(|watch| can_watch(watch, top, levels));
            // Products have twice the range of their factors.
            let has_streams =
                S::F64_LANES == 4 && T::COMPONENTS == 1 && levels <= 2 + usize::from(T::ROUNDS);
            if has_streams
                && (RUN_TERMS..=next_try).contains(&rest.len())
                && sums[0].saw(SAW_OTHER_TERM)
            {
                let watch = watch.filter(|watch| can_watch(watch, top, 2));
                let (sum, run) = (&mut sums[0], rest.part(0..RUN_TERMS));
                let is_added = match T::ROUNDS {
                    true => streams::add::<S, T, 3>(simd, None, sum, run),
                    false => streams::add::<S, T, 2>(simd, watch, sum, run),
                };
                if is_added {
                    rest = rest.part(RUN_TERMS..rest.len());
                    continue;
                }
                next_try = rest.len() - RUN_TERMS;
            }
            let len = rest.len().min(if levels == Plan::TOO_WIDE.into() {
                BINNED_TERMS
            } else {
                rest.head::<S>() + STEPS * block_slots::<S, T>(watch, levels) * S::F64_LANES
            });
            if add_block(simd, watch, sums, rest.part(0..len)) {
                rest = rest.part(len..rest.len());
            } else {
                // The new plan holds this block, and so any part of it.
                sums[0].plan = Plan::measure(simd, rest.part(0..len));
            }
        }
        rest
    }
}

/// Adds the whole block and says so, or adds none of it.
#[inline(always)]
fn add_block<S: Simd, T: TermSource>(
    simd: S,
    watch: Option<&Watch<S>>,
    sums: &mut [Accumulator],
    block: T,
) -> bool {
    let (narrow, levels) = (const { T::Float::PRECISION < f64::PRECISION }, sums[0].plan.levels);
    match levels {
        1 if narrow => return add_by_levels::<S, T, 1>(simd, watch, sums, block),
        1 | 2 => return add_by_levels::<S, T, 2>(simd, watch, sums, block),
        3 => return add_by_levels::<S, T, 3>(simd, watch, sums, block),
        4 => return add_by_levels::<S, T, 4>(simd, watch, sums, block),
        6 => return add_by_levels::<S, T, 6>(simd, watch, sums, block),
        _ if T::COMPONENTS == 1
            && sums[0].plan.top >= f64::MAX_EXP
            && note_unbounded(&mut sums[0], block) => {}
        _ if block.len() >= TERMS_WORTH_BINS && bins::add::<S, T>(sums, block) => {
            note_zeros(sums, block)
        }
        _ => add_singly(sums, block),
    }
    true
}

#[inline(always)]
fn add_by_levels<S: Simd, T: TermSource, const LEVELS: usize>(
    simd: S,
    watch: Option<&Watch<S>>,
    sums: &mut [Accumulator],
    block: T,
) -> bool {
    let top = sums[0].plan.top;
    let Some(levels) = sum_block::<S, T, LEVELS>(simd, watch, block, top) else { return false };
    add_counts::<S, T, LEVELS>(simd, sums, levels, top);
    note_zeros(sums, block);
    true
}

#[inline(always)]
pub(super) fn add_counts<S: Simd, T: Vectors, const LEVELS: usize>(
    simd: S,
    sums: &mut [Accumulator],
    levels: [[S::f64s; MOST_SLOTS]; LEVELS],
    top: i32,
) {
    for depth in 0..LEVELS {
        let (level, vectors) = (Level::new(top, depth), levels[depth]);
        for component in 0..T::SUMS {
            let count = level.count::<S, T>(simd, &vectors[..T::slots(LEVELS)], component);
            sums[component].add_scaled(count, level.unit());
            sums[component].note(if count == 0 { 0 } else { SAW_OTHER_TERM });
        }
    }
}

/// Only the terms can tell the sign of a zero sum.
#[inline(always)]
fn note_zeros<T: TermSource>(sums: &mut [Accumulator], block: T) {
    for (component, sum) in sums.iter_mut().enumerate() {
        if !sum.saw(SAW_OTHER_TERM) {
            let mut terms = block.iter().skip(component).step_by(T::COMPONENTS);
            let other = terms.any(|term| term.bits() != T::Float::SIGN_BIT);
            sum.note(if other { SAW_OTHER_TERM } else { SAW_MINUS_ZERO });
        }
    }
}

/// Whether the sum has a NaN or an infinity, with those of the block. No finite term matters then.
#[inline(always)]
fn note_unbounded<T: TermSource>(sum: &mut Accumulator, block: T) -> bool {
    if !sum.saw(SAW_NAN) {
        let flag = |term: f64| {
            (u64::from(term.is_nan()) * SAW_NAN)
                | (u64::from(term == f64::INFINITY) * SAW_PLUS_INFINITY)
                | (u64::from(term == f64::NEG_INFINITY) * SAW_MINUS_INFINITY)
        };
        sum.note(block.iter().fold(0, |flags, term| flags | flag(term.into())));
    }
    sum.saw(SAW_NAN | SAW_PLUS_INFINITY | SAW_MINUS_INFINITY)
}

#[inline(never)]
fn add_singly<T: TermSource>(sums: &mut [Accumulator], terms: T) {
    terms.iter().enumerate().for_each(|(index, term)| sums[index % T::COMPONENTS].add(term));
}
