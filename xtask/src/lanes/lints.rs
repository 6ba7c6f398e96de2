//! The lanes of `cargo xtask lint`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::Action::{Call, Cargo};
use super::{LANE, Lane, Setting};
use crate::mpi::Mpi;
use crate::needs::{CLANG_FORMAT, CLANG_TIDY, GFORTRAN, LIBCLANG, OPEN_MPI, PYTHON, SHELLCHECK};
use crate::python::Environment;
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
        about: "shell scripts, and the manual's commands",
        needs: &[SHELLCHECK],
        steps: &[Call(check_scripts)],
        ..LANE
    },
    Lane {
        name: "c",
        about: "C, C++, OpenCL C and CUDA sources",
        needs: &[CLANG_FORMAT, CLANG_TIDY, OPEN_MPI],
        steps: &[Call(check_c_format), Call(check_c_programs)],
        ..LANE
    },
    Lane {
        name: "fortran",
        about: "Fortitude, and gfortran's warnings",
        needs: &[PYTHON, GFORTRAN, OPEN_MPI],
        steps: &[Call(check_fortran)],
        ..LANE
    },
    Lane {
        name: "python",
        about: "Ruff and mypy",
        needs: &[PYTHON],
        steps: &[Call(check_python)],
        ..LANE
    },
];

fn check_scripts(sh: &Shell) -> Result<()> {
    let scripts = sources(sh, workspace::root(), &["sh"])?;
    cmd!(sh, "shellcheck .ci/run {scripts...}").run()?;
    for page in sources(sh, workspace::root(), &["md"])? {
        let text = sh.read_file(&page)?;
        let blocks = super::manual::blocks(&text, &["sh"]).map(|(_, code)| code);
        // The manual leaves out the quotes that only a path with spaces would need.
        let check = cmd!(sh, "shellcheck --shell=sh --exclude=SC2046,SC2086 -").quiet();
        check
            .stdin(blocks.collect::<String>())
            .run()
            .with_context(|| page.display().to_string())?;
    }
    Ok(())
}

fn check_c_format(sh: &Shell) -> Result<()> {
    let files = sources(sh, workspace::root(), &["c", "cl", "cpp", "cu", "h"])?;
    Ok(cmd!(sh, "clang-format-14 --dry-run --Werror {files...}").run()?)
}

/// The header is checked through the programs that include it.
fn check_c_programs(sh: &Shell) -> Result<()> {
    let compiler = Mpi::OpenMpi.program("mpicc");
    let mpi = cmd!(sh, "{compiler} --showme:compile").read()?.replace("-I", "-isystem");
    for (extension, standard) in [("c", "-std=c99"), ("cpp", "-std=c++11")] {
        let files = sources(sh, &workspace::root().join("capi"), &[extension])?;
        let tidy = cmd!(
            sh,
            "clang-tidy-14 --quiet {files...} -- {standard} -Icapi/include -Wall -Wextra -pedantic"
        );
        tidy.args(mpi.split_whitespace()).run()?;
    }
    Ok(())
}

fn check_fortran(sh: &Shell) -> Result<()> {
    let mut files = sources(sh, workspace::root(), &["F90"])?;
    Environment::of_tools(sh)?.command(sh, "fortitude").arg("check").args(&files).run()?;
    // The modules come before the programs that use them.
    files.sort_by_key(|file| !file.starts_with("capi/fortran"));
    let (compiler, modules) = (Mpi::OpenMpi.program("mpifort"), sh.create_temp_dir()?);
    let check = cmd!(
        sh,
        "{compiler} -std=f2018 -Wall -Wextra -pedantic -Werror -fopenmp -fsyntax-only {files...}"
    );
    Ok(check.arg("-J").arg(modules.path()).run()?)
}

fn check_python(sh: &Shell) -> Result<()> {
    let (tools, caches) = (Environment::of_tools(sh)?, workspace::target());
    sh.set_var("RUFF_CACHE_DIR", caches.join("ruff"));
    sh.set_var("MYPY_CACHE_DIR", caches.join("mypy"));
    tools.command(sh, "ruff").args(["check", "python", "bench"]).run()?;
    tools.command(sh, "ruff").args(["format", "--check", "python", "bench"]).run()?;
    let mypy = tools.command(sh, "mypy").args(["--config-file", "python/pyproject.toml"]);
    Ok(mypy.args(["python/isofold", "bench/python"]).run()?)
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
