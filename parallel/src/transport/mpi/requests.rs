//! A list of open MPI requests.

use std::ffi::c_int;

use isofold_core::Result;
use mpi::ffi;

use super::communicator::{check, output};
use crate::call::RankCall;
use crate::transport::ByteRange;

#[derive(Default)]
pub(super) struct Requests {
    /// Each with the rank at its other end, unless it is a collective.
    all: Vec<(ffi::MPI_Request, Option<usize>)>,
    /// Those before it have ended.
    next: usize,
}

impl Requests {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        !self.all.is_empty()
    }

    /// # Safety
    /// `start` writes a request if it returns success.
    #[inline]
    pub(super) unsafe fn add(
        &mut self,
        name: &str,
        peer: Option<usize>,
        start: impl FnOnce(*mut ffi::MPI_Request) -> c_int,
    ) -> Result<()> {
        // SAFETY: `start` writes the request that `output` reads.
        self.all.push((unsafe { output(name, start) }?, peer));
        Ok(())
    }

    /// A synchronous send lasts until its receive has started.
    ///
    /// # Safety
    /// This thread may call MPI on `comm`, and nothing writes or frees `message` until the request
    /// ends.
    #[inline]
    pub(super) unsafe fn send(
        &mut self,
        message: ByteRange,
        to: usize,
        tag: c_int,
        comm: ffi::MPI_Comm,
        is_synchronous: bool,
    ) -> Result<()> {
        let send = if is_synchronous { ffi::MPI_Issend } else { ffi::MPI_Isend };
        let (start, count) = (message.start.cast(), message.bytes as c_int);
        // SAFETY: the count is the message's length in bytes, and both functions write a request.
        unsafe {
            self.add("MPI_Isend", Some(to), |request| {
                send(start, count, ffi::RSMPI_UINT8_T, to as c_int, tag, comm, request)
            })
        }
    }

    /// # Safety
    /// As for [`post_receive`].
    #[inline]
    pub(super) unsafe fn receive(
        &mut self,
        buffer: ByteRange,
        from: usize,
        tag: c_int,
        comm: ffi::MPI_Comm,
    ) -> Result<()> {
        // SAFETY: the two functions have the same contract.
        self.all.push((unsafe { post_receive(buffer, from, tag, comm) }?, Some(from)));
        Ok(())
    }

    /// Whether all have ended, which empties the list.
    ///
    /// # Safety
    /// This thread may call MPI.
    #[inline]
    pub(super) unsafe fn poll(&mut self, call: &RankCall) -> Result<bool> {
        while self.next < self.all.len() {
            // SAFETY: this thread may call MPI.
            if !unsafe { self.poll_next(call) }? {
                return Ok(false);
            }
        }
        self.all.clear();
        self.next = 0;
        Ok(true)
    }

    /// Whether the oldest open request has now ended. Panics if there is none.
    ///
    /// # Safety
    /// This thread may call MPI.
    #[inline]
    pub(super) unsafe fn poll_next(&mut self, call: &RankCall) -> Result<bool> {
        // SAFETY: no request from `next` on has been freed.
        let Some(code) = (unsafe { test(&mut self.all[self.next].0) }) else {
            return Ok(false);
        };
        self.next += 1;
        check(call, code).map(|()| true)
    }

    /// The other ends of the messages that have not ended.
    ///
    /// # Safety
    /// This thread may call MPI.
    pub(super) unsafe fn open_peers(&self) -> Vec<usize> {
        let is_open = |request| {
            let mut ended = 0;
            // SAFETY: no request from `next` on has been freed, and this call frees none.
            unsafe { ffi::MPI_Request_get_status(request, &mut ended, ffi::RSMPI_STATUS_IGNORE) };
            ended == 0
        };
        let rest = self.all[self.next..].iter();
        rest.filter_map(|&(request, peer)| peer.filter(|_| is_open(request))).collect()
    }
}

/// # Safety
/// This thread may call MPI on `comm`, and nothing else uses `buffer` until the request ends. The
/// message fits the buffer, or is short enough that MPI cuts it to fit.
#[inline]
pub(super) unsafe fn post_receive(
    buffer: ByteRange,
    from: usize,
    tag: c_int,
    comm: ffi::MPI_Comm,
) -> Result<ffi::MPI_Request> {
    let (start, count) = (buffer.start.cast(), buffer.bytes as c_int);
    // SAFETY: the count is the buffer's length in bytes, and the call writes a request.
    unsafe {
        output("MPI_Irecv", |request| {
            ffi::MPI_Irecv(start, count, ffi::RSMPI_UINT8_T, from as c_int, tag, comm, request)
        })
    }
}

/// The request's return code, once it has ended. It is then freed.
///
/// # Safety
/// This thread may call MPI, and the request has not been freed.
#[inline]
pub(super) unsafe fn test(request: &mut ffi::MPI_Request) -> Option<c_int> {
    let mut ended = 0;
    // SAFETY: the request is live, and `ended` is valid for writing.
    let code = unsafe { ffi::MPI_Test(request, &mut ended, ffi::RSMPI_STATUS_IGNORE) };
    (ended != 0 || code != ffi::MPI_SUCCESS as c_int).then_some(code)
}
