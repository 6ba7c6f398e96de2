//! Starts the ranks, and ends them all when one fails.

#[cfg(feature = "mpi")]
mod checks;
mod environment;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(not(feature = "mpi"))]
#[path = "without_mpi.rs"]
mod mpi;
#[cfg(feature = "mpi")]
mod profile;
mod rank;
mod threads;

use std::fmt::Display;
use std::sync::Once;

use isofold_core::{Error, Result};

use crate::tuning::MAX_MESSAGE_BYTES;
use crate::{World, warning};
use environment::MpiLauncher;

/// Runs `body` on every rank: on MPI's under an MPI launcher, or if the program has started MPI on
/// several processes, and otherwise on `ISOFOLD_RANKS` threads, 1 by default.
///
/// On threads, the caller is rank 0 and gets its result. Under MPI each process gets its own, and
/// can launch only once. Operations whose tickets were dropped are completed first.
///
/// Starting MPI changes the process's environment, so launch before you start other threads.
///
/// An error or a panic on one rank ends every rank.
/// - On threads, the others' calls fail from then on. `launch` returns rank 0's error if that
///   rank failed by itself, and otherwise one that names the first to fail, with its message.
/// - Under MPI, one of the ranks that failed prints its message and aborts the job.
///
/// ```
/// use isofold_core::Sum;
///
/// isofold_parallel::launch(|world| -> anyhow::Result<()> {
///     let ranks = world.all_reduce(Sum, vec![1_usize])?.wait()?;
///     assert_eq!(ranks, [world.size()]);
///     Ok(())
/// })?;
/// # anyhow::Ok(())
/// ```
#[track_caller]
pub fn launch<R, E: From<Error> + Display>(
    body: impl Fn(&World) -> Result<R, E> + Sync,
) -> Result<R, E> {
    Launcher::new().launch(body)
}

/// [`launch`] with the ranks set by the program. Launches on threads can run side by side.
///
/// ```
/// use isofold_parallel::Launcher;
///
/// let size = Launcher::threads(4).launch(|world| isofold_core::Result::<_>::Ok(world.size()));
/// assert_eq!(size.unwrap(), 4);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Launcher {
    ranks: Option<usize>,
    only_threads: bool,
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "threads never cut a message"))]
    message_limit: usize,
}

impl Default for Launcher {
    fn default() -> Self {
        Self::new()
    }
}

impl Launcher {
    /// A launcher that does what [`launch`] does.
    pub fn new() -> Self {
        Self { ranks: None, only_threads: false, message_limit: MAX_MESSAGE_BYTES }
    }

    /// A launcher of `ranks` threads, whatever the environment, even inside an MPI job.
    pub fn threads(ranks: usize) -> Self {
        Self { ranks: Some(ranks), only_threads: true, ..Self::new() }
    }

    /// Sets the number of ranks in place of `ISOFOLD_RANKS`, to 4,096 threads at most. `None`
    /// leaves it as it is, which suits an optional flag. Under an MPI launcher of several
    /// processes, a number other than the launcher's is an error.
    pub fn ranks(self, ranks: impl Into<Option<usize>>) -> Self {
        Self { ranks: ranks.into().or(self.ranks), ..self }
    }

    /// Cuts MPI messages at fewer bytes than MPI needs, so that tests can reach that path.
    #[doc(hidden)]
    pub fn message_limit(self, bytes: usize) -> Self {
        Self { message_limit: bytes.clamp(1 << 10, MAX_MESSAGE_BYTES), ..self }
    }

    /// False only in the processes of an MPI launcher other than its first.
    ///
    /// A failure before the ranks start, such as a bad flag or the wrong launcher, reaches every
    /// process. To report it once, let the first print it and fail, and the others exit with
    /// success, since a launcher may kill the whole job as soon as any process fails.
    pub fn is_first_process() -> bool {
        let launcher_rank = || MpiLauncher::detect().map(|launcher| launcher.rank);
        mpi::job_rank().or_else(launcher_rank).is_none_or(|rank| rank == 0)
    }

    /// Runs `body` on every rank, as [`launch`] describes.
    #[track_caller]
    pub fn launch<R, E: From<Error> + Display>(
        &self,
        body: impl Fn(&World) -> Result<R, E> + Sync,
    ) -> Result<R, E> {
        if self.only_threads {
            return self.launch_threads(body);
        }
        let launcher = MpiLauncher::detect();
        if mpi::is_running_on_several_processes()? {
            return mpi::launch(self, launcher, body);
        }
        match launcher {
            // As in a shell that `srun` started.
            Some(only) if only.started_only_this_process() && self.thread_ranks()? > 1 => {}
            Some(_) => return mpi::launch(self, launcher, body),
            None => warn_of_separate_tasks(),
        }
        self.launch_threads(body)
    }

    fn thread_ranks(&self) -> Result<usize> {
        self.ranks.map_or_else(|| Ok(environment::thread_ranks()?.unwrap_or(1)), Ok)
    }

    fn launch_threads<R, E: From<Error> + Display>(
        &self,
        body: impl Fn(&World) -> Result<R, E> + Sync,
    ) -> Result<R, E> {
        threads::launch(self.thread_ranks()?, body)
    }
}

/// `srun` with no PMI starts tasks that cannot find each other, which only a task farm wants.
fn warn_of_separate_tasks() {
    static ONCE: Once = Once::new();
    let is_meant = environment::thread_ranks() != Ok(None);
    if let Some(tasks) = environment::slurm_tasks().filter(|_| !is_meant) {
        ONCE.call_once(|| {
            warning::print(format_args!(
                "srun started {tasks} tasks without MPI, so each runs as a job of its own: use \
                 `srun --mpi=pmix` (`--mpi=pmi2` for MPICH) for one job, or set ISOFOLD_RANKS=1 \
                 if they are meant to be separate"
            ));
        });
    }
}

impl World {
    /// A world over a duplicate of the program's own MPI communicator. Every rank of the
    /// communicator must call it, with no request open.
    ///
    /// `communicator` is the handle from `MPI_Comm_c2f`, which is an `int` in every MPI. The
    /// program goes on owning it, and finalizes MPI itself. Dropping the world completes its open
    /// operations. Without the `mpi` feature, this is an error.
    ///
    /// # Safety
    /// `communicator` is a live handle of the MPI library that this crate was built with. The
    /// calling thread may call MPI. The world, and all that is made from it, is dropped before MPI
    /// is finalized.
    #[doc(alias("from_raw", "MPI_Comm"))]
    pub unsafe fn from_mpi_communicator(communicator: i32) -> Result<World> {
        // SAFETY: `adopt` has this function's contract.
        unsafe { mpi::adopt(communicator) }
    }
}
