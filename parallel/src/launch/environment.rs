//! What the environment says about the ranks.

use std::env;

use isofold_core::{Error, ErrorKind, Result};

/// Each launcher's variables for the rank and the size. PMIx has none for the size.
const LAUNCHER_VARIABLES: [(&str, &str); 5] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
    ("PALS_RANKID", "PALS_WORLD_SIZE"),
];

/// The MPI launcher that started this process.
#[derive(Clone, Copy)]
pub(super) struct MpiLauncher {
    pub(super) rank: usize,
    pub(super) size: Option<usize>,
    /// The variable that gave it away.
    pub(super) variable: &'static str,
}

impl MpiLauncher {
    pub(super) fn detect() -> Option<Self> {
        let number = |name| env::var(name).ok()?.trim().parse().ok();
        LAUNCHER_VARIABLES.into_iter().find_map(|(rank_variable, size_variable)| {
            let size = number(size_variable);
            match number(rank_variable) {
                Some(rank) => Some(Self { rank, size, variable: rank_variable }),
                None if size_variable.starts_with("SLURM") => None,
                None => size.map(|_| Self { rank: 0, size, variable: size_variable }),
            }
        })
    }
}

/// A variable's value, unless it is unset or blank.
pub(super) fn setting(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

pub(super) fn thread_ranks() -> Result<usize> {
    let Some(value) = setting("ISOFOLD_RANKS") else {
        return Ok(1);
    };
    value.parse().ok().filter(|&ranks| ranks > 0).ok_or_else(|| {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("ISOFOLD_RANKS is {value:?}, but must be a whole number from 1"),
        )
    })
}
