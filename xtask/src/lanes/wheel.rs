//! Tests the Python package as it is installed, in fresh environments outside the checkout.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::Setting;
use crate::mpi::{self, Mpi};
use crate::python::{self, Environment};
use crate::workspace;

const OPTIONAL: [&str; 3] = ["dask[array,distributed]", "xarray", "mpi4py"];
/// The oldest that the package allows.
const OLD_NUMPY: &str = "numpy==1.25.2";

/// Makes an environment with the wheel and these packages, and moves `sh` to a copy of the tests.
fn with_the_wheel(sh: &Shell, scratch: &Path, packages: &[&str]) -> Result<Environment> {
    let wheel = python::package(sh, &["build", "--release"], &scratch.join("wheel"))?;
    let environment = Environment::new(sh, scratch.join("environment"))?;
    environment
        .install(sh)
        .args(["--no-compile", "pytest", "hypothesis"])
        .arg(wheel)
        .args(packages)
        .run()?;
    cmd!(sh, "cp -r python/tests python/pyproject.toml docs README.md {scratch}").run()?;
    sh.change_dir(scratch);
    Ok(environment)
}

pub(super) fn on_the_host(sh: &Shell) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let environment = with_the_wheel(sh, scratch.path(), &OPTIONAL)?;
    let pytest = || environment.command(sh, "pytest").arg("--quiet");
    mpi::allow_containers(sh);
    sh.set_var("ISOFOLD_TEST_MPIEXEC", Mpi::OpenMpi.launcher());
    sh.set_var("MPI4PY_MPIABI", "openmpi");
    pytest().args(["tests", "--ignore", "tests/test_cuda.py"]).run()?;
    environment.install(sh).arg(OLD_NUMPY).arg("--no-warn-conflicts").run()?;
    Ok(pytest().arg("tests/test_exact_sum.py").run()?)
}

pub(super) fn on_cuda(sh: &Shell, setting: Setting) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let Environment(folder) = with_the_wheel(sh, scratch.path(), &[])?;
    let wrapper = setting.wrapper();
    Ok(cmd!(sh, "env {wrapper...} {folder}/bin/pytest --quiet tests/test_cuda.py").run()?)
}

/// pip builds the source package, and the last commit from its URL. Neither needs more than NumPy.
pub(super) fn builds_from_sources(sh: &Shell) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let sources = python::package(sh, &["sdist"], &scratch.path().join("sources"))?;
    let url = format!("git+file://{}", workspace::root().display());
    sh.change_dir(scratch.path());
    // Unoptimized, and with other crates built once for both, it takes a third of the time.
    sh.set_var("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    sh.set_var("CARGO_TARGET_DIR", scratch.path().join("target"));
    for (name, requirement) in [("package", sources), ("url", url.into())] {
        let environment = Environment::new(sh, scratch.path().join(name))?;
        environment.install(sh).arg(requirement).run()?;
        let program =
            "import isofold; print(isofold.mean([1e100, 1.5, -1e100]), isofold.devices()[0].id)";
        let output = environment.command(sh, "python").args(["-c", program]).read()?;
        ensure!(output == "0.5 host", "wrong: {output}");
    }
    Ok(())
}
