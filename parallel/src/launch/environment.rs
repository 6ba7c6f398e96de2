//! What the environment says about the ranks.

use std::env;

use isofold_core::Result;
use isofold_core::internal::invalid;

const SLURM_TASKS: &str = "SLURM_STEP_NUM_TASKS";

/// The names of a launcher's variables.
struct LauncherVariables {
    rank: &'static str,
    size: Option<&'static str>,
    /// The number of processes on this node.
    local_size: Option<&'static str>,
}

impl LauncherVariables {
    const fn with_size(rank: &'static str, size: &'static str) -> Self {
        Self { rank, size: Some(size), local_size: None }
    }

    const fn with_local_size(rank: &'static str, local_size: &'static str) -> Self {
        Self { rank, size: None, local_size: Some(local_size) }
    }
}

/// Slurm's come last, since a launcher that is run from an `srun` shell inherits them.
const LAUNCHERS: [LauncherVariables; 6] = [
    LauncherVariables::with_size("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    LauncherVariables::with_size("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    // MPICH's `mpiexec -pmi-port`.
    LauncherVariables::with_local_size("PMI_ID", "MPI_LOCALNRANKS"),
    LauncherVariables::with_local_size("PALS_RANKID", "PALS_LOCAL_SIZE"),
    LauncherVariables::with_size("PMI_RANK", "PMI_SIZE"),
    LauncherVariables::with_size("PMIX_RANK", SLURM_TASKS),
];

/// The MPI launcher that started this process.
#[derive(Clone, Copy)]
pub(super) struct MpiLauncher {
    pub(super) rank: usize,
    /// Not every launcher tells.
    pub(super) size: Option<usize>,
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "any launcher is refused"))]
    pub(super) local_size: Option<usize>,
    /// The variable by which it was detected.
    pub(super) variable: &'static str,
}

impl MpiLauncher {
    pub(super) fn detect() -> Option<Self> {
        // Slurm's count is of another launcher's daemons, unless Slurm is the PMIx server.
        let is_other_pmix = setting("PMIX_NAMESPACE").is_some_and(|job| !job.starts_with("slurm"));
        LAUNCHERS.into_iter().find_map(|names| {
            let size_variable = names.size.filter(|&name| name != SLURM_TASKS || !is_other_pmix);
            let size = size_variable.and_then(number);
            let local_size = names.local_size.and_then(number);
            let (rank, variable) = match number(names.rank) {
                Some(rank) => (rank, names.rank),
                None => (0, size_variable.filter(|&name| name != SLURM_TASKS && size.is_some())?),
            };
            Some(Self { rank, size, local_size, variable })
        })
    }

    pub(super) fn started_only_this_process(&self) -> bool {
        (self.rank, self.size) == (0, Some(1))
    }
}

/// The number of tasks, if `srun` started this process as one of several.
pub(super) fn slurm_tasks() -> Option<usize> {
    number(SLURM_TASKS).filter(|&tasks| tasks > 1)
}

fn number(name: &str) -> Option<usize> {
    setting(name)?.parse().ok()
}

/// A variable's value, unless it is unset or blank.
pub(super) fn setting(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// `ISOFOLD_RANKS`, if it is set.
pub(super) fn thread_ranks() -> Result<Option<usize>> {
    let parse = |value: String| {
        value.parse().ok().filter(|&ranks| ranks > 0).ok_or_else(|| {
            invalid(format!("ISOFOLD_RANKS is {value:?}, but must be a whole number from 1"))
        })
    };
    setting("ISOFOLD_RANKS").map(parse).transpose()
}
