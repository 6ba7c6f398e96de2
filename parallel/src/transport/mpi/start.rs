//! Turns a step into MPI calls.
//!
//! Among more than a few ranks, a step is one `MPI_I*` collective if all can tell that it fits MPI's
//! counts. Otherwise it is sends and receives, cut into pieces that fit. MPI never gets an empty
//! buffer for a collective: its address could be `MPI_IN_PLACE`, or equal to another's.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use isofold_core::Result;
use mpi::ffi;

use super::flight::{Expected, Flight, Receiver};
use super::operators::Operators;
use crate::call::Call;
use crate::transport::{ByteRange, Combiner, Pattern, Segment, Step};
use crate::tuning::{DIRECT_RANKS, DIRECT_REDUCE_BYTES, MAX_TAG};

/// The steps of a lane start in the same order on every rank, so one tag serves them all.
const COLLECTIVE_TAG: u32 = MAX_TAG + 1;

/// `MPI_IN_PLACE` is a cast, which the bindings leave out. The type of a handle tells the two
/// families of MPI apart.
trait Handle {
    const IN_PLACE: usize;
}

/// MPICH, and those that share its ABI.
impl Handle for c_int {
    const IN_PLACE: usize = usize::MAX;
}

/// Open MPI, and those built on it.
impl<T> Handle for *mut T {
    const IN_PLACE: usize = 1;
}

fn in_place<H: Handle>(_: H) -> *mut c_void {
    std::ptr::without_provenance_mut(H::IN_PLACE)
}

/// Every method needs a thread that may call MPI, and spans that stay lent until the flight ends.
pub(super) struct Starter<'a> {
    pub(super) flight: &'a mut Flight,
    pub(super) operators: &'a mut Operators,
    pub(super) comm: ffi::MPI_Comm,
    pub(super) rank: usize,
    pub(super) size: usize,
    /// The most bytes in one MPI call.
    pub(super) limit: usize,
    pub(super) labelled: bool,
}

impl Starter<'_> {
    #[inline]
    pub(super) unsafe fn start(&mut self, step: &Step<'_>, call: &Call) -> Result<()> {
        let Step { send, receive, .. } = *step;
        let (comm, is_direct) = (self.comm, self.size <= DIRECT_RANKS);
        // SAFETY: the caller lends the spans, and `part` keeps each call inside them.
        unsafe {
            match step.pattern {
                Pattern::Barrier => self
                    .flight
                    .add("MPI_Ibarrier", None, |request| ffi::MPI_Ibarrier(comm, request)),
                Pattern::AllReduce(combiner)
                    if is_direct && receive.bytes * self.size <= DIRECT_REDUCE_BYTES =>
                {
                    self.all_reduce_directly(combiner, receive)
                }
                Pattern::Broadcast { .. }
                | Pattern::Gather { .. }
                | Pattern::Scatter { .. }
                | Pattern::AllGather
                | Pattern::AllToAll
                | Pattern::AllGatherVariable(_)
                    if is_direct =>
                {
                    self.pairwise(step)
                }
                Pattern::Broadcast { root } => pieces(receive, self.limit).try_for_each(|piece| {
                    self.flight.add("MPI_Ibcast", None, |request| {
                        ffi::MPI_Ibcast(
                            piece.start.cast(),
                            piece.bytes as c_int,
                            ffi::RSMPI_UINT8_T,
                            root as c_int,
                            comm,
                            request,
                        )
                    })
                }),
                Pattern::AllReduce(combiner) => self.all_reduce(combiner, receive),
                Pattern::Gather { .. } | Pattern::AllGather => self.blocks(step, send.bytes),
                Pattern::Scatter { .. } => self.blocks(step, receive.bytes),
                Pattern::AllToAll => self.blocks(step, send.bytes / self.size),
                Pattern::AllGatherVariable(parts) if receive.bytes <= self.limit => {
                    self.all_gather_variable(parts, receive)
                }
                Pattern::AllGatherVariable(_) => self.pairwise(step),
                Pattern::Exchange { sends, receives } => {
                    let part = |buffer: ByteRange, segment: &Segment| {
                        (segment.peer, buffer.part(segment.offset, segment.bytes))
                    };
                    let receives = receives.iter().map(|segment| part(receive, segment));
                    self.exchange(sends.iter().map(|segment| part(send, segment)), receives)
                }
                Pattern::Send { to, tag } => {
                    if self.labelled {
                        let label = self.flight.hold_label(call, send.bytes);
                        self.send(to, tag, label)?;
                    }
                    self.send(to, tag, send)
                }
                Pattern::Receive { from, tag } => {
                    let (rank, bytes, labelled) = (self.rank, receive.bytes, self.labelled);
                    let is_recoverable = bytes < self.limit;
                    self.flight.receiver = Some(Receiver {
                        rank,
                        is_recoverable,
                        labelled: labelled.then_some(Expected { from, bytes }),
                    });
                    if labelled {
                        let label = self.flight.hold_label(call, 0);
                        self.receive(from, tag, label)?;
                    }
                    self.receive(from, tag, receive)
                }
            }
        }
    }

    #[inline]
    unsafe fn all_reduce(&mut self, combiner: &'static Combiner, values: ByteRange) -> Result<()> {
        let (item, comm) = (combiner.item_bytes, self.comm);
        // SAFETY: the caller lends the span, and each piece is a whole number of items.
        unsafe {
            let operator = self.operators.get(combiner)?;
            pieces(values, (self.limit / item).max(1) * item).try_for_each(|piece| {
                let count = (piece.bytes / item) as c_int;
                self.flight.add("MPI_Iallreduce", None, |request| {
                    ffi::MPI_Iallreduce(
                        in_place(comm.0),
                        piece.start.cast(),
                        count,
                        operator.datatype,
                        operator.op,
                        comm,
                        request,
                    )
                })
            })
        }
    }

    unsafe fn all_reduce_directly(
        &mut self,
        combiner: &'static Combiner,
        values: ByteRange,
    ) -> Result<()> {
        let (rank, size) = (self.rank, self.size);
        let rows = self.flight.rows.begin(combiner, values, rank, size);
        let others = (0..size).filter(move |&other| other != rank);
        let row = |from| (from, rows.part(from * values.bytes, values.bytes));
        // SAFETY: the caller lends the values, and the flight keeps the rows.
        unsafe { self.exchange(others.clone().map(|to| (to, values)), others.map(row)) }
    }

    /// A step whose messages all have `block` bytes.
    #[inline]
    unsafe fn blocks(&mut self, step: &Step<'_>, block: usize) -> Result<()> {
        let total = block.saturating_mul(self.size);
        if block == 0 || total > self.limit {
            // SAFETY: the caller lends the spans.
            return unsafe { self.pairwise(step) };
        }
        let (n, comm, rank) = (block as c_int, self.comm, self.rank);
        let one = |buffer: ByteRange| buffer.part(0, block).start.cast::<c_void>();
        let all = |buffer: ByteRange| buffer.part(0, total).start.cast::<c_void>();
        let all_if = |root, buffer| if root == rank { all(buffer) } else { null_mut() };
        let Step { send, receive, .. } = *step;
        // SAFETY: the caller lends the spans, and `part` has checked their lengths.
        unsafe {
            let byte = ffi::RSMPI_UINT8_T;
            match step.pattern {
                Pattern::Gather { root } => self.flight.add("MPI_Igather", None, |request| {
                    ffi::MPI_Igather(
                        one(send),
                        n,
                        byte,
                        all_if(root, receive),
                        n,
                        byte,
                        root as c_int,
                        comm,
                        request,
                    )
                }),
                Pattern::Scatter { root } => self.flight.add("MPI_Iscatter", None, |request| {
                    ffi::MPI_Iscatter(
                        all_if(root, send),
                        n,
                        byte,
                        one(receive),
                        n,
                        byte,
                        root as c_int,
                        comm,
                        request,
                    )
                }),
                Pattern::AllGather => self.flight.add("MPI_Iallgather", None, |request| {
                    ffi::MPI_Iallgather(one(send), n, byte, all(receive), n, byte, comm, request)
                }),
                _ => self.flight.add("MPI_Ialltoall", None, |request| {
                    ffi::MPI_Ialltoall(all(send), n, byte, all(receive), n, byte, comm, request)
                }),
            }
        }
    }

    unsafe fn all_gather_variable(&mut self, parts: &[Segment], values: ByteRange) -> Result<()> {
        if values.bytes == 0 {
            return Ok(());
        }
        assert_eq!(parts.len(), self.size);
        let layout = &mut self.flight.layout;
        layout.clear();
        layout.extend(parts.iter().map(|part| values.part(part.offset, part.bytes).bytes as c_int));
        layout.extend(parts.iter().map(|part| part.offset as c_int));
        let (counts, offsets, comm) = (layout.as_ptr(), layout[parts.len()..].as_ptr(), self.comm);
        // SAFETY: the caller lends the span, every part lies inside it, and the flight keeps the
        // layout until the request ends.
        unsafe {
            let byte = ffi::RSMPI_UINT8_T;
            self.flight.add("MPI_Iallgatherv", None, |request| {
                ffi::MPI_Iallgatherv(
                    in_place(comm.0),
                    0,
                    byte,
                    values.start.cast(),
                    counts,
                    offsets,
                    byte,
                    comm,
                    request,
                )
            })
        }
    }

    /// Any step that only moves data, as a message for each pair of ranks.
    unsafe fn pairwise(&mut self, step: &Step<'_>) -> Result<()> {
        let (rank, size) = (self.rank, self.size);
        let sends = (0..size).map(|to| (to, step.outgoing(rank, size, to)));
        let receives = (0..size).map(|from| (from, step.incoming(rank, size, from)));
        // SAFETY: the caller lends the spans.
        unsafe { self.exchange(sends, receives) }
    }

    unsafe fn exchange(
        &mut self,
        sends: impl Iterator<Item = (usize, ByteRange)> + Clone,
        receives: impl Iterator<Item = (usize, ByteRange)> + Clone,
    ) -> Result<()> {
        let rank = self.rank;
        self.flight.receiver = Some(Receiver { rank, is_recoverable: false, labelled: None });
        let own = |(peer, span): (usize, ByteRange)| (peer == rank).then_some(span);
        let copy = sends.clone().find_map(own).zip(receives.clone().find_map(own));
        let copy = copy.filter(|(source, target)| source.bytes == target.bytes);
        let needs_mpi =
            |(peer, span): &(usize, ByteRange)| span.bytes > 0 && (*peer != rank || copy.is_none());
        // Each rank starts with the next one up, so that they do not all send to rank 0 at once.
        let upwards =
            sends.clone().filter(|(to, _)| *to > rank).chain(sends.filter(|(to, _)| *to <= rank));

        // SAFETY: the caller lends the spans. What a step reads and what it writes are apart.
        unsafe {
            receives
                .filter(needs_mpi)
                .try_for_each(|(from, span)| self.receive(from, COLLECTIVE_TAG, span))?;
            upwards
                .filter(needs_mpi)
                .try_for_each(|(to, span)| self.send(to, COLLECTIVE_TAG, span))?;
            if let Some((source, target)) = copy {
                source.copy_to(target);
            }
        }
        Ok(())
    }

    unsafe fn send(&mut self, to: usize, tag: u32, message: ByteRange) -> Result<()> {
        let comm = self.comm;
        // SAFETY: the caller lends the span.
        message_pieces(message, self.limit).try_for_each(|piece| unsafe {
            self.flight.add("MPI_Isend", None, |request| {
                ffi::MPI_Isend(
                    piece.start.cast(),
                    piece.bytes as c_int,
                    ffi::RSMPI_UINT8_T,
                    to as c_int,
                    tag as c_int,
                    comm,
                    request,
                )
            })
        })
    }

    unsafe fn receive(&mut self, from: usize, tag: u32, message: ByteRange) -> Result<()> {
        let comm = self.comm;
        // SAFETY: the caller lends the span.
        message_pieces(message, self.limit).try_for_each(|piece| unsafe {
            self.flight.add("MPI_Irecv", Some(Expected { from, bytes: piece.bytes }), |request| {
                ffi::MPI_Irecv(
                    piece.start.cast(),
                    piece.bytes as c_int,
                    ffi::RSMPI_UINT8_T,
                    from as c_int,
                    tag as c_int,
                    comm,
                    request,
                )
            })
        })
    }
}

#[inline]
fn pieces(whole: ByteRange, limit: usize) -> impl Iterator<Item = ByteRange> {
    message_pieces(whole, limit).filter(|piece| piece.bytes > 0)
}

/// The last piece is short, and may be empty, so any two lengths differ in some piece.
#[inline]
fn message_pieces(whole: ByteRange, limit: usize) -> impl Iterator<Item = ByteRange> {
    let offsets = std::iter::successors(Some(0), move |offset| {
        Some(offset + limit).filter(|&next| next <= whole.bytes)
    });
    offsets.map(move |offset| whole.part(offset, limit.min(whole.bytes - offset)))
}
