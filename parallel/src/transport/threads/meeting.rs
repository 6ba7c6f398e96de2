//! One collective step among threads.
//!
//! Each rank leaves its step at its seat. The last to arrive checks that all agree. The work is
//! then cut into a share for each rank, which any rank may claim, so a rank that is busy elsewhere
//! holds nobody up. The step ends for all at once, when nobody will touch any buffer again.

use std::cell::UnsafeCell;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use isofold_core::Error;

use crate::call::Call;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, Combiner, Pattern, Progress, Step};
use crate::tuning;

const GATHERING: u8 = 0;
const WORKING: u8 = 1;
const OVER: u8 = 2;

#[repr(align(64))]
struct Seat {
    entry: UnsafeCell<MaybeUninit<(Step<'static>, Call)>>,
    claimed: AtomicBool,
}

// SAFETY: an entry is written by its own rank before it counts as arrived, and read only once all
// have. Its pointers are to buffers of plain numbers that are lent to the meeting.
unsafe impl Send for Seat {}
// SAFETY: as above.
unsafe impl Sync for Seat {}

#[repr(align(64))]
pub(super) struct Meeting {
    phase: AtomicU8,
    arrived: AtomicUsize,
    shares_done: AtomicUsize,
    mismatch: OnceLock<Error>,
    seats: Box<[Seat]>,
}

/// Whether sleeping ranks have a reason to look at the meeting again.
pub(super) enum News {
    None,
    ForAll,
}

/// The polls that a rank has made since the work began.
#[derive(Default)]
pub(super) struct Attendance(u32);

impl Attendance {
    /// Whether the rank has seen the work begin, and has yet to look for unclaimed shares.
    pub(super) fn will_help(&self, patience: u32) -> bool {
        (1..=patience).contains(&self.0)
    }
}

impl Meeting {
    pub(super) fn new(size: usize) -> Self {
        let seat = |_| Seat {
            entry: UnsafeCell::new(MaybeUninit::uninit()),
            claimed: AtomicBool::new(false),
        };
        Self {
            phase: AtomicU8::new(GATHERING),
            arrived: AtomicUsize::new(0),
            shares_done: AtomicUsize::new(0),
            mismatch: OnceLock::new(),
            seats: (0..size).map(seat).collect(),
        }
    }

    pub(super) fn reset(&mut self) {
        *self.phase.get_mut() = GATHERING;
        *self.arrived.get_mut() = 0;
        *self.shares_done.get_mut() = 0;
        self.mismatch.take();
    }

    /// # Safety
    /// Each rank arrives once. What `step` borrows stays lent until the meeting is over, or until
    /// no rank will call into it again.
    pub(super) unsafe fn arrive(&self, rank: usize, step: &Step<'_>, call: &Call) -> News {
        let seat = &self.seats[rank];
        // SAFETY: nobody reads the seat until this rank counts as arrived.
        unsafe { (*seat.entry.get()).write((step.detach(), *call)) };
        seat.claimed.store(false, Relaxed);
        if self.arrived.fetch_add(1, AcqRel) + 1 < self.seats.len() {
            return News::None;
        }

        let table = Table(&self.seats);
        let phase = if let Some(mismatch) = table.find_mismatch() {
            let _ = self.mismatch.set(mismatch);
            OVER
        } else if table.is_little_work() {
            table.do_shares(0..self.seats.len());
            OVER
        } else {
            WORKING
        };
        self.phase.store(phase, Release);
        News::ForAll
    }

    /// Does this rank's share if it can, and after `patience` more polls any that are unclaimed.
    pub(super) fn work(&self, rank: usize, attendance: &mut Attendance, patience: u32) -> News {
        if self.phase.load(Acquire) != WORKING || attendance.0 > patience {
            return News::None;
        }
        let size = self.seats.len();
        let offered = if attendance.0 == patience { size } else { usize::from(attendance.0 == 0) };
        attendance.0 += 1;
        for share in (rank..size).chain(0..rank).take(offered) {
            let claimed = &self.seats[share].claimed;
            if !claimed.load(Relaxed) && !claimed.swap(true, Relaxed) {
                Table(&self.seats).do_shares(share..share + 1);
                if self.shares_done.fetch_add(1, AcqRel) + 1 == size {
                    self.phase.store(OVER, Release);
                    return News::ForAll;
                }
            }
        }
        News::None
    }

    pub(super) fn progress(&self) -> Progress {
        if self.phase.load(Acquire) != OVER {
            return Progress::Pending;
        }
        self.mismatch.get().cloned().map_or(Progress::Done, Progress::Refused)
    }
}

/// The seats of a meeting that all have reached and that is not over, so every step is alive.
struct Table<'a>(&'a [Seat]);

impl<'a> Table<'a> {
    fn entry(&self, rank: usize) -> &'a (Step<'a>, Call) {
        // SAFETY: every rank has written its entry, and none writes it again before a reset.
        unsafe { (*self.0[rank].entry.get()).assume_init_ref() }
    }

    fn step(&self, rank: usize) -> &'a Step<'a> {
        &self.entry(rank).0
    }

    fn call(&self, rank: usize) -> &'a Call {
        &self.entry(rank).1
    }

    /// What `from` sends to `to`, and where it goes.
    fn message(&self, from: usize, to: usize) -> (ByteRange, ByteRange) {
        let size = self.0.len();
        (self.step(from).outgoing(from, size, to), self.step(to).incoming(to, size, from))
    }

    fn find_mismatch(&self) -> Option<Error> {
        let ranks = 0..self.0.len();
        if !ranks.clone().skip(1).all(|rank| self.call(rank).agrees_with(self.call(0))) {
            return Some(mismatch::of_calls(ranks.map(|rank| self.call(rank))));
        }
        // The lengths of any other pattern follow from the call.
        let Pattern::Exchange { .. } = self.step(0).pattern else {
            return None;
        };
        ranks.flat_map(|rank| self.pairs_listed_by(rank)).find_map(|(from, to)| {
            let (sent, expected) = self.message(from, to);
            let end =
                |rank, span: ByteRange| End { rank, call: self.call(rank), bytes: span.bytes };
            (sent.bytes != expected.bytes)
                .then(|| mismatch::of_message(end(from, sent), end(to, expected)))
        })
    }

    fn pairs_listed_by(&self, rank: usize) -> impl Iterator<Item = (usize, usize)> {
        let (sends, receives) = match self.step(rank).pattern {
            Pattern::Exchange { sends, receives } => (sends, receives),
            _ => Default::default(),
        };
        let sent = sends.iter().map(move |segment| (rank, segment.peer));
        sent.chain(receives.iter().map(move |segment| (segment.peer, rank)))
    }

    fn is_little_work(&self) -> bool {
        let received = (0..self.0.len()).map(|rank| self.step(rank).receive.bytes);
        let cost =
            received.filter(|&bytes| bytes > 0).map(|bytes| bytes + tuning::COPY_OVERHEAD_BYTES);
        self.0.len() == 1 || cost.sum::<usize>() <= tuning::SOLO_BYTES
    }

    /// The caller has the only claim on these shares. No two shares write the same byte, and none
    /// reads a byte that another writes.
    fn do_shares(&self, shares: Range<usize>) {
        match self.step(0).pattern {
            Pattern::AllReduce(combiner) => self.reduce(combiner, shares),
            Pattern::Gather { root } => shares.for_each(|from| self.deliver(from, root)),
            Pattern::Broadcast { root } => self.spread(root, self.slice_of(root, 1, shares)),
            _ => shares.for_each(|to| self.fill(to)),
        }
    }

    fn fill(&self, to: usize) {
        let step = self.step(to);
        match step.pattern {
            Pattern::Exchange { receives, .. } => {
                receives.iter().for_each(|segment| self.deliver(segment.peer, to))
            }
            _ => step.sources(to, self.0.len()).for_each(|from| self.deliver(from, to)),
        }
    }

    fn deliver(&self, from: usize, to: usize) {
        let (source, target) = self.message(from, to);
        // SAFETY: both are lent to the meeting, and only this share writes the target.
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
    fn spread(&self, from: usize, bytes: Range<usize>) {
        for to in (0..self.0.len()).filter(|&to| to != from && !bytes.is_empty()) {
            // SAFETY: both are lent to the meeting, and only this share touches these bytes.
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
            let mut count = (block.len() / combiner.item_bytes) as c_int;
            for rank in (0..self.0.len()).filter(|&rank| rank != owner) {
                let (from, into) = (self.part(rank, &block).start, self.part(owner, &block).start);
                // SAFETY: the ranks agree on the type, and only this share touches the block.
                unsafe {
                    (combiner.merge)(from.cast(), into.cast(), &mut count, std::ptr::null_mut())
                };
            }
            self.spread(owner, block);
        }
    }
}
