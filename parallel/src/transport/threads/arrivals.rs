//! The steps that the ranks bring to a collective, and the copying and reducing that they ask for.

use std::mem::MaybeUninit;
use std::ops::Range;

use crossbeam_utils::CachePadded;
use isofold_core::Error;

use super::sync::UnsafeCell;
use super::sync::atomic::AtomicBool;
use crate::call::RankCall;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, Combiner, Step, StepPattern};
use crate::tuning;

/// One rank's step, and whether some rank has claimed the share of the work that has its number.
pub(super) struct Arrival {
    entry: UnsafeCell<MaybeUninit<(Step<'static>, RankCall)>>,
    pub(super) claimed: AtomicBool,
}

// SAFETY: the entry's pointers are to buffers of plain numbers, which any thread may use.
unsafe impl Send for Arrival {}
// SAFETY: the entry is reached only by `write` and `Arrivals::new`, whose contracts keep a write
// apart from every other access.
unsafe impl Sync for Arrival {}

impl Arrival {
    pub(super) fn new() -> Self {
        Self { entry: UnsafeCell::new(MaybeUninit::uninit()), claimed: AtomicBool::new(false) }
    }

    /// # Safety
    /// No other thread is using the entry.
    pub(super) unsafe fn write(&self, step: &Step<'_>, call: &RankCall) {
        // SAFETY: this thread alone has the entry. `Arrivals` reads the step only while it is
        // alive.
        self.entry
            .with_mut(|entry| unsafe { entry.write(MaybeUninit::new((step.detach(), *call))) });
    }
}

pub(super) struct Arrivals<'a>(&'a [CachePadded<Arrival>]);

impl<'a> Arrivals<'a> {
    /// # Safety
    /// Every entry's write happened before this call. While the result is in use, none is written
    /// again, the steps stay alive, and no two threads do the same share.
    pub(super) unsafe fn new(all: &'a [CachePadded<Arrival>]) -> Self {
        Self(all)
    }

    fn entry(&self, rank: usize) -> &'a (Step<'a>, RankCall) {
        // SAFETY: every rank has written its entry, and none writes it while `self` is in use.
        self.0[rank].entry.with(|entry| unsafe { (*entry).assume_init_ref() })
    }

    fn step(&self, rank: usize) -> &'a Step<'a> {
        &self.entry(rank).0
    }

    fn call(&self, rank: usize) -> &'a RankCall {
        &self.entry(rank).1
    }

    /// What `from` sends to `to`, and where it goes.
    fn message(&self, from: usize, to: usize) -> (ByteRange, ByteRange) {
        let size = self.0.len();
        (self.step(from).outgoing(from, size, to), self.step(to).incoming(to, size, from))
    }

    pub(super) fn find_mismatch(&self) -> Option<Error> {
        let ranks = 0..self.0.len();
        if !ranks.clone().skip(1).all(|rank| self.call(rank).agrees_with(self.call(0))) {
            return Some(mismatch::of_calls(ranks.map(|rank| self.call(rank))));
        }
        // The lengths of any other pattern follow from the call.
        let StepPattern::Exchange { .. } = self.step(0).pattern else {
            return None;
        };
        ranks.flat_map(|rank| self.pairs_listed_by(rank)).find_map(|(from, to)| {
            let (sent, expected) = self.message(from, to);
            let end =
                |rank, range: ByteRange| End { rank, call: self.call(rank), bytes: range.bytes };
            (sent.bytes != expected.bytes)
                .then(|| mismatch::of_message(end(from, sent), end(to, expected)))
        })
    }

    fn pairs_listed_by(&self, rank: usize) -> impl Iterator<Item = (usize, usize)> {
        let (sends, receives) = match self.step(rank).pattern {
            StepPattern::Exchange { sends, receives } => (sends, receives),
            _ => Default::default(),
        };
        let sent = sends.iter().map(move |segment| (rank, segment.peer));
        sent.chain(receives.iter().map(move |segment| (segment.peer, rank)))
    }

    pub(super) fn is_little_work(&self) -> bool {
        let received = (0..self.0.len()).map(|rank| self.step(rank).receive.bytes);
        let cost =
            received.filter(|&bytes| bytes > 0).map(|bytes| bytes + tuning::COPY_OVERHEAD_BYTES);
        self.0.len() == 1 || cost.sum::<usize>() <= tuning::SOLO_BYTES
    }

    /// No two shares write the same byte, and none reads a byte that another writes.
    pub(super) fn do_shares(&self, shares: Range<usize>) {
        match self.step(0).pattern {
            StepPattern::AllReduce(combiner) => self.reduce(combiner, shares),
            StepPattern::Gather { root } => shares.for_each(|from| self.deliver(from, root)),
            StepPattern::Broadcast { root } => {
                self.copy_to_others(root, self.slice_of(root, 1, shares))
            }
            _ => shares.for_each(|to| self.fill(to)),
        }
    }

    fn fill(&self, to: usize) {
        let step = self.step(to);
        match step.pattern {
            StepPattern::Exchange { receives, .. } => {
                receives.iter().for_each(|segment| self.deliver(segment.peer, to))
            }
            _ => step.sources(to, self.0.len()).for_each(|from| self.deliver(from, to)),
        }
    }

    fn deliver(&self, from: usize, to: usize) {
        let (source, target) = self.message(from, to);
        // SAFETY: both steps are alive, and only this share writes the target.
        unsafe { source.copy_to(target) }
    }

    /// The bytes that `shares` cover, when a buffer of items is cut evenly among the ranks.
    fn slice_of(&self, rank: usize, item_bytes: usize, shares: Range<usize>) -> Range<usize> {
        let items = self.step(rank).receive.bytes / item_bytes;
        let edge = |share: usize| items.min(share * items.div_ceil(self.0.len())) * item_bytes;
        edge(shares.start)..edge(shares.end)
    }

    fn part(&self, rank: usize, bytes: &Range<usize>) -> ByteRange {
        self.step(rank).receive.part(bytes.start, bytes.len())
    }

    /// Copies part of one rank's buffer to the same place in every other.
    fn copy_to_others(&self, from: usize, bytes: Range<usize>) {
        for to in (0..self.0.len()).filter(|&to| to != from && !bytes.is_empty()) {
            // SAFETY: both steps are alive, and only this share touches these bytes.
            unsafe { self.part(from, &bytes).copy_to(self.part(to, &bytes)) }
        }
    }

    fn reduce(&self, combiner: &Combiner, shares: Range<usize>) {
        let owner = shares.start;
        let slice = self.slice_of(owner, combiner.item_bytes, shares);
        let block_bytes =
            (tuning::REDUCE_BLOCK_BYTES / combiner.item_bytes).max(1) * combiner.item_bytes;
        for start in slice.clone().step_by(block_bytes) {
            let block = start..slice.end.min(start + block_bytes);
            for rank in (0..self.0.len()).filter(|&rank| rank != owner) {
                // SAFETY: the ranks agree on the type, and only this share touches the block.
                unsafe { combiner.combine(self.part(rank, &block), self.part(owner, &block)) };
            }
            self.copy_to_others(owner, block);
        }
    }
}
