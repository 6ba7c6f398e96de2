//! Sends and receives among threads. Whichever end comes second copies the message.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex};

use isofold_core::Error;

use super::lock;
use crate::call::Call;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, Pattern, Progress, Step};
use crate::tuning;

/// Where one end learns how its message fared. A slot reuses one for all its messages.
#[derive(Default)]
pub(super) struct Receipt {
    signed: AtomicBool,
    mismatch: Mutex<Option<Error>>,
}

impl Receipt {
    fn sign(&self, mismatch: Option<Error>) {
        *lock(&self.mismatch) = mismatch;
        self.signed.store(true, Release);
    }

    pub(super) fn collect(&self) -> Progress {
        if !self.signed.load(Acquire) {
            return Progress::Pending;
        }
        self.signed.store(false, Relaxed);
        lock(&self.mismatch).take().map_or(Progress::Done, Progress::Refused)
    }
}

struct Posted {
    is_send: bool,
    /// The sender and the tag.
    envelope: (usize, u32),
    rank: usize,
    buffer: ByteRange,
    call: Call,
    receipt: Arc<Receipt>,
}

// SAFETY: the buffer holds plain numbers, and is lent to the mailbox until the receipt is signed.
unsafe impl Send for Posted {}

impl Posted {
    fn end(&self) -> End<Call> {
        End { rank: self.rank, call: self.call, bytes: self.buffer.bytes }
    }
}

/// The unmatched receives of one rank, and the unmatched sends to it, oldest first.
pub(super) struct Mailbox(Mutex<VecDeque<Posted>>);

impl Mailbox {
    pub(super) fn new() -> Self {
        Self(Mutex::new(VecDeque::with_capacity(tuning::MAILBOX_CAPACITY)))
    }

    /// Returns whether the other end was waiting.
    ///
    /// # Safety
    /// What `step` borrows stays lent until `receipt` is signed, or no rank will post again.
    pub(super) unsafe fn post(
        &self,
        rank: usize,
        step: &Step<'_>,
        call: &Call,
        receipt: &Arc<Receipt>,
    ) -> bool {
        let (is_send, envelope, buffer) = match step.pattern {
            Pattern::Send { tag, .. } => (true, (rank, tag), step.send),
            Pattern::Receive { from, tag } => (false, (from, tag), step.receive),
            _ => unreachable!("collectives go to meetings"),
        };
        let mine =
            Posted { is_send, envelope, rank, buffer, call: *call, receipt: Arc::clone(receipt) };

        let mut waiting = lock(&self.0);
        let partner =
            waiting.iter().position(|other| other.is_send != is_send && other.envelope == envelope);
        let Some(other) = partner.and_then(|index| waiting.remove(index)) else {
            waiting.push_back(mine);
            return false;
        };
        drop(waiting);

        let (sender, receiver) = if is_send { (mine, other) } else { (other, mine) };
        let mismatch = if sender.call.carries_the_same_as(&receiver.call) {
            // SAFETY: both buffers are lent, and only this thread took them from the mailbox.
            unsafe { sender.buffer.copy_to(receiver.buffer) };
            None
        } else {
            Some(mismatch::of_message(sender.end(), receiver.end()))
        };
        sender.receipt.sign(mismatch.clone());
        receiver.receipt.sign(mismatch);
        true
    }
}
