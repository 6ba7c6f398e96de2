//! Stands in for `mpi.rs` in a build without MPI, and refuses whatever needs it.

use std::fmt::Display;

use isofold_core::{Error, ErrorKind, Result};

use super::Launcher;
use super::environment::MpiLauncher;
use crate::World;

const NO_MPI: &str =
    "this program was built without the `mpi` feature; rebuild it with `--features mpi`";

pub(super) fn is_running_on_several_processes() -> Result<bool> {
    Ok(false)
}

pub(super) fn job_rank() -> Option<usize> {
    None
}

pub(super) fn launch<R, E: From<Error> + Display>(
    settings: &Launcher,
    launcher: Option<MpiLauncher>,
    body: impl Fn(&World) -> Result<R, E> + Sync,
) -> Result<R, E> {
    // A single process cannot be mistaken for one of several worlds.
    let Some(launcher) = launcher.filter(|launcher| !launcher.started_only_this_process()) else {
        return settings.launch_threads(body);
    };
    let message = format!(
        "an MPI launcher started this process ({} is set), but {NO_MPI}, \
         or run it with no launcher and ISOFOLD_RANKS",
        launcher.variable
    );
    Err(Error::new(ErrorKind::Launch, message).into())
}

/// # Safety
/// None: it has the signature of the real one.
pub(super) unsafe fn adopt(_communicator: i32) -> Result<World> {
    Err(Error::new(ErrorKind::Unsupported, format!("cannot wrap an MPI communicator: {NO_MPI}")))
}
