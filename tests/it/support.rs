//! Starts the examples on thread ranks or under MPI, on the host or on the device under test.

#[path = "../../cli/tests/it/run.rs"]
mod run;

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use run::Run;

/// The example on one rank of the host, whatever the device under test.
pub(crate) fn on_host(example: &str) -> Command {
    let mut command = on_threads(example, 1);
    command.env("ISOFOLD_DEVICE", "host");
    command
}

/// The example on thread ranks, on the device under test.
pub(crate) fn on_threads(example: &str, ranks: usize) -> Command {
    let mut command = without_counts(program(example));
    command.args(["--ranks", &ranks.to_string()]);
    command
}

/// The example on MPI ranks, on the device under test.
#[cfg(feature = "mpi")]
pub(crate) fn under_mpi(example: &str, ranks: usize) -> Command {
    let launcher = env::var_os("ISOFOLD_TEST_MPIEXEC").unwrap_or_else(|| "mpiexec".into());
    let mut command = without_counts(launcher);
    // Both launchers take their time limit from this variable.
    command.env("MPIEXEC_TIMEOUT", "300").args(["-n", &ranks.to_string()]).arg(program(example));
    command
}

/// One of the real fields or matrices.
pub(crate) fn real_data(name: &str) -> PathBuf {
    let folder = env::var_os("ISOFOLD_TEST_DATA").expect("ISOFOLD_TEST_DATA names a folder");
    Path::new(&folder).join(name)
}

/// Where Cargo puts an example: beside the folder that holds this test.
pub(crate) fn program(example: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    let name = format!("{example}{}", env::consts::EXE_SUFFIX);
    let program = test.ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(program.is_file(), "{example} is not built: run `cargo test -- FILTER`, with the `--`");
    program
}

fn without_counts(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove("ISOFOLD_RANKS").env_remove("ISOFOLD_THREADS");
    command
}
