//! Checks that isofold can be depended on and installed.

use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::{npy, workspace};

/// Each feature of the facade, and the optional crates that it may bring in.
const FEATURES: [(&str, &[&str]); 9] = [
    ("", &[]),
    ("parallel", &["isofold-parallel"]),
    ("devinfo", &["isofold-devinfo"]),
    ("cuda", &["isofold-devinfo", "cudarc"]),
    ("opencl", &["isofold-devinfo", "opencl3"]),
    ("accelerator", &["isofold-accelerator", "isofold-devinfo"]),
    ("accelerator,cuda", &["isofold-accelerator", "isofold-devinfo", "cudarc"]),
    ("accelerator,opencl", &["isofold-accelerator", "isofold-devinfo", "opencl3"]),
    ("mpi", &["isofold-parallel", "mpi"]),
];

/// Each feature pulls in just its own crates, and builds alone. An MPI lane builds `mpi`.
pub(super) fn features_stand_alone(sh: &Shell) -> Result<()> {
    for (features, own) in FEATURES {
        let alone = ["-p", "isofold", "--no-default-features", "--features", features];
        let tree = cmd!(sh, "cargo tree {alone...} --edges normal,build --prefix none").read()?;
        for optional in FEATURES.iter().flat_map(|(_, crates)| *crates) {
            let is_used = tree.lines().any(|line| line.starts_with(&format!("{optional} v")));
            let verb = if is_used { "pulls in" } else { "lacks" };
            ensure!(
                is_used == own.contains(optional),
                "the feature `{features}` {verb} {optional}"
            );
        }
        if features != "mpi" {
            cmd!(sh, "cargo clippy {alone...} -- -D warnings").run()?;
        }
    }
    Ok(())
}

/// Each published crate builds from its package, which holds both licences.
pub(super) fn crates_package(sh: &Shell) -> Result<()> {
    let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    for package in packages.clone().filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().unwrap_or_default();
        let files = cmd!(sh, "cargo package --allow-dirty --list -p {name}").read()?;
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(files.lines().any(|file| file == licence), "{name} does not package {licence}");
        }
    }

    // Cargo verifies against a registry in the target folder, and keeps for good what it once took
    // from that path. A new name for the folder makes it see today's sources.
    let (scratch, target) = (sh.create_temp_dir()?, workspace::target());
    let alias = scratch.path().join(UNIX_EPOCH.elapsed()?.as_nanos().to_string());
    cmd!(sh, "ln -s {target} {alias}").run()?;
    // The workspace builds its dependencies so, and these builds can then use them.
    sh.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    let package = || cmd!(sh, "cargo package --allow-dirty --workspace --target-dir {alias}");
    // Building the crates that are never published would double the time.
    package().arg("--no-verify").run()?;
    let unpublished = packages.filter(|package| !package["publish"].is_null());
    let names = unpublished.filter_map(|package| package["name"].as_str());
    Ok(package().args(names.flat_map(|name| ["--exclude", name])).run()?)
}

/// The command installs from a clone of the last commit, and needs no source file to run.
pub(super) fn installs_from_git(sh: &Shell) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    let (root, prefix) = (workspace::root(), scratch.path());
    sh.change_dir(prefix);
    cmd!(sh, "git clone --quiet {root} clone").run()?;
    let url = format!("file://{}/clone", prefix.display());
    // Unoptimized and in our target folder, it reuses the dependencies that the tests built.
    let install = cmd!(sh, "cargo install --locked --git {url} --root {prefix} isofold-cli");
    install.args(["--debug", "--target-dir"]).arg(workspace::target()).run()?;
    sh.remove_path("clone")?;

    sh.write_file("field.npy", npy::of_floats("(3,)", &[1e100, 1.5, -1e100]))?;
    let report =
        cmd!(sh, "{prefix}/bin/isofold reduce field.npy --device opencl:0 --json").read()?;
    let report: Value = serde_json::from_str(&report)?;
    ensure!(report["device"] == "opencl:0" && report["sum"]["value"] == "1.5", "wrong: {report}");
    Ok(())
}
