//! Sizes and thresholds. None of them changes a result.

/// A block that is read twice stays in the first-level cache if it is no larger than this.
pub(crate) const CACHED_BYTES: usize = 16 << 10;

/// The terms of one member that are copied out of tuples at a time.
pub(crate) const MEMBER_TERMS: usize = 512;

/// The terms that are compared with an extreme at a time, in search of its id.
pub(crate) const SEARCHED_TERMS: usize = 64;

/// The terms that are gathered from an iterator for one call of the SIMD loop.
pub(crate) const GATHERED_TERMS: usize = 256;

/// Fewer terms than this are quicker to add one at a time than to set up the levels for.
pub(crate) const FEW_TERMS: usize = 12;

/// The terms from which the scale of the first block is guessed.
pub(crate) const SAMPLED_TERMS: usize = 16;

/// Fewer levels are tried again after this many blocks, in case the data has narrowed.
pub(crate) const BLOCKS_BEFORE_RETRY: u16 = 32;

/// How far ahead AVX2 loops prefetch. Their processors gain by it, and those with AVX-512 lose.
pub(crate) const PREFETCHED_BYTES: usize = 2 << 10;

/// Past this a plain loop takes one cache line a turn. It then reads memory a fifth faster on Zen 4.
pub(crate) const STREAMED_BYTES: usize = 32 << 20;

/// The columns that are summed side by side across ranks.
pub(crate) const COLUMNS: usize = 128;
