//! The numbers that elements are made of: their order, and their plain arithmetic.

use std::hint::black_box;

use bytemuck::Pod;

use crate::float::BinaryFloat;
use crate::reduction::Words;
use crate::simd::vendor::is_intel;
use crate::simd::{self, prefetch, split_at_line, vectorize};
use crate::tuning::{PREFETCHED_VECTORS, STREAMED_BYTES};
use crate::{HpReal, LongDouble};

/// The kinds of `Component`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its type")]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    HpReal,
    LongDouble,
}

/// One number of an element. `MAX` chooses between a maximum and a minimum throughout.
pub trait Component: Pod {
    const SCALAR: Scalar;
    type Key: Ord + Copy;

    /// What a selection gives for no terms.
    fn worst<const MAX: bool>() -> Self;

    /// A selection keeps the least key. NaN has the least of all.
    fn key<const MAX: bool>(self) -> Self::Key;

    /// Reads a key that a device wrote. It writes all ones for no terms.
    fn from_key_words<const MAX: bool>(words: &mut dyn Words) -> Self;

    /// Reads a plain sum that a device wrote.
    fn from_sum_words(words: &mut dyn Words) -> Self;

    /// A wrapping or a rounded sum.
    fn plus(self, other: Self) -> Self;

    /// The same value, with one spelling of NaN and of padding.
    #[inline(always)]
    fn canonical(self) -> Self {
        self
    }

    #[inline(always)]
    fn pick<const MAX: bool>(self, other: Self) -> Self {
        if other.key::<MAX>() < self.key::<MAX>() { other } else { self }.canonical()
    }

    fn extreme<const MAX: bool>(terms: &[Self]) -> Self {
        fold(terms, Self::worst::<MAX>(), Self::pick::<MAX>)
    }

    fn plain_sum(terms: &[Self]) -> Self {
        fold(terms, Self::zeroed(), Self::plus)
    }
}

/// The compiler vectorizes this for integers.
#[inline(always)]
pub(crate) fn fold<C: Copy>(terms: &[C], identity: C, combine: impl Fn(C, C) -> C + Copy) -> C {
    let (head, mut body) = split_at_line(terms);
    vectorize(
        #[inline(always)]
        || {
            let mut total = identity;
            for &term in head {
                total = combine(total, term);
            }
            if size_of_val(body) > STREAMED_BYTES {
                let (len, mut lanes) = (64 / size_of::<C>(), [identity; 64]);
                let lines = body.chunks_exact(len);
                body = lines.remainder();
                let prefetches = is_intel();
                for line in lines {
                    if prefetches {
                        prefetch(line.as_ptr().wrapping_add(PREFETCHED_VECTORS * len), len);
                    }
                    // The black box keeps the loop from being unrolled.
                    for (lane, &term) in lanes.iter_mut().zip(&black_box(line)[..len]) {
                        *lane = combine(*lane, term);
                    }
                }
                total = lanes[..len].iter().copied().fold(total, combine);
            }
            for &term in body {
                total = combine(total, term);
            }
            total
        },
    )
}

macro_rules! integers {
    ($($type:ident: $scalar:expr),*) => {$(
        impl Component for $type {
            const SCALAR: Scalar = $scalar;
            type Key = Self;

            #[inline(always)]
            fn worst<const MAX: bool>() -> Self {
                if MAX { Self::MIN } else { Self::MAX }
            }

            #[inline(always)]
            fn key<const MAX: bool>(self) -> Self {
                if MAX { !self } else { self }
            }

            fn from_key_words<const MAX: bool>(words: &mut dyn Words) -> Self {
                match words.word() {
                    u64::MAX => Self::worst::<MAX>(),
                    key => ((key ^ u64::from(Self::MIN != 0) << 63) as Self).key::<MAX>(),
                }
            }

            fn from_sum_words(words: &mut dyn Words) -> Self {
                words.word() as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn pick<const MAX: bool>(self, other: Self) -> Self {
                if MAX { self.max(other) } else { self.min(other) }
            }
        }
    )*};
}

integers! {
    i8: Scalar::I8, i16: Scalar::I16, i32: Scalar::I32, i64: Scalar::I64,
    u8: Scalar::U8, u16: Scalar::U16, u32: Scalar::U32, u64: Scalar::U64,
    isize: if isize::BITS == 64 { Scalar::I64 } else { Scalar::I32 },
    usize: if usize::BITS == 64 { Scalar::U64 } else { Scalar::U32 }
}

macro_rules! floats {
    ($($type:ident: $scalar:ident, $bits:ident, $signed:ident;)*) => {$(
        impl Component for $type {
            const SCALAR: Scalar = Scalar::$scalar;
            type Key = $bits;

            #[inline(always)]
            fn worst<const MAX: bool>() -> Self {
                if MAX { Self::NEG_INFINITY } else { Self::INFINITY }
            }

            #[inline(always)]
            fn key<const MAX: bool>(self) -> $bits {
                let bits = self.to_bits();
                let flip = (bits as $signed >> ($bits::BITS - 1)) as $bits | Self::SIGN_BIT as $bits;
                if self.is_nan() { 0 } else { (bits ^ flip).key::<MAX>() }
            }

            fn from_key_words<const MAX: bool>(words: &mut dyn Words) -> Self {
                let key = words.word();
                let (rank, sign) = ((key as $bits).key::<MAX>(), Self::SIGN_BIT as $bits);
                match key {
                    0 => Self::NAN,
                    u64::MAX => Self::worst::<MAX>(),
                    _ => Self::from_bits(if rank >= sign { rank ^ sign } else { !rank }),
                }
            }

            fn from_sum_words(words: &mut dyn Words) -> Self {
                (f64::from_bits(words.word()) as Self).canonical()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn canonical(self) -> Self {
                if self.is_nan() { Self::NAN } else { self }
            }

            fn extreme<const MAX: bool>(terms: &[Self]) -> Self {
                // These two are compiled once, here, with optimization.
                fn min(terms: &[$type]) -> $type {
                    simd::extreme::extreme::<_, false>(terms)
                }
                fn max(terms: &[$type]) -> $type {
                    simd::extreme::extreme::<_, true>(terms)
                }
                if MAX { max(terms) } else { min(terms) }
            }

            fn plain_sum(terms: &[Self]) -> Self {
                simd::plain::sum(terms)
            }
        }
    )*};
}

floats! {
    f32: F32, u32, i32;
    f64: F64, u64, i64;
}

impl Component for HpReal {
    const SCALAR: Scalar = Scalar::HpReal;
    type Key = [u64; 2];

    fn worst<const MAX: bool>() -> Self {
        Self::from(f64::worst::<MAX>())
    }

    #[inline(always)]
    fn key<const MAX: bool>(self) -> [u64; 2] {
        [self.high.key::<MAX>(), self.low.key::<MAX>()]
    }

    fn from_key_words<const MAX: bool>(words: &mut dyn Words) -> Self {
        let high = f64::from_key_words::<MAX>(words);
        Self { high, low: f64::from_key_words::<MAX>(words) }.canonical()
    }

    fn from_sum_words(words: &mut dyn Words) -> Self {
        Self::new(f64::from_sum_words(words), f64::from_sum_words(words)).canonical()
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn canonical(self) -> Self {
        let low = if self.high.is_finite() { self.low.canonical() } else { 0.0 };
        Self { high: self.high.canonical(), low }
    }
}

impl Component for LongDouble {
    const SCALAR: Scalar = Scalar::LongDouble;
    type Key = u128;

    fn worst<const MAX: bool>() -> Self {
        Self::from(f64::worst::<MAX>())
    }

    fn key<const MAX: bool>(self) -> u128 {
        match self.is_nan() {
            true => 0,
            false if MAX => !self.rank(),
            false => self.rank(),
        }
    }

    fn from_key_words<const MAX: bool>(words: &mut dyn Words) -> Self {
        Self::from_sum_words(words)
    }

    fn from_sum_words(_: &mut dyn Words) -> Self {
        unreachable!("devices refuse LongDouble")
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn canonical(self) -> Self {
        if self.is_nan() { Self::from(f64::NAN) } else { self.without_padding() }
    }
}
