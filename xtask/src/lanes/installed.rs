//! Tests the C library and the Fortran modules as they are installed.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::Setting;
use crate::{install, mpi};

pub(super) fn on_the_host(sh: &Shell, setting: Setting) -> Result<()> {
    test(sh, setting, &["--skip", "cuda_device"])
}

pub(super) fn on_cuda(sh: &Shell, setting: Setting) -> Result<()> {
    test(sh, setting, &["cuda_device"])
}

fn test(sh: &Shell, setting: Setting, filters: &[&str]) -> Result<()> {
    let prefix = sh.create_temp_dir()?;
    install::run(sh, prefix.path())?;
    sh.set_var("ISOFOLD_TEST_PREFIX", prefix.path());
    mpi::allow_containers(sh);
    let wrapper = setting.wrapper();
    let test = cmd!(sh, "env {wrapper...} cargo test -p isofold-capi --tests -- --include-ignored");
    Ok(test.args(filters).run()?)
}
