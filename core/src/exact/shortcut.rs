//! Finds a final value from one level and a plain sum of what that leaves, when the plain sum's
//! error cannot change the rounding. Its speed does not depend on the range of the terms.

use pulp::{Simd, WithSimd};

use super::levels::{Differences, Level, STEPS, Splitter};
use super::plan::{guess_top, measure_top};
use super::rounding::round;
use super::terms::Terms;
use crate::float::Float;
use crate::simd::dispatch;

const SLOTS: usize = 4;
/// The bits kept below the level's unit.
const FRACTION: i32 = 40;
/// Keeps `2^(FRACTION - unit)` finite.
const LOWEST_TOP: i32 = -900;
/// Each leftover is at most half a unit. So a plain sum of fewer than 128, and the joining of such
/// sums, err by less than `2^-46` units a term.
const TERMS_PER_ERROR: usize = 1 << (46 - FRACTION);

/// A sum that is known to within `error`, both in units of `2^(top - 52 - FRACTION)`.
#[derive(Clone, Copy)]
pub struct Estimate {
    total: i128,
    error: u64,
    top: i32,
}

impl Estimate {
    pub(super) const ZERO: Self = Self { total: 0, error: 0, top: LOWEST_TOP };

    /// The correctly rounded sum, if that is certain and not zero.
    #[inline(always)]
    pub(super) fn value<F: Float>(self) -> Option<F> {
        let exponent = Level::new(self.top, 0).unit() - FRACTION;
        let low: F = round(self.total.checked_sub(self.error.into())?, false, exponent);
        let high: F = round(self.total.checked_add(self.error.into())?, false, exponent);
        (low.bits() == high.bits() && low.magnitude_bits() != 0).then_some(low)
    }

    /// Gives up on NaN, infinities and terms near overflow.
    #[inline(always)]
    pub(super) fn add<T: Terms>(&mut self, terms: T) -> Option<()> {
        dispatch(Add { estimate: self, terms })
    }

    #[inline(always)]
    fn raise(&mut self, top: i32) -> Option<()> {
        let shift = (top - self.top).max(0) as u32;
        self.total >>= shift.min(127);
        self.error = (self.error >> shift.min(63)) + 2;
        self.top = self.top.max(top);
        (top < f64::MAX_EXP).then_some(())
    }
}

struct Add<'a, T> {
    estimate: &'a mut Estimate,
    terms: T,
}

impl<T: Terms> WithSimd for Add<'_, T> {
    type Output = Option<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<()> {
        let Self { estimate, terms } = self;
        if estimate.top == LOWEST_TOP {
            estimate.raise(guess_top(terms))?;
        }
        for block in terms.blocks::<S>(STEPS * SLOTS * S::F64_LANES) {
            let total = loop {
                match estimate_block(simd, block, Level::new(estimate.top, 0)) {
                    Some(total) => break total,
                    None => estimate.raise(measure_top(block))?,
                }
            };
            estimate.total = estimate.total.checked_add(total)?;
            estimate.error += (block.len() / TERMS_PER_ERROR + 2) as u64;
        }
        Some(())
    }
}

#[inline(always)]
fn estimate_block<S: Simd, T: Terms>(simd: S, block: T, level: Level) -> Option<i128> {
    let (splitter, start) = (Splitter::new(simd), simd.splat_f64s(level.start()));
    let (mut sums, mut leftovers) = ([start; SLOTS], [simd.splat_f64s(0.0); SLOTS]);
    let mut drift = Differences::new(simd);
    block.deal::<S, SLOTS>(
        simd,
        #[inline(always)]
        |slot, term| {
            let leftover = simd.sub_f64s(term, splitter.add(&mut sums[slot], term));
            leftovers[slot] = simd.add_f64s(leftovers[slot], leftover);
            drift.compare(simd, start, sums[slot]);
        },
    );
    if drift.in_binade() {
        return None;
    }
    let [a, b, c, d] = leftovers;
    let leftover = simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)));
    let scale = f64::from_bits(((FRACTION - level.unit() + 1023) as u64) << 52);
    Some((i128::from(level.count(simd, &sums)) << FRACTION) + i128::from((leftover * scale) as i64))
}
