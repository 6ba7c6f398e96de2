//! Sums a block with no rounding, in floats that act as integers. See `docs/exact-sum.md`.

use std::hint::black_box;

use bytemuck::cast_slice;
use pulp::Simd;

use super::terms::{MOST_SLOTS, Vectors, of_component};
use crate::simd::vendor::is_intel;
use crate::simd::watch::Watch;
use crate::tuning::TERMS_WORTH_A_WATCH_ON_INTEL;

/// The top level starts this many binades above the largest term.
pub(super) const HEADROOM: i32 = 11;
/// Each level is this many binades below the last.
pub(super) const LEVEL_BITS: i32 = 45;
/// The vectors that a block gives each sum, besides a few at its ends. A lower level is not
/// checked, and leaves its binade after 128.
pub(super) const STEPS: usize = 112;

/// A sum that starts at `1.5 * 2^exponent`. In that binade it counts units of `2^(exponent - 52)`.
#[derive(Clone, Copy)]
pub(super) struct Level {
    exponent: i32,
}

impl Level {
    /// Level `depth` under the one at `top`.
    #[inline(always)]
    pub(super) fn new(top: i32, depth: usize) -> Self {
        Self { exponent: (top - LEVEL_BITS * depth as i32).max(f64::MIN_EXP - 1) }
    }

    #[inline(always)]
    pub(super) fn unit(self) -> i32 {
        self.exponent - 52
    }

    #[inline(always)]
    pub(super) fn start(self) -> f64 {
        f64::from_bits(((self.exponent + 1023) as u64) << 52 | 1 << 51)
    }

    /// The units that a component has gained in these sums.
    #[inline(always)]
    pub(super) fn count<S: Simd, T: Vectors>(
        self,
        simd: S,
        sums: &[S::f64s],
        component: usize,
    ) -> i64 {
        let lanes = sums.len() * S::F64_LANES / T::SUMS;
        let bits = if T::SUMS == 1 {
            let mut bits = simd.splat_u64s(0);
            for &sum in sums {
                bits = simd.add_u64s(bits, simd.transmute_u64s_f64s(sum));
            }
            of_component(cast_slice(&[bits]), 1, 0, u64::wrapping_add)
        } else {
            of_component(cast_slice(sums), T::SUMS, component, u64::wrapping_add)
        };
        bits.wrapping_sub(self.start().to_bits().wrapping_mul(lanes as u64)) as i64
    }
}

/// Moves terms into levels.
#[derive(Clone, Copy)]
pub(crate) struct Splitter<S: Simd> {
    simd: S,
    one: S::f64s,
}

impl<S: Simd> Splitter<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { simd, one: simd.splat_f64s(black_box(1.0)) }
    }

    /// Adds `term` to `sum`, and gives the part of it that `sum` could not hold.
    #[inline(always)]
    pub(crate) fn split(self, sum: &mut S::f64s, term: S::f64s) -> S::f64s {
        let gained = self.add(sum, term);
        if S::F64_LANES < 8 {
            return self.simd.sub_f64s(term, gained);
        }
        self.minus(term, gained)
    }

    /// The rounded sum and its error, with half of the work on the multipliers.
    #[inline(always)]
    pub(crate) fn two_sum(self, a: S::f64s, b: S::f64s) -> (S::f64s, S::f64s) {
        let (simd, sum) = (self.simd, self.simd.add_f64s(a, b));
        let gained = self.minus(sum, a);
        (sum, simd.add_f64s(simd.sub_f64s(a, self.minus(sum, gained)), self.minus(b, gained)))
    }

    /// `a - b`, on the multipliers, which some processors have beside their adders.
    #[inline(always)]
    pub(crate) fn minus(self, a: S::f64s, b: S::f64s) -> S::f64s {
        if S::IS_SCALAR {
            self.simd.sub_f64s(a, b)
        } else {
            self.simd.negate_mul_add_e_f64s(b, self.one, a)
        }
    }

    /// Adds `term` to `sum`, and gives the part of it that `sum` gained.
    #[inline(always)]
    fn add(self, sum: &mut S::f64s, term: S::f64s) -> S::f64s {
        let before = std::mem::replace(sum, self.simd.add_f64s(*sum, term));
        self.minus(*sum, before)
    }
}

/// The bits in which some pairs of vectors have differed.
#[derive(Clone, Copy)]
pub(super) struct Differences<S: Simd>(S::f64s);

impl<S: Simd> Differences<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self(simd.splat_f64s(0.0))
    }

    #[inline(always)]
    pub(super) fn compare(&mut self, simd: S, a: S::f64s, b: S::f64s) {
        self.0 = simd.or_f64s(self.0, simd.xor_f64s(a, b));
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        cast_slice::<_, u64>(&[self.0]).iter().fold(0, |bits, lane| bits | lane)
    }

    #[inline(always)]
    pub(super) fn in_binade(self) -> bool {
        self.bits() >> 52 != 0
    }

    #[inline(always)]
    fn in_magnitude(self) -> bool {
        self.bits() << 1 != 0
    }
}

/// The sums of each level after a block, unless the levels cannot hold it. A slot that has had no terms
/// holds the level's start.
pub(super) type LevelSums<S, const LEVELS: usize> =
    Option<[[<S as Simd>::f64s; MOST_SLOTS]; LEVELS]>;

/// The slots that [`sum_block`] deals to.
#[inline(always)]
pub(super) fn block_slots<S: Simd, T: Vectors>(watch: Option<&Watch<S>>, levels: usize) -> usize {
    if watch.is_some() { T::slots(levels) } else { checked_slots::<S, T>(levels) }
}

/// The block has at most [`STEPS`] vectors for each slot, after its unaligned head. A watch is one that
/// [`can_watch`] these levels.
#[inline(always)]
pub(super) fn sum_block<S: Simd, T: Vectors, const LEVELS: usize>(
    simd: S,
    watch: Option<&Watch<S>>,
    block: T,
    top: i32,
) -> LevelSums<S, LEVELS> {
    match watch {
        Some(watch) => sum_watched::<S, T, LEVELS>(simd, watch, block, top),
        None => sum_checked::<S, T, LEVELS>(simd, block, top),
    }
}

/// The slots of [`sum_checked`]. AVX2 has few registers, and its checks need some.
#[inline(always)]
fn checked_slots<S: Simd, T: Vectors>(levels: usize) -> usize {
    T::slots(if S::F64_LANES == 4 { levels.max(3) } else { levels })
}

/// Checks each vector by bit operations.
#[inline(always)]
fn sum_checked<S: Simd, T: Vectors, const LEVELS: usize>(
    simd: S,
    block: T,
    top: i32,
) -> LevelSums<S, LEVELS> {
    let (splitter, start) = (Splitter::new(simd), simd.splat_f64s(Level::new(top, 0).start()));
    let mut sums = [[start; MOST_SLOTS]; LEVELS];
    for depth in 1..LEVELS {
        sums[depth] = [simd.splat_f64s(Level::new(top, depth).start()); MOST_SLOTS];
    }
    let (mut drift, mut loss) = (Differences::new(simd), Differences::new(simd));
    block.deal(
        simd,
        checked_slots::<S, T>(LEVELS),
        #[inline(always)]
        |slot, mut rest| {
            for depth in 0..LEVELS - 1 {
                rest = simd.sub_f64s(rest, splitter.add(&mut sums[depth][slot], rest));
            }
            loss.compare(simd, rest, splitter.add(&mut sums[LEVELS - 1][slot], rest));
            drift.compare(simd, start, sums[0][slot]);
        },
    );
    if drift.in_binade() || loss.in_magnitude() { None } else { Some(sums) }
}

/// Whether so many terms repay the start and the end of a watch.
#[inline(always)]
pub(super) fn is_worth_watching(terms: usize) -> bool {
    terms >= TERMS_WORTH_A_WATCH_ON_INTEL || !is_intel()
}

/// Whether [`sum_watched`] takes these levels. To scale, each unit must have a finite inverse.
#[inline(always)]
pub(super) fn can_watch<S: Simd>(watch: &Watch<S>, top: i32, levels: usize) -> bool {
    !watch.scales() || Level::new(top, levels - 1).unit() > -f64::MAX_EXP
}

/// If no watched step rounds, the sums are right wherever they went on the way.
#[inline(always)]
fn sum_watched<S: Simd, T: Vectors, const LEVELS: usize>(
    simd: S,
    watch: &Watch<S>,
    block: T,
    top: i32,
) -> LevelSums<S, LEVELS> {
    let (slots, power_of_two) =
        (T::slots(LEVELS), |n: i32| f64::from_bits(((n + 1023) as u64) << 52));
    let mut starts = [simd.splat_f64s(0.0); LEVELS];
    let mut sums = [[starts[0]; MOST_SLOTS]; LEVELS];
    for depth in 0..LEVELS {
        // Scaled levels count in ones, and the last in fractions of the one before.
        let is_scaled = watch.scales() && LEVELS > 1;
        let level = if is_scaled {
            Level::new(52, (depth == LEVELS - 1).into())
        } else {
            Level::new(top, depth)
        };
        starts[depth] = simd.splat_f64s(level.start());
        sums[depth] = [starts[depth]; MOST_SLOTS];
    }
    let scales =
        [simd.splat_f64s(power_of_two(52 - top)), simd.splat_f64s(power_of_two(LEVEL_BITS))];
    block.deal(
        simd,
        slots,
        #[inline(always)]
        |slot, mut rest| {
            for depth in 0..LEVELS - 1 {
                rest =
                    watch.split(&mut sums[depth][slot], rest, scales[depth.min(1)], depth % 2 == 0);
            }
            watch.add(&mut sums[LEVELS - 1][slot], rest, slot % 2 == 0);
        },
    );
    let mut drift = Differences::new(simd);
    for depth in 0..LEVELS {
        let unscale = simd.xor_f64s(starts[depth], simd.splat_f64s(Level::new(top, depth).start()));
        for slot in 0..slots {
            drift.compare(simd, starts[depth], sums[depth][slot]);
            sums[depth][slot] = simd.xor_f64s(sums[depth][slot], unscale);
        }
    }
    if watch.take_rounded() || drift.in_binade() { None } else { Some(sums) }
}
