//! The two MPIs that Debian installs side by side.

use xshell::Shell;

use crate::workspace;

/// Lets Open MPI start as root, and with more ranks than cores.
const OPEN_MPI_IN_A_CONTAINER: [(&str, &str); 4] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
];

#[derive(Clone, Copy)]
pub(crate) enum Mpi {
    OpenMpi,
    Mpich,
}

impl Mpi {
    /// Makes the commands of `sh` build with this MPI.
    pub(crate) fn choose(self, sh: &Shell) {
        // Changing MPICC does not rebuild mpi-sys, so each MPI has a target folder of its own.
        sh.set_var("CARGO_TARGET_DIR", workspace::target().join(self.suffix()));
        sh.set_var("MPICC", format!("mpicc.{}", self.suffix()));
        for (name, value) in OPEN_MPI_IN_A_CONTAINER {
            sh.set_var(name, value);
        }
    }

    pub(crate) fn launcher(self) -> String {
        format!("mpiexec.{}", self.suffix())
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::OpenMpi => Self::Mpich,
            Self::Mpich => Self::OpenMpi,
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::OpenMpi => "openmpi",
            Self::Mpich => "mpich",
        }
    }
}
