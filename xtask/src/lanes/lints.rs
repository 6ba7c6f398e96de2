//! The lanes of `cargo xtask lint`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::Action::{Call, Cargo};
use super::{LANE, Lane, Setting};
use crate::needs::{CLANG_FORMAT, LIBCLANG, OPEN_MPI, SHELLCHECK};
use crate::workspace;

pub(crate) const LINTS: &[Lane] = &[
    Lane {
        name: "rustfmt",
        about: "Rust formatting",
        steps: &[Cargo("fmt --all --check")],
        ..LANE
    },
    Lane {
        name: "clippy",
        about: "every target of every crate, without MPI",
        // It needs no MPI, but in that target folder the next lane reuses its work.
        setting: Setting::HOST.on_open_mpi(),
        steps: &[Cargo("clippy --workspace --all-targets --features cuda,opencl -- -D warnings")],
        ..LANE
    },
    Lane {
        name: "clippy-mpi",
        about: "every target that has MPI code",
        needs: &[OPEN_MPI, LIBCLANG],
        setting: Setting::HOST.on_open_mpi(),
        steps: &[Cargo("clippy --workspace --all-targets --all-features -- -D warnings")],
        ..LANE
    },
    Lane {
        name: "rustdoc",
        about: "the API documentation",
        steps: &[Cargo("RUSTDOCFLAGS=-Dwarnings doc --no-deps --features cuda,opencl")],
        ..LANE
    },
    Lane {
        name: "shell",
        about: "shell scripts",
        needs: &[SHELLCHECK],
        steps: &[Call(check_scripts)],
        ..LANE
    },
    Lane {
        name: "c",
        about: "C, C++, OpenCL C and CUDA sources",
        needs: &[CLANG_FORMAT],
        steps: &[Call(check_c_format)],
        ..LANE
    },
];

fn check_scripts(sh: &Shell) -> Result<()> {
    let scripts = sources(sh, workspace::root(), &["sh"])?;
    Ok(cmd!(sh, "shellcheck .ci/run {scripts...}").run()?)
}

fn check_c_format(sh: &Shell) -> Result<()> {
    let files = sources(sh, workspace::root(), &["c", "cl", "cpp", "cu", "h"])?;
    Ok(cmd!(sh, "clang-format-14 --dry-run --Werror {files...}").run()?)
}

/// The files under `folder` with one of `extensions`, less hidden and generated ones.
fn sources(sh: &Shell, folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in sh.read_dir(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "target" || name == crate::bundle::FOLDER {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(sh, &path, extensions)?);
        } else if path.extension().is_some_and(|own| extensions.iter().any(|&known| own == known)) {
            found.push(path.strip_prefix(workspace::root())?.to_owned());
        }
    }
    Ok(found)
}
