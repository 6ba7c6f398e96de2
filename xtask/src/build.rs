//! `cargo xtask build`.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::needs::{self, ANY_MPI, LIBCLANG, Need};
use crate::workspace;

/// What the `mpi` feature needs to build. No other feature needs anything.
const MPI_NEEDS: &[Need] = &[ANY_MPI, LIBCLANG];

pub(crate) fn run(sh: &Shell, features: &[String]) -> Result<()> {
    let features = features.join(" ");
    if features.split_whitespace().any(|feature| feature == "mpi") {
        let unmet = needs::unmet(sh, MPI_NEEDS);
        ensure!(unmet.is_empty(), "the `mpi` feature {}", needs::advice(&unmet));
        forget_other_mpi(sh)?;
    }
    cmd!(sh, "cargo build --release -p isofold -p isofold-cli --features {features}").run()?;
    let command = workspace::target().join("release/isofold");
    println!("Built {}", command.display());
    println!("CUDA and OpenCL load at run time: `isofold devices` says what each one still needs.");
    Ok(())
}

/// Discards release bindings made for another MPI, which Cargo would go on using.
fn forget_other_mpi(sh: &Shell) -> Result<()> {
    let compiler = needs::mpi_compiler(sh);
    let flags = cmd!(sh, "{compiler} -show").read()?;
    let stamp = workspace::target().join("release/mpi-flags");
    if sh.read_file(&stamp).ok().as_ref() != Some(&flags) {
        cmd!(sh, "cargo clean --quiet --release -p mpi-sys").run()?;
        sh.write_file(stamp, flags)?;
    }
    Ok(())
}
