//! Results with a part of its own length from each rank.

use std::ops::Range;

use isofold_core::{Pod, Result};

use super::buffers::{Buffers, fit, segment};
use crate::engine::{Task, Yields};
use crate::transport::{Segment, Step};

/// What arrived from each rank, back to back in rank order.
#[derive(Clone, Debug, PartialEq)]
pub struct PerRank<T> {
    values: Vec<T>,
    offsets: Vec<usize>,
}

impl<T> PerRank<T> {
    /// All the parts, as one slice.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All the parts, as one vector.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Where each rank's part starts in [`values`](Self::values), then where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// What came from `rank`.
    ///
    /// # Panics
    /// If the world has no such rank.
    pub fn part(&self, rank: usize) -> &[T] {
        &self.values[self.offsets[rank]..self.offsets[rank + 1]]
    }

    /// Each rank's part, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.offsets.windows(2).map(|ends| &self.values[ends[0]..ends[1]])
    }
}

/// An operation that sends its counts first, and then its values.
pub(super) struct Counted<T> {
    pub(super) counts: Buffers<usize>,
    pub(super) values: Buffers<T>,
    first_source: usize,
    counts_are_open: bool,
}

impl<T> Default for Counted<T> {
    fn default() -> Self {
        Self {
            counts: Buffers::default(),
            values: Buffers::default(),
            first_source: 0,
            counts_are_open: false,
        }
    }
}

impl<T: Pod> Counted<T> {
    /// Takes the values, and the counts to send. Makes room for a count from each of `sources`.
    pub(super) fn begin(
        &mut self,
        values: Vec<T>,
        counts: &[usize],
        sources: Range<usize>,
    ) -> Result<()> {
        (self.first_source, self.counts_are_open) = (sources.start, true);
        self.values.send = values;
        self.values.sends.clear();
        self.counts.send.clear();
        self.counts.send.extend_from_slice(counts);
        fit(&mut self.counts.receive, sources.len())
    }

    /// Makes room for what the counts announce.
    pub(super) fn expect_values(&mut self) -> Result<()> {
        self.counts_are_open = false;
        let counts = &self.counts.receive;
        fit(
            &mut self.values.receive,
            counts.iter().fold(0, |total, &count| count.saturating_add(total)),
        )?;
        back_to_back::<T>(&mut self.values.receives, self.first_source, counts);
        Ok(())
    }
}

impl<T: Pod> Task for Counted<T> {
    fn has_next_step(&self) -> bool {
        self.counts_are_open
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        self.expect_values()?;
        Ok(self.values.exchange())
    }
}

impl<T: Pod> Yields<Vec<T>> for Counted<T> {
    fn finish(&mut self) -> Vec<T> {
        self.values.finish()
    }
}

impl<T: Pod> Yields<Option<PerRank<T>>> for Counted<T> {
    fn finish(&mut self) -> Option<PerRank<T>> {
        let parts: PerRank<T> = self.finish();
        self.values.is_root.then_some(parts)
    }
}

impl<T: Pod> Yields<PerRank<T>> for Counted<T> {
    fn finish(&mut self) -> PerRank<T> {
        let mut offsets = Vec::with_capacity(self.counts.receive.len() + 1);
        offsets.push(0);
        for (rank, count) in self.counts.receive.iter().enumerate() {
            offsets.push(offsets[rank] + count);
        }
        PerRank { values: self.values.finish(), offsets }
    }
}

/// A segment for each count, with no gaps, for `first_peer` and the ranks after it.
pub(super) fn back_to_back<T>(segments: &mut Vec<Segment>, first_peer: usize, counts: &[usize]) {
    let mut end = 0;
    segments.clear();
    segments.extend(counts.iter().zip(first_peer..).map(|(count, peer)| {
        end += count;
        segment::<T>(peer, end - count..end)
    }));
}
