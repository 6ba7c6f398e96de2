//! The start and the end of MPI.

use std::env;
use std::ptr::null_mut;

use isofold_core::{Error, ErrorKind, Result};
use mpi::ffi;

use super::abort;
use super::communicator::{Communicator, check, is_running, output, text_from};
use super::flight::Flight;
use crate::call::Call;
use crate::transport::Progress;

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
                keep_messages_inside_their_buffers();
                // Funneled, since a rank has worker threads.
                output("MPI_Init_thread", |level| {
                    ffi::MPI_Init_thread(null_mut(), null_mut(), ffi::RSMPI_THREAD_FUNNELED, level)
                })?;
            } else if output("MPI_Is_thread_main", |flag| ffi::MPI_Is_thread_main(flag))? == 0
                && output("MPI_Query_thread", |level| ffi::MPI_Query_thread(level))?
                    != ffi::RSMPI_THREAD_MULTIPLE
            {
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

    /// Waits for the other ranks, and finalizes MPI if `begin` started it.
    pub(crate) fn end(self) {
        // A rank that is inside `MPI_Finalize` when another aborts can hang the launcher.
        if let Err(error) = self.barrier() {
            self.abort(&error.to_string());
        }
        let Self { everyone, started_mpi } = self;
        drop(everyone);
        if started_mpi {
            // SAFETY: this thread started MPI, and the library calls it no more. The ranks have
            // their results, which a failure here does not change.
            let _ = check("MPI_Finalize", unsafe { ffi::MPI_Finalize() });
        }
    }

    fn barrier(&self) -> Result<()> {
        let mut flight = Flight::default();
        // SAFETY: the communicator is live, so this thread may call MPI.
        unsafe {
            flight.add("MPI_Ibarrier", None, |request| {
                ffi::MPI_Ibarrier(self.everyone.raw(), request)
            })?;
            while let Progress::Pending = flight.poll(&Call::internal("the end of launch"))? {
                std::thread::yield_now();
            }
        }
        Ok(())
    }
}

/// Where Open MPI writes straight into the receiver's memory, it writes a whole message even into a
/// shorter buffer, so ranks that disagree on a length would corrupt memory. These settings turn
/// that off within a node, within a process and over TCP. The other path stops at the end.
const OPEN_MPI_SETTINGS: [(&str, &str); 3] = [
    ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),
    ("OMPI_MCA_btl_self_flags", "send,inplace"),
    ("OMPI_MCA_btl_tcp_flags", "send,inplace,need-ack,need-csum,hetero-rdma"),
];

/// # Safety
/// `MPI_Init_thread` may be called now.
unsafe fn keep_messages_inside_their_buffers() {
    if !Session::library().starts_with("Open MPI") {
        return;
    }
    for (name, value) in OPEN_MPI_SETTINGS {
        if env::var_os(name).is_none() {
            // SAFETY: Open MPI's own start changes the environment too, so this adds no race.
            unsafe { env::set_var(name, value) };
        }
    }
}
