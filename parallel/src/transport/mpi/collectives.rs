//! Steps as MPI's own non-blocking collectives.
//!
//! MPI never gets an empty buffer for one: its address could be `MPI_IN_PLACE`, or equal to
//! another's.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use isofold_core::Result;
use mpi::ffi;

use super::start::StepStarter;
use crate::transport::{ByteRange, Combiner, Segment, Step, StepPattern};
use crate::tuning::{DIRECT_RANKS, DIRECT_REDUCE_BYTES};

/// `MPI_IN_PLACE` is a cast, which the bindings leave out. The type of a handle tells the two
/// families of MPI apart.
trait MpiHandle {
    const IN_PLACE: usize;
}

/// MPICH, and those that share its ABI.
impl MpiHandle for c_int {
    const IN_PLACE: usize = usize::MAX;
}

/// Open MPI, and those built on it.
impl<T> MpiHandle for *mut T {
    const IN_PLACE: usize = 1;
}

fn in_place<H: MpiHandle>(_: H) -> *mut c_void {
    std::ptr::without_provenance_mut(H::IN_PLACE)
}

/// The longest buffer that any of `size` ranks has in `step`, if the step goes to one of MPI's
/// collectives. Ranks that agree on a step get the same answer.
#[inline]
pub(super) fn collective_bytes(step: &Step<'_>, size: usize, limit: usize) -> Option<usize> {
    let Step { send, receive, .. } = *step;
    let is_direct = size <= DIRECT_RANKS;
    let blocks = |block: usize| block.checked_mul(size).filter(|all| (1..=limit).contains(all));
    match step.pattern {
        StepPattern::Barrier => Some(0),
        StepPattern::AllReduce(_) if is_direct && receive.bytes * size <= DIRECT_REDUCE_BYTES => {
            None
        }
        StepPattern::AllReduce(_) => Some(receive.bytes),
        _ if is_direct => None,
        StepPattern::Broadcast { .. } => Some(receive.bytes),
        StepPattern::Gather { .. } | StepPattern::AllGather => blocks(send.bytes),
        StepPattern::Scatter { .. } => blocks(receive.bytes),
        StepPattern::AllToAll => blocks(send.bytes / size),
        StepPattern::AllGatherVariable(_) => Some(receive.bytes).filter(|&bytes| bytes <= limit),
        StepPattern::Exchange { .. } | StepPattern::Send { .. } | StepPattern::Receive { .. } => {
            None
        }
    }
}

impl StepStarter<'_> {
    /// # Safety
    /// As for [`start`](Self::start), and `bytes` is from [`collective_bytes`]. The other
    /// methods here need the same.
    #[inline]
    pub(super) unsafe fn collective(&mut self, step: &Step<'_>, bytes: usize) -> Result<()> {
        let (comm, limit) = (self.channel.packets, self.channel.limit);
        let requests = &mut self.flight.requests;
        // SAFETY: the step's memory outlives the requests, and each count is a piece's length.
        unsafe {
            match step.pattern {
                StepPattern::Barrier => {
                    requests.add("MPI_Ibarrier", None, |request| ffi::MPI_Ibarrier(comm, request))
                }
                StepPattern::Broadcast { root } => {
                    step.receive.pieces(limit).try_for_each(|piece| {
                        let (start, n, root) =
                            (piece.start.cast(), piece.bytes as c_int, root as c_int);
                        requests.add("MPI_Ibcast", None, |request| {
                            ffi::MPI_Ibcast(start, n, ffi::RSMPI_UINT8_T, root, comm, request)
                        })
                    })
                }
                StepPattern::AllReduce(combiner) => self.all_reduce(combiner, step.receive),
                StepPattern::AllGatherVariable(parts) => {
                    self.all_gather_variable(parts, step.receive)
                }
                _ => self.blocks(step, bytes),
            }
        }
    }

    #[inline]
    unsafe fn all_reduce(&mut self, combiner: &'static Combiner, values: ByteRange) -> Result<()> {
        let (item, comm) = (combiner.item_bytes, self.channel.packets);
        // SAFETY: `values` outlives the requests, and each piece is a whole number of items.
        unsafe {
            let operator = self.operators.get(combiner)?;
            let (datatype, op) = (operator.datatype, operator.op);
            values.pieces((self.channel.limit / item).max(1) * item).try_for_each(|piece| {
                let (start, n) = (piece.start.cast(), (piece.bytes / item) as c_int);
                self.flight.requests.add("MPI_Iallreduce", None, |request| {
                    ffi::MPI_Iallreduce(in_place(comm.0), start, n, datatype, op, comm, request)
                })
            })
        }
    }

    /// A step whose messages are equal blocks, of `total` bytes over the ranks.
    #[inline]
    unsafe fn blocks(&mut self, step: &Step<'_>, total: usize) -> Result<()> {
        let block = total / self.size;
        let (n, comm, rank) = (block as c_int, self.channel.packets, self.channel.rank);
        let one = |buffer: ByteRange| buffer.part(0, block).start.cast::<c_void>();
        let all = |buffer: ByteRange| buffer.part(0, total).start.cast::<c_void>();
        let all_if = |root, buffer| if root == rank { all(buffer) } else { null_mut() };
        let Step { send, receive, .. } = *step;
        let requests = &mut self.flight.requests;
        // SAFETY: the step's memory outlives the request, and `part` has checked the lengths.
        unsafe {
            let byte = ffi::RSMPI_UINT8_T;
            match step.pattern {
                StepPattern::Gather { root } => requests.add("MPI_Igather", None, |request| {
                    let (from, into) = (one(send), all_if(root, receive));
                    ffi::MPI_Igather(from, n, byte, into, n, byte, root as c_int, comm, request)
                }),
                StepPattern::Scatter { root } => requests.add("MPI_Iscatter", None, |request| {
                    let (from, into) = (all_if(root, send), one(receive));
                    ffi::MPI_Iscatter(from, n, byte, into, n, byte, root as c_int, comm, request)
                }),
                StepPattern::AllGather => requests.add("MPI_Iallgather", None, |request| {
                    ffi::MPI_Iallgather(one(send), n, byte, all(receive), n, byte, comm, request)
                }),
                _ => requests.add("MPI_Ialltoall", None, |request| {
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
        let (counts, offsets) = (layout.as_ptr(), layout[parts.len()..].as_ptr());
        let (into, comm) = (values.start.cast(), self.channel.packets);
        // SAFETY: `values` and the flight's layout outlive the request, and every part lies inside.
        unsafe {
            let (from, byte) = (in_place(comm.0), ffi::RSMPI_UINT8_T);
            self.flight.requests.add("MPI_Iallgatherv", None, |request| {
                ffi::MPI_Iallgatherv(from, 0, byte, into, counts, offsets, byte, comm, request)
            })
        }
    }
}
