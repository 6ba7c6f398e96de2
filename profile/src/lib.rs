//! Where the time goes: in each kernel, reduction, copy and collective, on each rank and queue.
//!
//! `ISOFOLD_PROFILE=1` prints a table when the program ends, and `ISOFOLD_TRACE=FILE.json` writes a
//! trace for Perfetto. A [`Profiler`] gives the same to the program itself.

mod environment;
mod export;
mod profile;
mod profiler;
mod recorder;
mod scope;
mod table;
mod trace;
mod track;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use profile::{Activity, Profile, ProfileEntry};
pub use profiler::Profiler;

/// What the other isofold crates need. It is not part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::environment::Reporter;
    pub use crate::recorder::{Detail, Recorder, Unfinished};
    pub use crate::scope::{Entered, Scope, is_recording, record_on_this_thread};
    pub use crate::track::{Sample, Track};
}

/// No lock here guards a state that a panic can leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
