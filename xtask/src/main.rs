//! The project's tasks, run as `cargo xtask TASK`.

mod bench;
mod build;
mod bundle;
mod install;
mod lanes;
mod mpi;
mod needs;
mod npy;
mod python;
mod random_kernels;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, tests and measures isofold")]
enum Task {
    /// Build the library and the `isofold` command for release
    Build {
        /// Features to add to the defaults, such as `mpi`
        #[arg(long, short = 'F', value_delimiter = ',')]
        features: Vec<String>,
    },
    /// Install the C library, the Fortran modules, and their pkg-config and CMake files
    Install {
        /// The folder that gets include, lib and share
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
    /// Show the same bits on several thread counts, rank counts and devices
    Demo,
    /// Run the test lanes
    Test(lanes::Selection),
    /// Check formatting, lints and documentation
    Lint(lanes::Selection),
    /// Compare random kernels on the host and on each device
    RandomKernels(random_kernels::Options),
    /// Build and run the benchmarks
    Bench(bench::Options),
    /// Make a folder of tests and benchmarks for a GPU machine with no Rust
    GpuBundle,
}

fn run(task: Task) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(workspace::root());
    match task {
        Task::Build { features } => build::run(&sh, &features),
        Task::Install { prefix } => install::run(&sh, &prefix),
        Task::Demo => {
            Ok(cmd!(sh, "cargo run --release --example demo --features cuda,opencl").run()?)
        }
        Task::Test(selection) => lanes::run(&sh, lanes::TESTS, &selection),
        Task::Lint(selection) => lanes::run(&sh, lanes::LINTS, &selection),
        Task::RandomKernels(options) => random_kernels::run(&sh, &options),
        Task::Bench(options) => bench::run(&sh, &options),
        Task::GpuBundle => bundle::run(&sh),
    }
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}
