//! MPI's return codes and communicators.

use std::ffi::{CStr, c_char, c_int};
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

use isofold_core::internal::invalid;
use isofold_core::{Error, ErrorKind, Result};
use mpi::ffi;

/// Turns the return code of the function or operation `name` into an error.
#[inline]
pub(super) fn check(name: impl Display, code: c_int) -> Result<()> {
    if code == ffi::MPI_SUCCESS as c_int { Ok(()) } else { Err(describe(&name, code)) }
}

#[cold]
fn describe(name: &dyn Display, code: c_int) -> Error {
    // SAFETY: the buffer has the length that MPI asks for.
    let text = text_from(ffi::MPI_MAX_ERROR_STRING as usize, |text, len| unsafe {
        ffi::MPI_Error_string(code, text, len)
    });
    let hint = "if the ranks may disagree on a call, ISOFOLD_CHECK=1 names them";
    Error::new(ErrorKind::Communication, format!("{name} failed: {} ({hint})", text.trim()))
}

/// The string that `write` puts in a buffer of `capacity` bytes.
pub(super) fn text_from(
    capacity: usize,
    write: impl FnOnce(*mut c_char, *mut c_int) -> c_int,
) -> String {
    let mut text = vec![0_u8; capacity + 1];
    write(text.as_mut_ptr().cast(), &mut 0);
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
}

/// What the MPI function `name` writes through its last argument.
///
/// # Safety
/// `call` writes a `T` through the pointer if it returns success.
pub(super) unsafe fn output<T>(name: &str, call: impl FnOnce(*mut T) -> c_int) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    check(name, call(value.as_mut_ptr()))?;
    // SAFETY: the call succeeded.
    Ok(unsafe { value.assume_init() })
}

/// Whether MPI has started and not yet ended.
pub(super) fn is_running() -> Result<bool> {
    // SAFETY: both may be called at any time.
    unsafe {
        Ok(output("MPI_Initialized", |flag| ffi::MPI_Initialized(flag))? != 0
            && output("MPI_Finalized", |flag| ffi::MPI_Finalized(flag))? == 0)
    }
}

/// A live communicator, on a thread that may call MPI. It is freed on drop.
pub(crate) struct Communicator {
    raw: ffi::MPI_Comm,
    thread_bound: PhantomData<*mut ()>,
}

impl Communicator {
    /// # Safety
    /// `raw` stays live, and this thread may call MPI, while the result exists.
    pub(super) unsafe fn borrow(raw: ffi::MPI_Comm) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self { raw, thread_bound: PhantomData })
    }

    /// # Safety
    /// As for [`borrow`](Self::borrow), if MPI is running and `handle` is not the null one.
    pub(crate) unsafe fn borrow_fortran(handle: i32) -> Result<ManuallyDrop<Self>> {
        let refuse = |why| Err(invalid(format!("cannot wrap the communicator: {why}")));
        if !is_running()? {
            return refuse("MPI is not running");
        }
        // SAFETY: MPI is running, and the handle is a live communicator.
        unsafe {
            let raw = ffi::RSMPI_Comm_f2c(handle);
            if raw == ffi::RSMPI_COMM_NULL {
                return refuse("it is MPI_COMM_NULL");
            }
            if output("MPI_Comm_test_inter", |flag| ffi::MPI_Comm_test_inter(raw, flag))? != 0 {
                return refuse("it is an intercommunicator");
            }
            Ok(Self::borrow(raw))
        }
    }

    #[inline]
    pub(super) fn raw(&self) -> ffi::MPI_Comm {
        self.raw
    }

    pub(crate) fn rank_and_size(&self) -> Result<(usize, usize)> {
        // SAFETY: the communicator is live.
        unsafe {
            let rank = output("MPI_Comm_rank", |rank| ffi::MPI_Comm_rank(self.raw, rank))?;
            let size = output("MPI_Comm_size", |size| ffi::MPI_Comm_size(self.raw, size))?;
            Ok((rank as usize, size as usize))
        }
    }

    /// Collective, and blocks.
    pub(super) fn duplicate(&self) -> Result<Self> {
        // SAFETY: the communicator is live.
        unsafe { Self::create("MPI_Comm_dup", |new| ffi::MPI_Comm_dup(self.raw, new)) }
    }

    /// Collective, and blocks.
    pub(super) fn split(&self, color: usize, key: usize) -> Result<Self> {
        // SAFETY: the communicator is live.
        unsafe {
            Self::create("MPI_Comm_split", |new| {
                ffi::MPI_Comm_split(self.raw, color as c_int, key as c_int, new)
            })
        }
    }

    /// The ranks that share this one's memory. Collective, and blocks.
    pub(super) fn split_by_node(&self) -> Result<Self> {
        // SAFETY: the communicator is live.
        unsafe {
            let (shared, no_hints) = (ffi::RSMPI_COMM_TYPE_SHARED, ffi::RSMPI_INFO_NULL);
            Self::create("MPI_Comm_split_type", |new| {
                ffi::MPI_Comm_split_type(self.raw, shared, 0, no_hints, new)
            })
        }
    }

    /// This rank in `MPI_COMM_WORLD`, and the size of that.
    pub(crate) fn job_rank_and_size(&self) -> Result<(usize, usize)> {
        // SAFETY: `self` is live, so MPI is running and this thread may call it.
        unsafe { Self::borrow(ffi::RSMPI_COMM_WORLD) }.rank_and_size()
    }

    /// The numbers in `MPI_COMM_WORLD` of those of `ranks` that it has.
    pub(super) fn ranks_in_job(&self, ranks: &[usize]) -> Result<Vec<usize>> {
        let here: Vec<_> = ranks.iter().map(|&rank| rank as c_int).collect();
        let (mut there, count) = (here.clone(), here.len() as c_int);
        // SAFETY: both communicators are live, and both lists have `count` ranks.
        unsafe {
            let group = |comm| output("MPI_Comm_group", |group| ffi::MPI_Comm_group(comm, group));
            let (mut own, mut job) = (group(self.raw)?, group(ffi::RSMPI_COMM_WORLD)?);
            let code =
                ffi::MPI_Group_translate_ranks(own, count, here.as_ptr(), job, there.as_mut_ptr());
            ffi::MPI_Group_free(&mut own);
            ffi::MPI_Group_free(&mut job);
            check("MPI_Group_translate_ranks", code)?;
        }
        Ok(there.into_iter().filter_map(|rank| usize::try_from(rank).ok()).collect())
    }

    /// Receives a message that has already arrived, from rank `from` or from any. Gives its sender.
    ///
    /// # Safety
    /// Every message with this tag fits in `buffer`.
    pub(super) unsafe fn try_receive(
        &self,
        buffer: &mut [u8],
        from: Option<usize>,
        tag: c_int,
    ) -> Result<Option<usize>> {
        let (start, count, comm) = (buffer.as_mut_ptr().cast(), buffer.len() as c_int, self.raw);
        // SAFETY: the communicator is live, the message fits, and a status holds only integers.
        unsafe {
            let from = from.map_or(ffi::RSMPI_ANY_SOURCE, |rank| rank as c_int);
            let (byte, ignore) = (ffi::RSMPI_UINT8_T, ffi::RSMPI_STATUS_IGNORE);
            if output("MPI_Iprobe", |flag| ffi::MPI_Iprobe(from, tag, comm, flag, ignore))? == 0 {
                return Ok(None);
            }
            let mut status: ffi::MPI_Status = std::mem::zeroed();
            check("MPI_Recv", ffi::MPI_Recv(start, count, byte, from, tag, comm, &mut status))?;
            Ok(Some(status.MPI_SOURCE as usize))
        }
    }

    /// # Safety
    /// `make` writes a new communicator if it returns success.
    unsafe fn create(name: &str, make: impl FnOnce(*mut ffi::MPI_Comm) -> c_int) -> Result<Self> {
        // SAFETY: `make` has succeeded, so the communicator is live.
        let new = Self { raw: unsafe { output(name, make) }?, thread_bound: PhantomData };
        new.return_errors()?;
        Ok(new)
    }

    /// Has MPI return its errors, in place of aborting without naming the call.
    pub(super) fn return_errors(&self) -> Result<()> {
        // SAFETY: the communicator is live.
        let code = unsafe { ffi::MPI_Comm_set_errhandler(self.raw, ffi::RSMPI_ERRORS_RETURN) };
        check("MPI_Comm_set_errhandler", code)
    }
}

impl Drop for Communicator {
    fn drop(&mut self) {
        if is_running().unwrap_or(false) {
            // SAFETY: it is live and owned. MPI keeps it until its open requests have ended.
            unsafe { ffi::MPI_Comm_free(&mut self.raw) };
        }
    }
}
