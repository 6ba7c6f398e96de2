//! A sum as two floats. It holds ordinary terms exactly, and says what it cannot hold.

use bytemuck::{Pod, Zeroable};

use crate::exact::accumulator::Accumulator;
use crate::exact::two_sum;

/// 2^900. A device's atomic additions cannot be undone, so what it adds stays below this, and no
/// count of terms can overflow.
pub const LARGE: f64 = f64::from_bits((1023 + 900) << 52);

/// The number `high + low`. Both are finite, unless it is flagged.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Pair {
    pub(crate) high: f64,
    /// `-0.0` only while there are no terms.
    pub(crate) low: f64,
}

// SAFETY: it is two floats, with no padding.
unsafe impl Zeroable for Pair {}
// SAFETY: as above.
unsafe impl Pod for Pair {}

impl Pair {
    /// The sum of no terms.
    pub const EMPTY: Self = Self { high: -0.0, low: -0.0 };
    /// Stands for a sum that a pair has failed to hold.
    pub(crate) const FLAGGED: Self = Self { high: 0.0, low: f64::NAN };

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.low.to_bits() == Self::EMPTY.low.to_bits()
    }

    #[inline(always)]
    pub(crate) fn is_flagged(self) -> bool {
        self.low.is_nan()
    }

    /// The new pair, and what it has lost: NaN after an overflow, or for a term that is not finite.
    #[inline(always)]
    pub fn plus(self, term: f64) -> (Self, f64) {
        let (high, error) = two_sum(self.high, term);
        let (low, lost) = two_sum(self.low, error);
        (Self { high, low }, lost)
    }

    /// As `plus`, but quicker, since it only says whether anything is lost: by bits below the sign.
    #[inline(always)]
    pub(crate) fn try_plus(self, term: f64) -> (Self, u64) {
        let (high, error) = two_sum(self.high, term);
        let low = self.low + error;
        // Taking away the larger operand is exact, and gives back the other unless the sum rounded.
        let differences = ((low - self.low).to_bits() ^ error.to_bits())
            | ((low - error).to_bits() ^ self.low.to_bits());
        (Self { high, low }, differences)
    }

    /// Adds a term, and gives `spill` whatever the pair cannot hold.
    #[inline(always)]
    pub(crate) fn add(&mut self, term: f64, spill: impl FnOnce(f64)) {
        match self.plus(term) {
            (sum, 0.0) => *self = sum,
            (_, lost) if lost.is_nan() => spill(term),
            (sum, lost) => {
                *self = sum;
                spill(lost);
            }
        }
    }

    /// Adds the terms of another. The result stays below [`LARGE`].
    #[inline(always)]
    pub(crate) fn absorb(&mut self, other: Self, mut spill: impl FnMut(f64)) {
        if self.is_empty() && !other.is_flagged() {
            *self = other;
        } else if !other.is_empty() {
            self.add(other.high, &mut spill);
            if other.low != 0.0 {
                self.add(other.low, &mut spill);
            }
        }
        if self.high.abs().max(self.low.abs()) >= LARGE {
            [self.high, self.low].into_iter().for_each(spill);
            *self = Self::zeroed();
        }
    }

    pub(crate) fn add_to(self, sum: &mut Accumulator) {
        if !self.is_empty() {
            sum.add(self.high);
        }
        if self.low != 0.0 {
            sum.add(self.low);
        }
    }

    #[inline(always)]
    pub(crate) fn to_f64(self) -> f64 {
        // The other zero leaves a sum of `-0.0` as it is, and makes that of no terms `+0.0`.
        self.high + if self.low == 0.0 { -self.low } else { self.low }
    }

    /// Rounds to odd first, which the second rounding cannot tell from the true sum.
    #[inline(always)]
    pub(crate) fn to_f32(self) -> f32 {
        let (nearest, error) = (self.to_f64().to_bits(), two_sum(self.high, self.low).1);
        let is_inexact = error != 0.0;
        let is_too_large = is_inexact && (nearest ^ error.to_bits()) >> 63 != 0;
        f64::from_bits((nearest - u64::from(is_too_large)) | u64::from(is_inexact)) as f32
    }
}
