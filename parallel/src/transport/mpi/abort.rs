//! Ends a job with one message, however many ranks fail.
//!
//! The other ranks may be computing or blocked, so the ranks that failed settle it among
//! themselves. One that has heard from no other announces itself to all. If announcements cross,
//! the lowest rank's wins. The winner prints and aborts, and the rest wait to be killed.

use std::ffi::c_int;
use std::io::Write;
use std::thread::sleep;
use std::time::{Duration, Instant};

use isofold_core::Result;
use mpi::ffi;

use super::communicator::Communicator;
use super::requests::Requests;
use crate::transport::ByteRange;

/// An announcement says nothing but who sent it.
const EMPTY: ByteRange = ByteRange { start: std::ptr::null_mut(), bytes: 0 };
const TAG: c_int = 0;

/// Rank 0 listens only briefly, so when every rank fails, it alone announces.
const RANK_0_LISTENS: Duration = Duration::from_millis(10);
const OTHERS_LISTEN: Duration = Duration::from_millis(150);

/// Far longer than an announcement takes to arrive.
const CROSSING: Duration = Duration::from_millis(250);

/// Launchers drop the output that they have not yet forwarded when a job aborts.
const FORWARDING: Duration = Duration::from_millis(100);

/// A rank that is still alive after this long assumes that the winner is not.
const WINNER_TIMEOUT: Duration = Duration::from_secs(8);

const BETWEEN_POLLS: Duration = Duration::from_millis(1);

pub(super) fn abort(everyone: &Communicator, message: &str) -> ! {
    let _ = std::io::stdout().flush();
    if !is_elected(everyone).unwrap_or(true) {
        sleep(WINNER_TIMEOUT);
    }
    let _ = std::io::stderr().write_all(format!("error: {message}\n").as_bytes());
    sleep(FORWARDING);
    // SAFETY: the communicator is live, so this thread may call MPI.
    unsafe { ffi::MPI_Abort(ffi::RSMPI_COMM_WORLD, 1) };
    std::process::exit(1)
}

fn is_elected(everyone: &Communicator) -> Result<bool> {
    let (rank, size) = everyone.rank_and_size()?;
    if size == 1 {
        return Ok(true);
    }
    if hears(everyone, size, if rank == 0 { RANK_0_LISTENS } else { OTHERS_LISTEN })? {
        return Ok(false);
    }
    let mut announcements = Requests::default();
    for other in (0..size).filter(|&other| other != rank) {
        // SAFETY: the communicator is live, and the message is empty.
        unsafe { announcements.send(EMPTY, other, TAG, everyone.raw(), false) }?;
    }
    Ok(!hears(everyone, rank, CROSSING)?)
}

/// Whether a rank below `limit` announces itself within `time`.
fn hears(everyone: &Communicator, limit: usize, time: Duration) -> Result<bool> {
    let began = Instant::now();
    while began.elapsed() < time {
        // SAFETY: the communicator carries no message but empty announcements.
        match unsafe { everyone.try_receive(&mut [], None, TAG) }? {
            Some(rank) if rank < limit => return Ok(true),
            Some(_) => {}
            None => sleep(BETWEEN_POLLS),
        }
    }
    Ok(false)
}
