//! Sends and receives among threads. Whichever end comes second copies the message.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use isofold_core::Error;

use super::sync::atomic::AtomicBool;
use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::sync::{Mutex, lock};
use crate::call::RankCall;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, Step, StepPattern, StepStatus};
use crate::tuning;

/// Tells one end of a message how it ended. A slot reuses one for all its messages.
#[derive(Default)]
pub(super) struct Completion {
    is_set: AtomicBool,
    mismatch: Mutex<Option<Error>>,
}

impl Completion {
    fn set(&self, mismatch: Option<Error>) {
        *lock(&self.mismatch) = mismatch;
        self.is_set.store(true, Release);
    }

    pub(super) fn take(&self) -> StepStatus {
        if !self.is_set.load(Acquire) {
            return StepStatus::Pending;
        }
        self.is_set.store(false, Relaxed);
        lock(&self.mismatch).take().map_or(StepStatus::Done, StepStatus::Refused)
    }
}

struct Posted {
    rank: usize,
    buffer: ByteRange,
    call: RankCall,
    completion: Arc<Completion>,
}

// SAFETY: the buffer holds plain numbers, and is lent to the mailbox until its completion is set.
unsafe impl Send for Posted {}

impl Posted {
    fn end(&self) -> End<RankCall> {
        End { rank: self.rank, call: self.call, bytes: self.buffer.bytes }
    }
}

/// The sender and the tag.
type Envelope = (usize, u32);

/// The unmatched receives of one rank, and the unmatched sends to it.
struct Unmatched {
    /// The sends and the receives so far, since they were last equal. The nth of each pair up.
    counts: HashMap<Envelope, [usize; 2]>,
    posted: HashMap<(Envelope, usize), Posted>,
}

impl Unmatched {
    /// Gives `mine` back with its partner, or else keeps it.
    fn pair(&mut self, envelope: Envelope, is_send: bool, mine: Posted) -> Option<[Posted; 2]> {
        let counts = self.counts.entry(envelope).or_default();
        let number = counts[usize::from(is_send)];
        counts[usize::from(is_send)] += 1;
        if counts[0] == counts[1] {
            self.counts.remove(&envelope);
        }
        match self.posted.entry((envelope, number)) {
            Entry::Occupied(other) => Some([mine, other.remove()]),
            Entry::Vacant(vacant) => {
                vacant.insert(mine);
                None
            }
        }
    }
}

pub(super) struct Mailbox(Mutex<Unmatched>);

impl Mailbox {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Unmatched {
            counts: HashMap::with_capacity(tuning::MAILBOX_CAPACITY),
            posted: HashMap::with_capacity(tuning::MAILBOX_CAPACITY),
        }))
    }

    /// Returns whether the other end was waiting.
    ///
    /// # Safety
    /// What `step` borrows stays lent until `completion` is set, or no rank will post again.
    pub(super) unsafe fn post(
        &self,
        rank: usize,
        step: &Step<'_>,
        call: &RankCall,
        completion: &Arc<Completion>,
    ) -> bool {
        let (is_send, envelope, buffer) = match step.pattern {
            StepPattern::Send { tag, .. } => (true, (rank, tag), step.send),
            StepPattern::Receive { from, tag } => (false, (from, tag), step.receive),
            _ => unreachable!("collectives do not use a mailbox"),
        };
        let mine = Posted { rank, buffer, call: *call, completion: Arc::clone(completion) };
        let Some([mine, other]) = lock(&self.0).pair(envelope, is_send, mine) else {
            return false;
        };
        let (sender, receiver) = if is_send { (mine, other) } else { (other, mine) };
        let mismatch = if sender.call.carries_the_same_as(&receiver.call) {
            // SAFETY: both buffers are lent, and only this thread took them from the mailbox.
            unsafe { sender.buffer.copy_to(receiver.buffer) };
            None
        } else {
            Some(mismatch::of_message(sender.end(), receiver.end()))
        };
        sender.completion.set(mismatch.clone());
        receiver.completion.set(mismatch);
        true
    }
}
