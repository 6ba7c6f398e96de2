//! One integer that is wide enough for any sum of `f64`s. `docs/exact-sum.md` has the method.

use super::plan::Plan;
use super::rounding::round;
use crate::float::BinaryFloat;

/// Digit `i` weighs `2^(32 i - 1074)`.
pub const DIGITS: usize = 68;
/// A term was NaN.
pub const SAW_NAN: u64 = 1;
/// A term was `+inf`.
pub const SAW_PLUS_INFINITY: u64 = 2;
/// A term was `-inf`.
pub const SAW_MINUS_INFINITY: u64 = 4;
/// A term was `-0.0`. It may be left unset once another term has been seen.
pub const SAW_MINUS_ZERO: u64 = 8;
/// A term was not `-0.0`.
pub const SAW_OTHER_TERM: u64 = 16;

/// Two accumulators below this load can be added with no overflow.
const LOAD_LIMIT: u32 = 1 << 30;
/// What a [`SplitTerm`] adds to the load.
const TERM_LOAD: u32 = 1 << 20;

/// An exact sum of floats. Its words are 32-bit digits whose carries have been put off.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Accumulator {
    digits: [i64; DIGITS],
    /// No word is larger than `load * 2^32`.
    load: u32,
    flags: u32,
    pub(super) plan: Plan,
}

/// A finite term as what it adds to two adjacent words.
#[derive(Clone, Copy)]
struct SplitTerm {
    digit: u64,
    low: i64,
    high: i64,
}

impl SplitTerm {
    #[inline(always)]
    fn of<F: BinaryFloat>(term: F) -> Self {
        let magnitude = term.magnitude_bits();
        let field = (magnitude >> (F::PRECISION - 1)).saturating_sub(1);
        let mantissa = (magnitude - (field << (F::PRECISION - 1))) as i64;
        let signed = if term.bits() == magnitude { mantissa } else { -mantissa };
        let place = field + (F::LEAST_EXPONENT - f64::LEAST_EXPONENT) as u64;
        let shift = place % 32;
        Self { digit: place / 32, low: signed << shift & 0xffff_ffff, high: signed >> (32 - shift) }
    }
}

impl Accumulator {
    pub(crate) const ZERO: Self = Self { digits: [0; DIGITS], load: 0, flags: 0, plan: Plan::NONE };

    /// Takes a device's digits and flags.
    pub(super) fn from_words(words: &[u64]) -> Self {
        let digits = std::array::from_fn(|index| words[index] as i64);
        let mut sum = Self { digits, flags: words[DIGITS] as u32, ..Self::ZERO };
        sum.settle();
        sum
    }

    /// No digit is larger than `load * 2^32`, and `load` is far below the limit.
    pub(super) fn of_digits(digits: [i64; DIGITS], load: u32, flags: u64) -> Self {
        Self { digits, load, flags: flags as u32, ..Self::ZERO }
    }

    pub(super) fn negate(&mut self) {
        self.digits = self.digits.map(|digit| -digit);
        let opposites = [
            (SAW_NAN, SAW_NAN),
            (SAW_PLUS_INFINITY, SAW_MINUS_INFINITY),
            (SAW_MINUS_INFINITY, SAW_PLUS_INFINITY),
            (SAW_MINUS_ZERO | SAW_OTHER_TERM, SAW_OTHER_TERM),
        ];
        let seen = opposites.into_iter().filter(|&(flags, _)| self.saw(flags));
        self.flags = seen.map(|(_, opposite)| opposite as u32).sum();
    }

    /// Its digits, carried, and then its flags.
    pub(crate) fn to_words(mut self) -> [u64; DIGITS + 1] {
        self.settle();
        std::array::from_fn(|index| {
            self.digits.get(index).map_or(self.flags.into(), |&digit| digit as u64)
        })
    }

    #[inline(always)]
    pub(crate) fn saw(&self, flags: u64) -> bool {
        u64::from(self.flags) & flags != 0
    }

    #[inline(always)]
    pub(super) fn note(&mut self, flag: u64) {
        self.flags |= flag as u32;
    }

    #[inline(always)]
    pub(crate) fn add<F: BinaryFloat>(&mut self, term: F) {
        if term.magnitude_bits() >= F::INFINITY_BITS {
            return self.note(match term.bits() {
                _ if term.magnitude_bits() > F::INFINITY_BITS => SAW_NAN,
                bits if bits == F::INFINITY_BITS => SAW_PLUS_INFINITY,
                _ => SAW_MINUS_INFINITY,
            });
        }
        self.note(if term.bits() == F::SIGN_BIT { SAW_MINUS_ZERO } else { SAW_OTHER_TERM });
        self.add_finite([term].into_iter());
    }

    /// Adds at most 256 terms, and leaves the flags to the caller.
    #[inline(always)]
    pub(super) fn add_finite<F: BinaryFloat>(&mut self, terms: impl ExactSizeIterator<Item = F>) {
        let load = terms.len() as u32 * TERM_LOAD;
        for SplitTerm { digit, low, high } in terms.map(SplitTerm::of) {
            let digit = digit as usize % 64;
            self.digits[digit] += low;
            self.digits[digit + 1] += high;
        }
        self.take_load(load);
    }

    /// Adds `value * 2^exponent`, and leaves the flags to the caller.
    #[inline(always)]
    pub(super) fn add_scaled(&mut self, value: i64, exponent: i32) {
        let place = (exponent - f64::LEAST_EXPONENT) as usize;
        let (digit, shifted) = (place / 32 % 64, i128::from(value) << (place % 32));
        self.digits[digit] += i64::from(shifted as u32);
        self.digits[digit + 1] += i64::from((shifted >> 32) as u32);
        self.digits[digit + 2] += (shifted >> 64) as i64;
        self.take_load(1);
    }

    /// The same, for an exponent of up to 972.
    pub(super) fn add_wide(&mut self, value: i128, exponent: i32) {
        let place = (exponent - f64::LEAST_EXPONENT) as usize;
        for (part, digit) in (0..4).zip(place / 32..) {
            let rest = value >> (32 * part);
            let shifted =
                if part < 3 { i64::from(rest as u32) } else { rest as i64 } << (place % 32);
            self.digits[digit] += shifted & 0xffff_ffff;
            self.digits[digit + 1] += shifted >> 32;
        }
        self.take_load(2);
    }

    #[inline(always)]
    pub(crate) fn merge(&mut self, other: &Self) {
        for index in 0..DIGITS {
            self.digits[index] += other.digits[index];
        }
        self.flags |= other.flags;
        self.take_load(other.load);
    }

    #[inline(always)]
    fn take_load(&mut self, load: u32) {
        self.load += load;
        if self.load >= LOAD_LIMIT {
            self.settle();
        }
    }

    /// Adds a finite `term` that stands for itself times `2^(32 shift)`.
    pub(crate) fn add_shifted(&mut self, term: f64, shift: usize) {
        let SplitTerm { digit, low, high } = SplitTerm::of(term);
        self.digits[digit as usize + shift] += low;
        self.digits[digit as usize + shift + 1] += high;
        self.note(SAW_OTHER_TERM);
        self.take_load(TERM_LOAD);
    }

    /// The place and the value of each digit that is not zero. They have either sign, so that a
    /// negative sum has no more of them than a positive one.
    pub(crate) fn balanced_digits(&self) -> impl Iterator<Item = (usize, i64)> {
        let digits = self.digits.into_iter().enumerate().scan(0, |carry, (place, word)| {
            let total = word + *carry;
            let digit = if place == DIGITS - 1 { total } else { i64::from(total as i32) };
            *carry = (total - digit) >> 32;
            Some((place, digit))
        });
        digits.filter(|&(_, digit)| digit != 0)
    }

    /// Passes the carries up.
    #[cold]
    #[inline(never)]
    fn settle(&mut self) {
        let [digits @ .., top] = &mut self.digits;
        *top += digits.iter_mut().fold(0, |carry, word| {
            let sum = *word + carry;
            *word = sum & 0xffff_ffff;
            sum >> 32
        });
        // That takes 2^78 of the largest terms, so only a sum merged with itself over and over.
        if top.unsigned_abs() >= 1 << 32 {
            let infinity =
                if std::mem::take(top) > 0 { SAW_PLUS_INFINITY } else { SAW_MINUS_INFINITY };
            self.note(infinity);
        }
        self.load = 1;
    }

    pub(crate) fn value<F: BinaryFloat>(&self) -> F {
        if self.saw(SAW_NAN | SAW_PLUS_INFINITY | SAW_MINUS_INFINITY) {
            return match [SAW_NAN, SAW_PLUS_INFINITY, SAW_MINUS_INFINITY].map(|flag| self.saw(flag))
            {
                [false, true, false] => F::with_bits(F::INFINITY_BITS),
                [false, false, true] => F::with_bits(F::INFINITY_BITS | F::SIGN_BIT),
                _ => F::CANONICAL_NAN,
            };
        }

        // Most sums use a few digits in the middle.
        let groups = self.digits.as_chunks::<4>().0;
        let in_use = |[a, b, c, d]: &[i64; 4]| a | b | c | d != 0;
        let Some(first) = groups.iter().position(in_use).map(|group| 4 * group) else {
            let minus = self.saw(SAW_MINUS_ZERO) && !self.saw(SAW_OTHER_TERM);
            return F::with_bits(if minus { F::SIGN_BIT } else { 0 });
        };
        let mut end = groups.iter().rposition(in_use).map_or(first, |group| 4 * group + 4);

        let (mut settled, mut carry) = ([0; DIGITS], 0);
        for (digit, word) in settled[first..end].iter_mut().zip(&self.digits[first..]) {
            *digit = (word + carry) as u32;
            carry = (word + carry) >> 32;
        }
        let mut leading = i128::from(carry);
        while end > first && leading.unsigned_abs() < 1 << 64 {
            end -= 1;
            leading = leading << 32 | i128::from(settled[end]);
        }
        let inexact = settled[first..end].iter().any(|&digit| digit != 0);
        round(leading, inexact, 32 * end as i32 + f64::LEAST_EXPONENT)
    }
}
