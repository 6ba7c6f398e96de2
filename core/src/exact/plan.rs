//! Chooses the scale and the number of levels for a block.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Simd;

use super::levels::{HEADROOM, LEVEL_BITS};
use super::terms::{TermSource, Vectors};
use crate::float::BinaryFloat;
use crate::tuning::{BLOCKS_BEFORE_RETRY, MOST_GUESSED_BINADES, SAMPLED_TERMS};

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
    /// The levels of a plan that sorts the terms into bins.
    pub(super) const TOO_WIDE: u16 = u16::MAX;

    /// The plan for the next block.
    #[inline(always)]
    pub(super) fn advance<S: Simd, T: TermSource>(&mut self, simd: S, block: T) {
        self.blocks += u16::from(self.levels > fewest_levels::<T::Float>());
        if self.levels == 0 {
            *self = Self::holding::<T::Float>(Exponents::guess(simd, block));
        } else if self.blocks > BLOCKS_BEFORE_RETRY {
            *self = Self::measure(simd, block);
        }
    }

    /// The cheapest plan that is sure to hold `block`.
    #[inline(always)]
    pub(super) fn measure<S: Simd, T: TermSource>(simd: S, block: T) -> Self {
        Self::holding::<T::Float>(Exponents::of(simd, block))
    }

    #[inline(always)]
    fn holding<F: BinaryFloat>(exponents: Exponents) -> Self {
        let top = exponents.top();
        let last_bit = (exponents.least + 1 - F::PRECISION as i32).max(F::LEAST_EXPONENT);
        let holds = |&levels: &u16| top - 52 - LEVEL_BITS * (i32::from(levels) - 1) <= last_bit;
        let levels = [1, 2, 3, 4, 6].into_iter().find(holds).filter(|_| top < f64::MAX_EXP);
        Self { top, levels: levels.unwrap_or(Self::TOO_WIDE), blocks: 0 }
    }
}

/// One level holds `f32`s of a narrow range. An `f64` is wider than a level.
#[inline(always)]
fn fewest_levels<F: BinaryFloat>() -> u16 {
    if F::PRECISION < LEVEL_BITS as u32 { 1 } else { 2 }
}

/// The binades of the largest term, and of the least that is not zero. A subnormal `f64` counts as the
/// least normal one.
#[derive(Clone, Copy)]
pub(super) struct Exponents {
    pub(super) greatest: i32,
    /// It may be one too low.
    pub(super) least: i32,
}

impl Exponents {
    #[inline(always)]
    pub(super) fn of<S: Simd, T: TermSource>(simd: S, terms: T) -> Self {
        let (mut greatest, mut least) = ([simd.splat_u64s(0)], [simd.splat_u64s(u64::MAX)]);
        terms.deal(
            simd,
            2,
            #[inline(always)]
            |_, term| {
                let magnitude = simd.transmute_u64s_f64s(simd.abs_f64s(term));
                pick_halves(&mut greatest, magnitude, u32::max);
                // A zero wraps to the top.
                pick_halves(&mut least, simd.sub_u64s(magnitude, simd.splat_u64s(1)), u32::min);
            },
        );
        let exponent = |&bits: &u64| (bits >> 52).max(1) as i32 - 1023;
        let greatest = cast_slice(&greatest).iter().map(exponent).fold(i32::MIN, i32::max);
        Self { greatest, least: cast_slice(&least).iter().map(exponent).fold(greatest, i32::min) }
    }

    /// From the first few terms. If those are far apart, the others are probably further.
    #[inline(always)]
    pub(super) fn guess<S: Simd, T: TermSource>(simd: S, terms: T) -> Self {
        let Self { greatest, least } =
            Self::of(simd, terms.part(0..terms.len().min(SAMPLED_TERMS)));
        let margin = ((greatest - least) / 4)
            .min(MOST_GUESSED_BINADES)
            .min(f64::MAX_EXP - 1 - HEADROOM - greatest);
        Self { greatest: greatest + margin.max(0), least }
    }

    /// The top level for the terms. It is out of range for NaN and the infinities.
    #[inline(always)]
    pub(super) fn top(self) -> i32 {
        self.greatest + HEADROOM
    }
}

/// The upper half of each lane has its exponent, and AVX2 has no maximum of 64 bits.
#[inline(always)]
fn pick_halves<V: Pod>(kept: &mut [V; 1], other: V, pick: fn(u32, u32) -> u32) {
    for (kept, &other) in cast_slice_mut(kept).iter_mut().zip(cast_slice(&[other])) {
        *kept = pick(*kept, other);
    }
}
