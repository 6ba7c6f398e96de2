use std::fmt;
use std::sync::Arc;

use crate::Profile;
use crate::recorder::{Detail, Recorder};
use crate::scope::{Entered, Scope};

/// Records the runners that this thread opens from now on, its collectives, and the ranks that it
/// launches. **Start it before you open the runner**, since a driver must know at that time.
///
/// Started around an MPI launch, the profiler of rank 0 gets every rank's record. Started inside
/// a launch, it has its own rank's.
///
/// ```
/// let profiler = isofold_profile::Profiler::start();
/// // Open a runner, and warm up.
/// profiler.take();
/// // The time loop.
/// let profile = profiler.take();
/// println!("{profile}");
/// profile.write_trace(std::io::sink())?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "recording ends when the profiler is dropped"]
pub struct Profiler {
    recorder: Arc<Recorder>,
    _scope: Entered,
}

impl Profiler {
    /// Starts to record. Until it is dropped, it takes the place of any other on this thread, and
    /// of `ISOFOLD_PROFILE`.
    pub fn start() -> Self {
        let (recorder, outer) = (Recorder::new(Detail::Spans), Scope::entered());
        let scope = Scope { recorder: Some(Arc::clone(&recorder)), ..outer.unwrap_or_default() };
        Self { recorder, _scope: scope.enter() }
    }

    /// Waits for the devices, and gives what has been recorded since the last call.
    pub fn take(&self) -> Profile {
        self.recorder.finish_queues();
        self.recorder.take()
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler").finish_non_exhaustive()
    }
}
