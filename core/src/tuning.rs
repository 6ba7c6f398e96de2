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

/// The most binades that are added to that guess, for a sample of a wide range.
pub(crate) const MOST_GUESSED_BINADES: i32 = 16;

/// Fewer levels are tried again after this many blocks, in case the data has narrowed.
pub(crate) const BLOCKS_BEFORE_RETRY: u16 = 32;

/// Fewer terms of a wide range are quicker to add one at a time than to sort into bins.
pub(crate) const TERMS_WORTH_BINS: usize = 128;

/// A final value of fewer terms is estimated at once, which needs no accumulator.
pub(crate) const TERMS_WORTH_AN_ACCUMULATOR: usize = 8192;

/// Terms of more bytes are taken to come from memory, whose wait hides some arithmetic.
pub(crate) const UNCACHED_BYTES: usize = if cfg!(test) { 1 << 20 } else { 16 << 20 };

/// The streams in which AVX2 reads those, over all the arrays, and how far ahead it prefetches each.
pub(crate) const STREAMS: usize = 4;
pub(crate) const PREFETCHED_STREAM_BYTES: usize = 512;

/// The most levels that take no longer than an estimate does.
pub(crate) fn levels_as_cheap_as_an_estimate(
    bytes: usize,
    is_watched: bool,
    is_streamed: bool,
) -> u16 {
    match (bytes, is_watched, is_streamed) {
        (8, _, true) => 3,
        (8, true, _) | (_, true, true) => 2,
        _ => 0,
    }
}

/// How far ahead a loop prefetches, if it reads in order. A long fold takes a cache line as its vector.
/// With AVX-512 and only AVX2's 2 KiB, a partial of wide data from memory is an eighth slower.
pub(crate) const PREFETCHED_VECTORS: usize = 64;

/// Fewer terms are quicker to check by bit operations on Intel, where clearing the inexact flag and
/// putting it back takes about 100 ns.
pub(crate) const TERMS_WORTH_A_WATCH_ON_INTEL: usize = 640;

/// Past this a plain loop takes one cache line a turn. It then reads memory a fifth faster on Zen 4.
pub(crate) const STREAMED_BYTES: usize = 32 << 20;

/// The columns that are summed side by side across ranks.
pub(crate) const COLUMNS: usize = 128;

/// Terms that are computed or gathered for many sums come in blocks of this size.
pub(crate) const LENT_BYTES: usize = 8 << 10;

/// How far ahead the short rows of a strided array are prefetched, in terms.
pub(crate) const PREFETCHED_ROW_TERMS: usize = 512;

/// The short segments that share one call of the SIMD loop.
pub(crate) const SEGMENTS_AT_ONCE: usize = 144;

/// Their terms, at most. Longer blocks are no faster.
pub(crate) const SHORT_SEGMENT_TERMS: usize = 320;

/// Pairs take a block of fewer terms quicker one by one than in vectors.
pub(crate) const TERMS_WORTH_VECTORS: usize = 16;

/// The longest segment that is summed in pairs, one term at a time. The levels take longer ones.
pub(crate) const PAIRED_TERMS: usize = 48;

/// The floats of a row that are summed side by side: long enough for the processor's prefetcher.
pub(crate) const LANES: usize = 1024;

/// The rows that are added for each load and store of those sums.
pub(crate) const ROWS_AT_ONCE: usize = 8;

/// Fewer rows than this do not repay the setting up and the rounding of four floats for each sum.
pub(crate) const ROWS_WORTH_WIDE_LANES: usize = 16;

/// How far ahead each of those rows is prefetched, in floats.
pub(crate) const PREFETCHED_LANES: usize = 64;

/// The room for the partials of any other operator, side by side.
pub(crate) const PARTIAL_LANE_BYTES: usize = 64 << 10;

/// Narrow rows are joined up to this length, which repays the call for each.
pub(crate) const NARROW_ROW_TERMS: usize = 256;

/// A result's runs of terms that are shorter are taken in rows, with those of other results.
pub(crate) const SHORTEST_FOLDED_RUN: usize = 64;

/// How far ahead a scatter prefetches its pairs: about the latency of the last-level cache.
pub(crate) const PREFETCHED_PLACES: usize = 32;

/// Spills go to their pairs so many at a time. The others are sorted and added up whenever they have
/// doubled, once there are as many.
pub(crate) const SPILLS_BEFORE_COMPACTING: usize = 4096;
