//! One collective step among threads.
//!
//! Each rank publishes its step, and the last to arrive checks that all agree. The work is then cut
//! into a share for each rank, which any rank may claim, so a rank that is busy elsewhere holds
//! nobody up. The step ends for all at once, when nobody will touch any buffer again.

use std::sync::OnceLock;

use crossbeam_utils::CachePadded;
use isofold_core::Error;

use super::arrivals::{Arrival, Arrivals};
use super::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use super::sync::atomic::{AtomicU8, AtomicUsize};
use crate::call::RankCall;
use crate::transport::{Step, StepStatus};

const ARRIVING: u8 = 0;
const WORKING: u8 = 1;
const DONE: u8 = 2;

pub(super) struct Collective {
    phase: AtomicU8,
    arrived: AtomicUsize,
    shares_done: AtomicUsize,
    mismatch: OnceLock<Error>,
    arrivals: Box<[CachePadded<Arrival>]>,
}

/// The polls that a rank has made since the work began.
#[derive(Default)]
pub(super) struct Polls(u32);

impl Polls {
    /// Whether the rank has seen the work begin, and has yet to look for unclaimed shares.
    pub(super) fn will_steal(&self, steal_after: u32) -> bool {
        (1..=steal_after).contains(&self.0)
    }
}

impl Collective {
    pub(super) fn new(size: usize) -> Self {
        Self {
            phase: AtomicU8::new(ARRIVING),
            arrived: AtomicUsize::new(0),
            shares_done: AtomicUsize::new(0),
            mismatch: OnceLock::new(),
            arrivals: (0..size).map(|_| Arrival::new().into()).collect(),
        }
    }

    pub(super) fn reset(&mut self) {
        self.phase.store(ARRIVING, Relaxed);
        self.arrived.store(0, Relaxed);
        self.shares_done.store(0, Relaxed);
        self.mismatch.take();
    }

    /// Returns whether the phase changed, so that the other ranks must be woken.
    ///
    /// # Safety
    /// Each rank arrives once. What `step` borrows stays lent until the collective is done, or
    /// until no rank will call into it again.
    pub(super) unsafe fn arrive(&self, rank: usize, step: &Step<'_>, call: &RankCall) -> bool {
        let (own, size) = (&self.arrivals[rank], self.arrivals.len());
        // SAFETY: nobody reads the entry until this rank counts as arrived.
        unsafe { own.write(step, call) };
        own.claimed.store(false, Relaxed);
        if self.arrived.fetch_add(1, AcqRel) + 1 < size {
            return false;
        }

        // SAFETY: the count has acquired every rank's write, and no other rank works or ends its
        // step until the phase changes.
        let arrivals = unsafe { Arrivals::new(&self.arrivals) };
        let phase = if let Some(mismatch) = arrivals.find_mismatch() {
            let _ = self.mismatch.set(mismatch);
            DONE
        } else if arrivals.is_little_work() {
            arrivals.do_shares(0..size);
            DONE
        } else {
            WORKING
        };
        self.phase.store(phase, Release);
        true
    }

    /// Does this rank's share if it can, and after `steal_after` more polls any that are unclaimed.
    /// Returns whether the phase changed.
    pub(super) fn work(&self, rank: usize, polls: &mut Polls, steal_after: u32) -> bool {
        if self.phase.load(Acquire) != WORKING || polls.0 > steal_after {
            return false;
        }
        let size = self.arrivals.len();
        let offered = if polls.0 == steal_after { size } else { usize::from(polls.0 == 0) };
        polls.0 += 1;
        for share in (rank..size).chain(0..rank).take(offered) {
            let claimed = &self.arrivals[share].claimed;
            if !claimed.load(Relaxed) && !claimed.swap(true, Relaxed) {
                // SAFETY: the phase has acquired every rank's write. This thread alone has claimed
                // the share, and no step ends before the share is counted.
                unsafe { Arrivals::new(&self.arrivals) }.do_shares(share..share + 1);
                if self.shares_done.fetch_add(1, AcqRel) + 1 == size {
                    self.phase.store(DONE, Release);
                    return true;
                }
            }
        }
        false
    }

    pub(super) fn progress(&self) -> StepStatus {
        if self.phase.load(Acquire) != DONE {
            return StepStatus::Pending;
        }
        self.mismatch.get().cloned().map_or(StepStatus::Done, StepStatus::Refused)
    }
}
