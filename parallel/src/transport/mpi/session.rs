//! The start and the end of MPI.

use std::ptr::null_mut;

use isofold_core::{Error, ErrorKind, Result};
use mpi::ffi;

use super::abort;
use super::communicator::{Communicator, check, is_running, output, text_from};
use super::requests::Requests;
use crate::call::RankCall;

/// MPI, running for a launch.
pub(crate) struct Session {
    /// A duplicate of `MPI_COMM_WORLD`, for ending the job.
    everyone: Communicator,
    started_mpi: bool,
}

impl Session {
    /// Starts MPI, unless the program already has.
    pub(crate) fn begin() -> Result<Self> {
        let refuse =
            |why| Err(Error::new(ErrorKind::Launch, format!("cannot launch under MPI: {why}")));
        let started_mpi = !is_running()?;
        // SAFETY: the queries are allowed on any thread. Only one launch gets here, and it goes on
        // only on a thread that may call MPI.
        let world = unsafe {
            if output("MPI_Finalized", |flag| ffi::MPI_Finalized(flag))? != 0 {
                return refuse("the program has already finalized it");
            }
            if started_mpi {
                // Funneled, since a rank has worker threads.
                output("MPI_Init_thread", |level| {
                    ffi::MPI_Init_thread(null_mut(), null_mut(), ffi::RSMPI_THREAD_FUNNELED, level)
                })?;
            } else if !allows_this_thread()? {
                return refuse("another thread started it, without MPI_THREAD_MULTIPLE");
            }
            Communicator::borrow(ffi::RSMPI_COMM_WORLD)
        };
        if started_mpi {
            // Open MPI raises a collective's errors here, whatever its communicator.
            world.return_errors()?;
        }
        Ok(Self { everyone: world.duplicate()?, started_mpi })
    }

    /// The processes of the MPI that the program has started: 0 if it has not, and `None` if this
    /// thread may not ask.
    pub(crate) fn running_processes() -> Result<Option<usize>> {
        if !is_running()? {
            return Ok(Some(0));
        }
        if !allows_this_thread()? {
            return Ok(None);
        }
        // SAFETY: MPI is running, and this thread may call it.
        Ok(Some(unsafe { Communicator::borrow(ffi::RSMPI_COMM_WORLD) }.rank_and_size()?.1))
    }

    /// The MPI library's name and version.
    pub(crate) fn library() -> String {
        // SAFETY: it may be called at any time, and the buffer has the length that MPI asks for.
        let text = unsafe {
            text_from(ffi::RSMPI_MAX_LIBRARY_VERSION_STRING as usize, |text, len| {
                ffi::MPI_Get_library_version(text, len)
            })
        };
        text.split([',', '\n'])
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub(crate) fn everyone(&self) -> &Communicator {
        &self.everyone
    }

    pub(crate) fn started_mpi(&self) -> bool {
        self.started_mpi
    }

    /// Ends every process, and prints `message` unless another rank prints its own.
    pub(crate) fn abort(&self, message: &str) -> ! {
        abort::abort(&self.everyone, message)
    }

    /// Waits for the other ranks, and calls `meanwhile` as it does.
    pub(crate) fn barrier(&self, mut meanwhile: impl FnMut() -> Result<()>) -> Result<()> {
        let mut requests = Requests::default();
        // SAFETY: the communicator is live, so this thread may call MPI.
        unsafe {
            requests.add("MPI_Ibarrier", None, |request| {
                ffi::MPI_Ibarrier(self.everyone.raw(), request)
            })?;
            while !requests.poll(&RankCall::internal("the end of launch"))? {
                meanwhile()?;
                std::thread::yield_now();
            }
        }
        Ok(())
    }

    /// Finalizes MPI if `begin` started it. A [`barrier`](Self::barrier) comes first, since a rank
    /// that is inside `MPI_Finalize` when another aborts can hang the launcher.
    pub(crate) fn end(self) {
        let Self { everyone, started_mpi } = self;
        drop(everyone);
        if started_mpi {
            // SAFETY: this thread started MPI, and the library calls it no more. The ranks have
            // their results, which a failure here does not change.
            let _ = check("MPI_Finalize", unsafe { ffi::MPI_Finalize() });
        }
    }
}

/// Whether this thread may call an MPI that is running.
fn allows_this_thread() -> Result<bool> {
    // SAFETY: both queries are allowed on any thread.
    unsafe {
        Ok(output("MPI_Is_thread_main", |flag| ffi::MPI_Is_thread_main(flag))? != 0
            || output("MPI_Query_thread", |level| ffi::MPI_Query_thread(level))?
                == ffi::RSMPI_THREAD_MULTIPLE)
    }
}
