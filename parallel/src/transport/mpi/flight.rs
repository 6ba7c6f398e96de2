//! What one open step holds under MPI.

use std::ffi::c_int;

use isofold_core::Result;

use super::backlog::GroupRank;
use super::messages::Messages;
use super::requests::Requests;
use super::rows::PartialRows;
use crate::call::RankCall;
use crate::label::CallLabel;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, StepStatus};

#[derive(Clone, Copy, Default)]
pub(super) enum Purpose {
    /// A collective or a send.
    #[default]
    Other,
    /// A lone receive, which leaves the group unharmed if it meets the wrong message.
    Receive,
    /// The same, of this many bytes, and with a label before it.
    LabelledReceive { from: usize, bytes: usize },
}

#[derive(Default)]
pub(super) struct Flight {
    pub(super) rank: usize,
    pub(super) purpose: Purpose,
    pub(super) requests: Requests,
    pub(super) messages: Messages,
    /// Set while the backlog has this step, a send.
    pub(super) held_for: Option<GroupRank>,
    /// Counts and offsets, which MPI reads for as long as a request is open.
    pub(super) layout: Vec<c_int>,
    /// A notice that goes out, and room for one that comes in.
    pub(super) notices: Vec<u64>,
    pub(super) rows: PartialRows,
    /// Goes before a message. It is on the heap because flights move.
    label: Vec<CallLabel>,
}

impl Flight {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.requests.is_open() || self.messages.is_open() || self.held_for.is_some()
    }

    /// # Safety
    /// This thread may call MPI, and the step's memory is still lent.
    #[inline]
    pub(super) unsafe fn poll(&mut self, call: &RankCall) -> Result<StepStatus> {
        // SAFETY: the receives' targets are the step's memory, or this flight's.
        unsafe { self.messages.poll(&mut self.requests, call) }?;
        if let (Purpose::Other, Some(wrong)) = (self.purpose, &self.messages.wrong_length) {
            return Err(wrong.error(self.rank, call));
        }
        // SAFETY: this thread may call MPI.
        if self.messages.is_open() || !unsafe { self.requests.poll(call) }? {
            return Ok(StepStatus::Pending);
        }
        let progress = self.judge(call);
        // SAFETY: every request has ended, and the step has not.
        unsafe { self.rows.merge() };
        self.messages.clear();
        self.purpose = Purpose::Other;
        Ok(progress)
    }

    /// Whether what has arrived is what a receive asked for.
    #[inline]
    fn judge(&self, call: &RankCall) -> StepStatus {
        let rank = self.rank;
        match (self.purpose, self.label.first(), &self.messages.wrong_length) {
            (Purpose::LabelledReceive { from, bytes }, Some(label), _)
                if label.fingerprint != call.fingerprint() =>
            {
                let sender = End { rank: from, call: label, bytes: label.bytes as usize };
                StepStatus::Refused(mismatch::of_message(sender, End { rank, call, bytes }))
            }
            (_, _, Some(wrong)) => StepStatus::Refused(wrong.error(rank, call)),
            (_, _, None) => StepStatus::Done,
        }
    }

    /// Keeps a label for `call` until the flight ends.
    pub(super) fn hold_label(&mut self, call: &RankCall, bytes: usize) -> ByteRange {
        self.label.clear();
        self.label.push(CallLabel::new(call, bytes));
        ByteRange { start: self.label.as_mut_ptr().cast(), bytes: size_of::<CallLabel>() }
    }

    /// The ranks whose messages have not ended.
    ///
    /// # Safety
    /// This thread may call MPI.
    pub(super) unsafe fn open_peers(&self) -> Vec<usize> {
        // SAFETY: this thread may call MPI.
        let mut peers = unsafe { self.requests.open_peers() };
        peers.extend(self.messages.open_peers());
        peers
    }
}
