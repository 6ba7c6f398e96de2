//! Finds a final value from one level and a plain sum of what that leaves, when the plain sum's
//! error cannot change the rounding. Its speed does not depend on the range of the terms.

use bytemuck::cast_slice;
use pulp::{Simd, WithSimd};

use super::accumulator::Accumulator;
use super::estimate::Estimate;
use super::levels::{Differences, Level, STEPS, Splitter};
use super::plan::Exponents;
use super::rounding::round_interval;
use super::terms::{MOST_SLOTS, TermSource, Vectors, of_component, sum_of_lanes};
use crate::simd::dispatch;

/// The bits kept below the level's unit.
const FRACTION: i32 = 40;
/// Keeps `2^(FRACTION - unit)` finite.
const LOWEST_TOP: i32 = -900;
/// Each leftover is at most half a unit. So a plain sum of fewer than 128, and the joining of up
/// to 32 such sums, err by less than `2^-46` units a term.
const TERMS_PER_ERROR: usize = 1 << (46 - FRACTION);

/// Gives up on NaN, infinities and terms near overflow.
#[inline(always)]
pub(super) fn estimate<T: TermSource<Float = f64>, const N: usize>(
    terms: T,
) -> Option<Intervals<N>> {
    const { assert!(N == T::COMPONENTS) };
    dispatch(Shortcut(terms))
}

/// Sums that are known to within `error`, all in units of `2^(top - 52 - FRACTION)`.
#[derive(Clone, Copy)]
pub(super) struct Intervals<const N: usize> {
    totals: [i128; N],
    error: u64,
    top: i32,
}

impl<const N: usize> Intervals<N> {
    #[inline(always)]
    fn raise(&mut self, top: i32) {
        let shift = (top - self.top) as u32;
        self.totals.iter_mut().for_each(|total| *total >>= shift.min(127));
        self.error = (self.error >> shift.min(63)) + 2;
        self.top = top;
    }
}

impl<const N: usize> Estimate<N> for Intervals<N> {
    type Float = f64;

    fn join(mut self, mut other: Self) -> Option<Self> {
        let top = self.top.max(other.top);
        self.raise(top);
        other.raise(top);
        for (total, part) in self.totals.iter_mut().zip(other.totals) {
            *total = total.checked_add(part)?;
        }
        Some(Self { error: self.error + other.error, ..self })
    }

    #[inline(always)]
    fn values(self) -> Option<[f64; N]> {
        let (mut values, exponent) = ([0.0; N], Level::new(self.top, 0).unit() - FRACTION);
        for (value, &total) in values.iter_mut().zip(&self.totals) {
            *value = round_interval(total, self.error, exponent)?;
        }
        Some(values)
    }

    fn add_end(&self, component: usize, is_upper: bool, sum: &mut Accumulator) -> Option<()> {
        let error = if is_upper { i128::from(self.error) } else { -i128::from(self.error) };
        sum.add_wide(
            self.totals[component].checked_add(error)?,
            Level::new(self.top, 0).unit() - FRACTION,
        );
        Some(())
    }
}

struct Shortcut<T, const N: usize>(T);

impl<T: TermSource<Float = f64>, const N: usize> WithSimd for Shortcut<T, N> {
    type Output = Option<Intervals<N>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let top = Exponents::guess(simd, self.0).top().max(LOWEST_TOP);
        let mut estimate = Intervals { totals: [0; N], error: 0, top };
        for block in self.0.blocks::<S>(STEPS * T::slots(2) * S::F64_LANES) {
            let totals: [i128; N] = loop {
                if estimate.top >= f64::MAX_EXP {
                    return None;
                }
                match estimate_block(simd, block, Level::new(estimate.top, 0)) {
                    Some(totals) => break totals,
                    // A level that is measured for the block holds it.
                    None => estimate.raise(Exponents::of(simd, block).top()),
                }
            };
            for (total, part) in estimate.totals.iter_mut().zip(totals) {
                *total = total.checked_add(part)?;
            }
            estimate.error += (block.len() / N / TERMS_PER_ERROR + 2) as u64;
        }
        Some(estimate)
    }
}

#[inline(always)]
fn estimate_block<S: Simd, T: TermSource, const N: usize>(
    simd: S,
    block: T,
    level: Level,
) -> Option<[i128; N]> {
    let (splitter, start, slots) =
        (Splitter::new(simd), simd.splat_f64s(level.start()), T::slots(2));
    let (mut sums, mut leftovers) = ([start; MOST_SLOTS], [simd.splat_f64s(0.0); MOST_SLOTS]);
    let mut drift = Differences::new(simd);
    block.deal(
        simd,
        slots,
        #[inline(always)]
        |slot, term| {
            leftovers[slot] = simd.add_f64s(leftovers[slot], splitter.split(&mut sums[slot], term));
            drift.compare(simd, start, sums[slot]);
        },
    );
    if drift.in_binade() {
        return None;
    }
    let scale = f64::from_bits(((FRACTION - level.unit() + 1023) as u64) << 52);
    let mut totals = [0; N];
    for component in 0..N {
        let leftover = if N == 1 {
            let [a, b, c, d, ..] = leftovers;
            sum_of_lanes(simd, [a, b, c, d])
        } else {
            of_component(cast_slice(&leftovers[..slots]), N, component, |a: f64, b| a + b)
        };
        let count = level.count::<S, T>(simd, &sums[..slots], component);
        totals[component] = (i128::from(count) << FRACTION) + i128::from((leftover * scale) as i64);
    }
    Some(totals)
}
