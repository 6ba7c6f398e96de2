//! Turns a step into MPI calls.
//!
//! Among more than a few ranks, a step is one of MPI's collectives if all can tell that it fits
//! MPI's counts. Otherwise it is a message for each pair of ranks.

use isofold_core::Result;

use super::collectives::collective_bytes;
use super::flight::{Flight, Purpose};
use super::messages::Channel;
use super::operators::UserOperators;
use crate::call::RankCall;
use crate::label::CallLabel;
use crate::transport::{ByteRange, Combiner, Segment, Step, StepPattern};
use crate::tuning::{EAGER_BYTES_TO_SELF, NAMED_RANKS};

// A label has no body, so it can share a step with a message that has.
const _: () = assert!(size_of::<CallLabel>() <= EAGER_BYTES_TO_SELF);

pub(super) struct StepStarter<'a> {
    pub(super) flight: &'a mut Flight,
    pub(super) operators: &'a mut UserOperators,
    pub(super) channel: Channel,
    pub(super) size: usize,
    /// Whether the step is a checked world's send, receive or comparison of calls.
    pub(super) is_check: bool,
}

impl StepStarter<'_> {
    /// # Safety
    /// This thread may call MPI on the channel. The step's memory and the flight are kept, and not
    /// otherwise used, until the flight ends. If the step is a long collective, the ranks agree on
    /// it. The other methods here need the same.
    #[inline]
    pub(super) unsafe fn start(&mut self, step: &Step<'_>, call: &RankCall) -> Result<()> {
        let Step { send, receive, .. } = *step;
        // MPI's collectives do not tell which ranks they wait for.
        let names_ranks = self.is_check && self.size <= NAMED_RANKS;
        let collective = collective_bytes(step, self.size, self.channel.limit);
        // SAFETY: every range below is a part of the step's memory, or the flight's label.
        unsafe {
            if let Some(bytes) = collective.filter(|_| !names_ranks) {
                return self.collective(step, bytes);
            }
            match step.pattern {
                StepPattern::AllReduce(combiner) => self.all_reduce_directly(combiner, receive),
                StepPattern::Exchange { sends, receives } => {
                    let part = |buffer: ByteRange, segment: &Segment| {
                        (segment.peer, buffer.part(segment.offset, segment.bytes))
                    };
                    let receives = receives.iter().map(|segment| part(receive, segment));
                    self.exchange(sends.iter().map(|segment| part(send, segment)), receives)
                }
                StepPattern::Send { to, .. } => {
                    if self.is_check {
                        // A send that nobody receives then waits, and is reported.
                        self.channel.is_synchronous = true;
                        let label = self.flight.hold_label(call, send.bytes);
                        self.send(to, label)?;
                    }
                    self.send(to, send)
                }
                StepPattern::Receive { from, .. } => {
                    self.flight.purpose = Purpose::Receive;
                    if self.is_check {
                        self.flight.purpose =
                            Purpose::LabelledReceive { from, bytes: receive.bytes };
                        let label = self.flight.hold_label(call, 0);
                        self.flight.messages.receive(&self.channel, from, label)?;
                    }
                    self.flight.messages.receive(&self.channel, from, receive)
                }
                _ => {
                    let (rank, size) = (self.channel.rank, self.size);
                    let sends = (0..size).map(|to| (to, step.outgoing(rank, size, to)));
                    let receives = (0..size).map(|from| (from, step.incoming(rank, size, from)));
                    self.exchange(sends, receives)
                }
            }
        }
    }

    unsafe fn all_reduce_directly(
        &mut self,
        combiner: &'static Combiner,
        values: ByteRange,
    ) -> Result<()> {
        let (rank, size) = (self.channel.rank, self.size);
        let rows = self.flight.rows.begin(combiner, values, rank, size);
        let others = (0..size).filter(move |&other| other != rank);
        let row = |from| (from, rows.part(from * values.bytes, values.bytes));
        // SAFETY: `values` is the step's memory, and the rows are the flight's.
        unsafe { self.exchange(others.clone().map(|to| (to, values)), others.map(row)) }
    }

    unsafe fn exchange(
        &mut self,
        sends: impl Iterator<Item = (usize, ByteRange)> + Clone,
        receives: impl Iterator<Item = (usize, ByteRange)> + Clone,
    ) -> Result<()> {
        let rank = self.channel.rank;
        let own = |(peer, range): (usize, ByteRange)| (peer == rank).then_some(range);
        let copy = sends.clone().find_map(own).zip(receives.clone().find_map(own));
        let copy = copy.filter(|(source, target)| source.bytes == target.bytes);
        let needs_mpi = |(peer, range): &(usize, ByteRange)| {
            range.bytes > 0 && (*peer != rank || copy.is_none())
        };
        // Each rank starts with the next one up, so that they do not all send to rank 0 at once.
        let upwards =
            sends.clone().filter(|(to, _)| *to > rank).chain(sends.filter(|(to, _)| *to <= rank));

        // SAFETY: the ranges outlive the flight. What a step reads and what it writes are apart.
        unsafe {
            receives.filter(needs_mpi).try_for_each(|(from, range)| {
                self.flight.messages.receive(&self.channel, from, range)
            })?;
            upwards.filter(needs_mpi).try_for_each(|(to, range)| self.send(to, range))?;
            if let Some((source, target)) = copy {
                source.copy_to(target);
            }
        }
        Ok(())
    }

    #[inline]
    unsafe fn send(&mut self, to: usize, message: ByteRange) -> Result<()> {
        let Flight { messages, requests, .. } = self.flight;
        // SAFETY: the message outlives the flight, which holds the requests.
        unsafe { messages.send(requests, &self.channel, to, message) }
    }
}
