//! Sends and receives that stay inside their buffers when the two ends disagree on the length.
//!
//! Open MPI cuts a short message to fit its receive, but writes a long one whole. So every message
//! starts with a short packet that gives its length. A short message's bytes are in the packet. A
//! long one's follow as a body, whose receive is posted only once the length is known.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use isofold_core::{Error, ErrorKind, Result};
use mpi::ffi;

use super::communicator::{check, output};
use super::requests::{self, Requests};
use crate::call::RankCall;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, entry};
use crate::tuning::{EAGER_BYTES, EAGER_BYTES_TO_SELF};

/// A packet starts with the message's length, and its body's tag or `NO_BODY`.
type Header = [u64; 2];
const HEADER_BYTES: usize = size_of::<Header>();
const NO_BODY: u64 = u64::MAX;

/// The communicators and tags of a step's messages.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub(super) rank: usize,
    pub(super) packets: ffi::MPI_Comm,
    pub(super) packet_tag: c_int,
    pub(super) bodies: ffi::MPI_Comm,
    /// No other open step of this rank has it, and a step sends a peer one body at most.
    pub(super) body_tag: c_int,
    /// The most bytes in one MPI call.
    pub(super) limit: usize,
    /// Whether a short send too lasts until its receive has started.
    pub(super) is_synchronous: bool,
}

impl Channel {
    /// The longest message that goes inside its packet.
    fn most_inline(&self, peer: usize) -> usize {
        if peer == self.rank { EAGER_BYTES_TO_SELF } else { EAGER_BYTES }
    }
}

/// A receive whose packet has not arrived.
struct Awaited {
    request: ffi::MPI_Request,
    from: usize,
    packet: ByteRange,
    target: ByteRange,
    bodies: ffi::MPI_Comm,
    limit: usize,
}

/// A message that its receive did not take.
pub(super) struct WrongLength {
    from: usize,
    expected: usize,
    sent: String,
}

impl WrongLength {
    pub(super) fn error(&self, rank: usize, call: &RankCall) -> Error {
        let receiver = End { rank, call, bytes: self.expected };
        mismatch::of_receive(self.from, format_args!("{} bytes", self.sent), receiver)
    }
}

/// The messages of one step.
#[derive(Default)]
pub(super) struct Messages {
    /// The first `used` are lent to MPI. The others are kept for their memory.
    packets: Vec<Vec<u8>>,
    used: usize,
    awaited: Vec<Awaited>,
    /// Bodies of the wrong length go here, so that their sends end.
    refused: Vec<Vec<MaybeUninit<u8>>>,
    pub(super) wrong_length: Option<WrongLength>,
}

impl Messages {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub(super) fn open_peers(&self) -> impl Iterator<Item = usize> {
        self.awaited.iter().map(|awaited| awaited.from)
    }

    /// For the next step, once every request of this one has ended.
    #[inline]
    pub(super) fn clear(&mut self) {
        (self.used, self.wrong_length) = (0, None);
        self.refused.clear();
    }

    #[inline]
    fn next_packet(&mut self, inline_bytes: usize) -> ByteRange {
        let bytes = HEADER_BYTES + inline_bytes;
        let packet = entry(&mut self.packets, self.used);
        self.used += 1;
        if packet.len() < bytes {
            packet.resize(bytes, 0);
        }
        ByteRange { start: packet.as_mut_ptr(), bytes }
    }

    /// # Safety
    /// This thread may call MPI on `channel`. Until the requests end, nothing writes or frees
    /// `message`, and `self` is not cleared or dropped.
    #[inline]
    pub(super) unsafe fn send(
        &mut self,
        requests: &mut Requests,
        channel: &Channel,
        to: usize,
        message: ByteRange,
    ) -> Result<()> {
        let inline = if message.bytes <= channel.most_inline(to) { message.bytes } else { 0 };
        let body = message.part(inline, message.bytes - inline);
        let body_tag = if body.bytes > 0 { channel.body_tag as u64 } else { NO_BODY };
        let packet = self.next_packet(inline);
        // SAFETY: the packet is this message's alone, and has room for both parts.
        unsafe {
            packet.start.cast::<Header>().write_unaligned([message.bytes as u64, body_tag]);
            message.part(0, inline).copy_to(packet.part(HEADER_BYTES, inline));
        }
        let Channel { packets, packet_tag, bodies, limit, is_synchronous, .. } = *channel;
        // SAFETY: the packet and the message both outlive the requests.
        unsafe {
            requests.send(packet, to, packet_tag, packets, is_synchronous)?;
            // Synchronous, so that a body is matched before a later step can use its tag.
            body.pieces(limit)
                .try_for_each(|piece| requests.send(piece, to, channel.body_tag, bodies, true))
        }
    }

    /// # Safety
    /// As for [`send`](Self::send), and nothing else reads `target` either.
    #[inline]
    pub(super) unsafe fn receive(
        &mut self,
        channel: &Channel,
        from: usize,
        target: ByteRange,
    ) -> Result<()> {
        let packet = self.next_packet(target.bytes.min(channel.most_inline(from)));
        // SAFETY: the packet outlives the request, and MPI cuts any other packet to fit.
        let request =
            unsafe { requests::post_receive(packet, from, channel.packet_tag, channel.packets) }?;
        let Channel { bodies, limit, .. } = *channel;
        self.awaited.push(Awaited { request, from, packet, target, bodies, limit });
        Ok(())
    }

    /// Takes in the packets that have arrived, and adds their bodies to `requests`.
    ///
    /// # Safety
    /// What [`receive`](Self::receive) asked for still holds.
    #[inline]
    pub(super) unsafe fn poll(&mut self, requests: &mut Requests, call: &RankCall) -> Result<()> {
        let mut index = 0;
        while let Some(awaited) = self.awaited.get_mut(index) {
            // SAFETY: a request leaves the list as soon as a test frees it.
            let Some(code) = (unsafe { requests::test(&mut awaited.request) }) else {
                index += 1;
                continue;
            };
            let arrived = self.awaited.swap_remove(index);
            if is_truncation(code) {
                let expected = arrived.target.bytes;
                let sent = format!("more than {expected}");
                self.wrong_length = Some(WrongLength { from: arrived.from, expected, sent });
            } else {
                check(call, code)?;
                // SAFETY: the packet has arrived whole, and the target is still lent.
                unsafe { self.unpack(&arrived, requests) }?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// MPI has done with the packet, and what [`receive`](Self::receive) asked for still holds.
    #[inline]
    unsafe fn unpack(&mut self, arrived: &Awaited, requests: &mut Requests) -> Result<()> {
        let Awaited { from, packet, mut target, bodies, limit, .. } = *arrived;
        // SAFETY: every packet starts with a header.
        let [sent, body_tag] = unsafe { packet.start.cast::<Header>().read_unaligned() };
        let sent = sent as usize;
        if sent != target.bytes {
            self.wrong_length =
                Some(WrongLength { from, expected: target.bytes, sent: sent.to_string() });
            if body_tag == NO_BODY {
                return Ok(());
            }
            target = self.room_to_refuse(sent)?;
        } else if body_tag == NO_BODY {
            // SAFETY: the packet is this list's own, and the target is lent to it.
            unsafe { packet.part(HEADER_BYTES, sent).copy_to(target) };
            return Ok(());
        }
        // SAFETY: the target outlives the requests. Only this body has the tag, and it has the
        // target's length, so the pieces are the sender's.
        target.pieces(limit).try_for_each(|piece| unsafe {
            requests.receive(piece, from, body_tag as c_int, bodies)
        })
    }

    #[cold]
    fn room_to_refuse(&mut self, bytes: usize) -> Result<ByteRange> {
        let mut room = Vec::<MaybeUninit<u8>>::new();
        room.try_reserve_exact(bytes).map_err(|_| {
            let message = format!("no room for a message of {bytes} bytes, the wrong length");
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        let start = room.as_mut_ptr().cast();
        self.refused.push(room);
        Ok(ByteRange { start, bytes })
    }
}

#[inline]
fn is_truncation(code: c_int) -> bool {
    // SAFETY: every code has a class, which the call writes.
    let class = || unsafe { output("MPI_Error_class", |class| ffi::MPI_Error_class(code, class)) };
    code != ffi::MPI_SUCCESS as c_int && class() == Ok(ffi::MPI_ERR_TRUNCATE as c_int)
}
