//! Divides items among the ranks.

use std::ops::Range;

/// The part of `count` items that `rank` of `ranks` owns. Parts differ in length by one at most.
pub(crate) fn share(count: usize, rank: usize, ranks: usize) -> Range<usize> {
    count * rank / ranks..count * (rank + 1) / ranks
}
