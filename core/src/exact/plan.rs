//! Chooses the scale and the number of levels for a block.

use super::levels::{HEADROOM, LEVEL_BITS};
use super::terms::Terms;
use crate::float::Float;
use crate::tuning::{BLOCKS_BEFORE_RETRY, SAMPLED_TERMS};

/// What worked for the last block. It is a guess for the next, and never affects a result.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Plan {
    /// The exponent of the top level.
    pub(super) top: i32,
    /// 0 before the first block.
    pub(super) levels: u16,
    blocks: u16,
}

impl Plan {
    pub(super) const NONE: Self = Self { top: 0, levels: 0, blocks: 0 };
    /// The levels of a plan that adds each term to the accumulator by itself.
    pub(super) const TOO_WIDE: u16 = u16::MAX;

    /// The plan for the next block.
    #[inline(always)]
    pub(super) fn advance<T: Terms>(&mut self, block: T) {
        let fewest = fewest_levels::<T::Float>();
        self.blocks += u16::from(self.levels > fewest);
        if self.levels == 0 {
            let top = guess_top(block).min(f64::MAX_EXP - 1);
            *self = Self { top, levels: fewest, blocks: 0 };
        } else if self.blocks > BLOCKS_BEFORE_RETRY {
            *self = Self::measure(block);
        }
    }

    /// The cheapest plan that is sure to hold `block`.
    #[inline(always)]
    pub(super) fn measure<T: Terms>(block: T) -> Self {
        let (mut greatest, mut least) = (0, u64::MAX);
        for term in block.iter() {
            greatest = greatest.max(term.magnitude_bits());
            // A zero wraps to the top. The others can only look smaller, which is safe.
            least = least.min(term.magnitude_bits().wrapping_sub(1));
        }
        let top = top_for::<T::Float>(greatest);
        let last_bit = exponent::<T::Float>(least.min(greatest)) - (T::Float::PRECISION as i32 - 1);
        let holds = |&levels: &u16| top - 52 - LEVEL_BITS * (i32::from(levels) - 1) <= last_bit;
        let levels = [1, 2, 3, 4, 6].into_iter().find(holds).filter(|_| top < f64::MAX_EXP);
        Self { top, levels: levels.unwrap_or(Self::TOO_WIDE), blocks: 0 }
    }
}

/// One level holds `f32`s of a narrow range. An `f64` is wider than a level.
#[inline(always)]
fn fewest_levels<F: Float>() -> u16 {
    if F::PRECISION < LEVEL_BITS as u32 { 1 } else { 2 }
}

/// The exponent of a magnitude's binade. Subnormal numbers count as the least normal one.
#[inline(always)]
fn exponent<F: Float>(magnitude: u64) -> i32 {
    (magnitude >> (F::PRECISION - 1)).max(1) as i32 + F::LEAST_EXPONENT + F::PRECISION as i32 - 2
}

/// The top level for terms up to this magnitude. It is out of range for NaN and the infinities.
#[inline(always)]
fn top_for<F: Float>(magnitude: u64) -> i32 {
    if magnitude < F::INFINITY_BITS { exponent::<F>(magnitude) + HEADROOM } else { f64::MAX_EXP }
}

#[inline(always)]
pub(super) fn measure_top<T: Terms>(terms: T) -> i32 {
    let mut greatest = 0;
    for term in terms.iter() {
        greatest = greatest.max(term.magnitude_bits());
    }
    top_for::<T::Float>(greatest)
}

#[inline(always)]
pub(super) fn guess_top<T: Terms>(terms: T) -> i32 {
    if terms.len() >= SAMPLED_TERMS {
        measure_top(terms.part(0..SAMPLED_TERMS))
    } else {
        measure_top(terms)
    }
}
