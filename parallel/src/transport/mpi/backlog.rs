//! Gives MPI a flood of sends no faster than it passes them on.
//!
//! Open MPI retries every send that it had no room for in each call, which takes quadratic time.
//! So once many are open, a send to a rank waits until the packet before it has left.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use isofold_core::Result;

use super::flight::Flight;
use super::messages::Channel;
use crate::call::RankCall;
use crate::transport::ByteRange;
use crate::tuning::{LONGEST_HOLD, STEPS_BEFORE_BACKLOG};

/// A group, and a rank in it.
pub(super) type GroupRank = (usize, usize);

/// A send whose packet has not left.
pub(super) struct HeldSend {
    pub(super) slot: usize,
    pub(super) channel: Channel,
    pub(super) message: ByteRange,
}

#[derive(Default)]
struct SendQueue {
    sends: VecDeque<HeldSend>,
    /// When MPI was given the first of them.
    started: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Backlog {
    /// An empty queue is kept for its memory.
    queues: HashMap<GroupRank, SendQueue>,
    held: usize,
    pub(super) open_steps: usize,
}

impl Backlog {
    /// Whether a new send must be held, to spare MPI or to stay behind an earlier one.
    #[inline]
    pub(super) fn is_in_use(&self) -> bool {
        self.held > 0 || self.open_steps > STEPS_BEFORE_BACKLOG
    }

    pub(super) fn hold(&mut self, destination: GroupRank, send: HeldSend, flight: &mut Flight) {
        flight.held_for = Some(destination);
        self.queues.entry(destination).or_default().sends.push_back(send);
        self.held += 1;
    }

    /// Starts as many of the sends to `destination` as MPI has room for.
    ///
    /// # Safety
    /// This thread may call MPI, and each held send's channel is live and its message still lent.
    pub(super) unsafe fn drain(
        &mut self,
        destination: GroupRank,
        flights: &mut [Flight],
        call: &RankCall,
    ) -> Result<()> {
        let queue = self.queues.entry(destination).or_default();
        while let Some(HeldSend { slot, channel, message }) = queue.sends.front() {
            let Flight { messages, requests, held_for, .. } = &mut flights[*slot];
            if queue.started.is_none() {
                // SAFETY: the message is lent, and the flight is kept, until the requests end.
                unsafe { messages.send(requests, channel, destination.1, *message) }?;
            }
            let started = *queue.started.get_or_insert_with(Instant::now);
            // MPI may hold even a packet until it is received, and a later one may be wanted first.
            // SAFETY: this thread may call MPI.
            if !unsafe { requests.poll_next(call) }? && started.elapsed() < LONGEST_HOLD {
                break;
            }
            (*held_for, queue.started) = (None, None);
            queue.sends.pop_front();
            self.held -= 1;
        }
        Ok(())
    }
}
