//! The partial's words, format 1. Users store them, and `docs/partial-words.md` fixes the layout.

use super::accumulator::{
    Accumulator, DIGITS, SAW_MINUS_INFINITY, SAW_MINUS_ZERO, SAW_NAN, SAW_OTHER_TERM,
    SAW_PLUS_INFINITY,
};
use super::{ExactSum, ExactTerm};
use crate::error::invalid;
use crate::{Dot, Result};

/// The number of [a partial's words](ExactSum::to_words), which is `ISOFOLD_WORDS` in C and Fortran.
pub const PARTIAL_WORDS: usize = DIGITS + COUNTS.len();

/// The flag that each word after the digits counts.
const COUNTS: [u64; 5] =
    [SAW_OTHER_TERM, SAW_MINUS_ZERO, SAW_PLUS_INFINITY, SAW_MINUS_INFINITY, SAW_NAN];
const INFINITIES: u64 = SAW_PLUS_INFINITY | SAW_MINUS_INFINITY;
const MOST_PARTIALS: i64 = 1 << 24;
const LARGEST_DIGIT: i64 = u32::MAX as i64;

impl<T: ExactTerm + Dot<PartialSum = Self>> ExactSum<T> {
    /// The sum as C, Fortran and Python hold it, in a format that every later release reads.
    ///
    /// The words depend on the terms alone, and are the same for `f32` and `f64`. All zeros is the sum
    /// of no terms. Adding up to 2^24 of these word by word, as `MPI_SUM` does, merges them.
    ///
    /// ```
    /// # use isofold_core::ExactSum;
    /// let [a, b] = [[1e100, 0.5], [-1e100, 0.25]].map(|terms| ExactSum::<f64>::from_iter(terms).to_words());
    /// let both = std::array::from_fn(|word| a[word] + b[word]);
    /// assert_eq!(ExactSum::<f64>::from_words(&both)?.value(), 0.75);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    pub fn to_words(&self) -> [i64; PARTIAL_WORDS] {
        let [digits @ .., flags] = self.0.as_ref()[0].to_words();
        // What else was seen depends on the order of the terms, and changes no later result.
        let deciding = match flags & (SAW_NAN | INFINITIES) {
            0 if flags & SAW_OTHER_TERM != 0 => SAW_OTHER_TERM,
            0 => flags,
            infinity @ (SAW_PLUS_INFINITY | SAW_MINUS_INFINITY) => infinity,
            _ => SAW_NAN,
        };
        let mut words = [0; PARTIAL_WORDS];
        if deciding == SAW_OTHER_TERM {
            words[..DIGITS].copy_from_slice(bytemuck::cast_slice(&digits));
        }
        words[DIGITS..].copy_from_slice(&COUNTS.map(|flag| i64::from(flag == deciding)));
        words
    }

    /// Reads what [`to_words`](Self::to_words) gave, or the sum of up to 2^24 of those. Any other
    /// words are an error.
    pub fn from_words(words: &[i64; PARTIAL_WORDS]) -> Result<Self> {
        if let Some(problem) = problem_of(words) {
            let message = format!("these are not the words of any sum: {problem}");
            return Err(invalid(message));
        }
        let seen = COUNTS.iter().zip(&words[DIGITS..]).filter(|&(_, &count)| count > 0);
        let flags = seen.map(|(flag, _)| flag).sum();
        let (digits, mut sum) = (std::array::from_fn(|place| words[place]), Self::new());
        sum.0.as_mut()[0] = Accumulator::of_digits(digits, words[DIGITS] as u32, flags);
        Ok(sum)
    }

    /// The sum of the negated terms. A sum cannot tell terms that were all `+0.0` from others that
    /// cancel, so none of these counts as `-0.0`.
    #[doc(hidden)]
    #[must_use]
    pub fn negated(mut self) -> Self {
        self.0.as_mut()[0].negate();
        self
    }

    /// The same sum, to be rounded to another type.
    #[doc(hidden)]
    pub fn cast<U: ExactTerm + Dot>(&self) -> ExactSum<U> {
        let mut sum = ExactSum::<U>::new();
        sum.0.as_mut().copy_from_slice(self.0.as_ref());
        sum
    }
}

fn problem_of(words: &[i64; PARTIAL_WORDS]) -> Option<String> {
    let counts = &words[DIGITS..];
    if let Some(place) = counts.iter().position(|&count| count < 0) {
        return Some(format!("word {} is a count, and is {}", DIGITS + place, counts[place]));
    }
    let partials: i128 = counts.iter().copied().map(i128::from).sum();
    if partials > MOST_PARTIALS.into() {
        return Some(format!("they count {partials} partials, and the limit is {MOST_PARTIALS}"));
    }
    let most = counts[0] * LARGEST_DIGIT;
    let least = |place| if place == DIGITS - 1 { -most } else { 0 };
    // With no branch and no comparison, for the sake of vectors.
    let signs =
        words[..DIGITS - 1].iter().fold(0, |signs, &word| signs | word | most.wrapping_sub(word));
    if signs >= 0 && (-most..=most).contains(&words[DIGITS - 1]) {
        return None;
    }
    let place = (0..DIGITS).find(|&place| !(least(place)..=most).contains(&words[place]))?;
    Some(format!("word {place} is {}, outside {} to {most}", words[place], least(place)))
}
