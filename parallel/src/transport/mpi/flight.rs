//! The MPI requests that make up one step.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use isofold_core::{Error, ErrorKind, Result};
use mpi::ffi;

use super::communicator::{check, output};
use super::rows::Rows;
use crate::call::Call;
use crate::label::Label;
use crate::mismatch::{self, End};
use crate::transport::{ByteRange, Progress};

/// A piece of a message that a rank is receiving.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub(super) from: usize,
    pub(super) bytes: usize,
}

pub(super) struct Receiver {
    pub(super) rank: usize,
    /// Whether the message is one piece, so that the group is unharmed if it is the wrong one.
    pub(super) is_recoverable: bool,
    /// The whole message, if a label comes before it.
    pub(super) labelled: Option<Expected>,
}

#[derive(Default)]
pub(super) struct Flight {
    requests: Vec<(ffi::MPI_Request, Option<Expected>)>,
    /// Those before it have ended.
    next: usize,
    /// Counts and offsets, which MPI reads for as long as a request is open.
    pub(super) layout: Vec<c_int>,
    /// Set while a step with receives is open.
    pub(super) receiver: Option<Receiver>,
    pub(super) rows: Rows,
    /// Goes before a message. It is on the heap because flights move.
    label: Vec<Label>,
}

impl Flight {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        !self.requests.is_empty()
    }

    /// # Safety
    /// `start` writes a request if it returns success.
    #[inline]
    pub(super) unsafe fn add(
        &mut self,
        name: &str,
        expected: Option<Expected>,
        start: impl FnOnce(*mut ffi::MPI_Request) -> c_int,
    ) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        self.requests.push((unsafe { output(name, start) }?, expected));
        Ok(())
    }

    /// # Safety
    /// This thread may call MPI.
    #[inline]
    pub(super) unsafe fn poll(&mut self, call: &Call) -> Result<Progress> {
        let mut wrong_length = None;
        while let Some((request, expected)) = self.requests.get_mut(self.next) {
            let mut ended = 0;
            let mut status = MaybeUninit::uninit();
            // SAFETY: the request is open, and the outputs are valid for writing.
            let code = unsafe { ffi::MPI_Test(request, &mut ended, status.as_mut_ptr()) };
            if code == ffi::MPI_SUCCESS as c_int && ended == 0 {
                return Ok(Progress::Pending);
            }
            self.next += 1;
            let Some(expected) = *expected else {
                check(call, code)?;
                continue;
            };
            // SAFETY: the test ended the receive, with this code and status.
            let arrived = unsafe { arrived_bytes(call, code, status.as_ptr()) }?;
            if arrived != Some(expected.bytes) {
                wrong_length = Some((expected, arrived));
                break;
            }
        }
        let progress = match self.receiver.take() {
            Some(receiver) => self.judge(call, &receiver, wrong_length)?,
            None => Progress::Done,
        };
        // SAFETY: every request has ended, and the step has not.
        unsafe { self.rows.merge() };
        self.requests.clear();
        self.next = 0;
        Ok(progress)
    }

    /// Whether what has arrived is what `receiver` asked for.
    fn judge(
        &self,
        call: &Call,
        receiver: &Receiver,
        wrong_length: Option<(Expected, Option<usize>)>,
    ) -> Result<Progress> {
        let rank = receiver.rank;
        let mismatch = match (receiver.labelled.zip(self.label.first()), wrong_length) {
            (Some((Expected { from, bytes }, label)), _)
                if label.fingerprint != call.fingerprint() =>
            {
                let sender = End { rank: from, call: label, bytes: label.bytes as usize };
                mismatch::of_message(sender, End { rank, call, bytes })
            }
            (_, Some((Expected { from, bytes }, arrived))) => {
                let sent =
                    arrived.map_or(format!("more than {bytes}"), |arrived| arrived.to_string());
                let ends = format!(
                    "rank {from} sends {sent} bytes\n  rank {rank} expects {bytes} bytes in {call}"
                );
                Error::new(ErrorKind::Mismatch, format!("ranks disagree on a message:\n  {ends}"))
            }
            (_, None) => return Ok(Progress::Done),
        };
        if receiver.is_recoverable { Ok(Progress::Refused(mismatch)) } else { Err(mismatch) }
    }

    /// Keeps a label for `call` until the flight ends.
    pub(super) fn hold_label(&mut self, call: &Call, bytes: usize) -> ByteRange {
        self.label.clear();
        self.label.push(Label::new(call, bytes));
        ByteRange { start: self.label.as_mut_ptr().cast(), bytes: size_of::<Label>() }
    }
}

/// `None` if the message was longer than the buffer.
///
/// # Safety
/// `code` and `status` come from the test that ended a receive of bytes.
unsafe fn arrived_bytes(
    call: &Call,
    code: c_int,
    status: *const ffi::MPI_Status,
) -> Result<Option<usize>> {
    // SAFETY: any code has a class, and the status is read only after a success.
    unsafe {
        if code != ffi::MPI_SUCCESS as c_int
            && output("MPI_Error_class", |class| ffi::MPI_Error_class(code, class))?
                == ffi::MPI_ERR_TRUNCATE as c_int
        {
            return Ok(None);
        }
        check(call, code)?;
        let count =
            output("MPI_Get_count", |count| ffi::MPI_Get_count(status, ffi::RSMPI_UINT8_T, count))?;
        Ok(Some(count as usize))
    }
}
