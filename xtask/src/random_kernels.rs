//! `cargo xtask random-kernels`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use xshell::{Shell, cmd};

use crate::needs::{self, CUDA_GPU, CUDA_SIMULATOR, Need, OCLGRIND, OPENCL};
use crate::workspace;

/// The kernels in one program. rustc's memory goes with it.
const BATCH: u64 = 100;

/// Nothing of one batch serves the next, so incremental compilation would only cost.
const PACKAGE: [&str; 7] = [
    "--quiet",
    "--package=isofold-random-kernels",
    "--features=cuda,opencl",
    "--config",
    "profile.dev.package.isofold-random-kernels.incremental=false",
    "--config",
    "profile.dev.package.isofold-random-kernels.debug=false",
];

/// Oclgrind's time goes with the number of work-items. An optimizer would remove the undefined
/// behaviour that it looks for, and would make rotations, which it cannot interpret.
const OCLGRIND_OPTIONS: [&str; 8] = [
    "--data-races",
    "--uninitialized",
    "--max-errors",
    "3",
    "--max-wgsize",
    "32",
    "--build-options",
    "-Dalways_inline=noinline -cl-opt-disable",
];

#[derive(Args)]
pub(crate) struct Options {
    /// The first seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// How many kernels to run
    #[arg(long, value_name = "N", default_value_t = BATCH)]
    count: u64,
    /// What to compare the host with [default: all]
    #[arg(long, value_delimiter = ',')]
    devices: Vec<Device>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Device {
    Opencl,
    OpenclGpuShape,
    /// A GPU if there is one, and else the simulator
    Cuda,
    /// It takes every eighth seed
    Oclgrind,
}

pub(crate) fn run(sh: &Shell, options: &Options) -> Result<()> {
    let devices = match options.devices.as_slice() {
        [] => Device::value_variants(),
        chosen => chosen,
    };
    require(sh, devices)?;
    let end = options.first.checked_add(options.count).context("the seeds pass 2^64")?;
    let batch = |first: u64| first..end.min(first.saturating_add(BATCH));
    let mut failures = Vec::new();
    thread::scope(|scope| {
        // rustc keeps about one core busy, so it builds the next batch while this one runs.
        let build = |seeds: Range<u64>| {
            let sh = sh.clone();
            (seeds.clone(), scope.spawn(move || build_runner(&sh, seeds)))
        };
        let mut builds = (options.first..end).step_by(BATCH as usize).map(batch).map(build);
        let mut next = builds.next();
        while let Some((seeds, building)) = next {
            let runner = building.join().expect("a build does not panic");
            next = builds.next();
            eprintln!("=== seeds {seeds:?}");
            if let Err(error) = runner.and_then(|runner| compare(sh, &runner, devices)) {
                failures.push(format!("seeds {seeds:?}: {error:#}"));
            }
        }
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// Runs the seeds that the generator fixes for CI, on every device.
pub(crate) fn fixed_seeds(sh: &Shell) -> Result<()> {
    require(sh, Device::value_variants())?;
    compare(sh, &build(sh, "fixed", &[])?, Device::value_variants())
}

/// Builds a program that compares these seeds on the host and on `ISOFOLD_DEVICE`.
pub(crate) fn build_runner(sh: &Shell, seeds: Range<u64>) -> Result<PathBuf> {
    let Range { start, end } = seeds;
    let arguments = [format!("--first={start}"), format!("--count={}", end - start)];
    build(sh, &format!("{start}-{end}"), &arguments)
}

fn build(sh: &Shell, name: &str, seeds: &[String]) -> Result<PathBuf> {
    let folder = workspace::target().join("random-kernels").join(name);
    sh.remove_path(&folder)?;
    cmd!(sh, "cargo run {PACKAGE...} --bin write-kernels -- {folder} {seeds...}").quiet().run()?;
    let compile = cmd!(sh, "cargo rustc {PACKAGE...} --bin run-kernels -- --cfg batch");
    let compiled = compile.env("RANDOM_KERNELS", folder.join("batch.rs")).quiet().run();
    compiled.with_context(|| format!("the kernels in {} do not compile", folder.display()))?;
    let runner = folder.join("run-kernels");
    sh.copy_file(workspace::target().join("debug/run-kernels"), &runner)?;
    Ok(runner)
}

fn require(sh: &Shell, devices: &[Device]) -> Result<()> {
    let needs = devices.iter().flat_map(|device| needs::unmet(sh, device.needs(sh)));
    let unmet: Vec<_> = needs.collect();
    ensure!(unmet.is_empty(), "{}", needs::advice(&unmet));
    Ok(())
}

/// Runs a batch on each device, and then removes it, but for its sources if any kernel failed.
fn compare(sh: &Shell, runner: &Path, devices: &[Device]) -> Result<()> {
    let folder = runner.parent().expect("it is in its batch's folder");
    let (sh, cache) = (&sh.clone(), folder.join("cache"));
    sh.set_var("POCL_CACHE_DIR", &cache);
    // No program comes twice, and PoCL would preprocess each once more to look it up.
    sh.set_var("POCL_KERNEL_CACHE", "0");
    sh.set_var("ISOFOLD_CACHE", "off");
    if sh.var_os("CUDA_SIM_CACHE").is_none() {
        sh.set_var("CUDA_SIM_CACHE", workspace::target().join("cuda-sim"));
    }
    sh.set_var("PIP_NO_CACHE_DIR", "1");
    let failed: Vec<_> = devices.iter().filter(|device| device.run(sh, runner).is_err()).collect();
    sh.remove_path(cache)?;
    sh.remove_path(if failed.is_empty() { folder } else { runner })?;
    ensure!(failed.is_empty(), "failed on {failed:?}");
    Ok(())
}

impl Device {
    fn needs(self, sh: &Shell) -> &'static [Need] {
        match self {
            Self::Opencl | Self::OpenclGpuShape => &[OPENCL],
            Self::Cuda if (CUDA_GPU.is_met)(sh) => &[],
            Self::Cuda => &[CUDA_SIMULATOR],
            Self::Oclgrind => &[OCLGRIND],
        }
    }

    fn run(self, sh: &Shell, runner: &Path) -> Result<()> {
        let (command, id, shape) = match self {
            Self::Opencl => (cmd!(sh, "{runner}"), "opencl:0", "cpu"),
            Self::OpenclGpuShape => (cmd!(sh, "{runner}"), "opencl:0", "gpu"),
            Self::Cuda => {
                let simulator = (!(CUDA_GPU.is_met)(sh)).then(workspace::cuda_simulator);
                (cmd!(sh, "env {simulator...} {runner}"), "cuda:0", "")
            }
            Self::Oclgrind => {
                let command = cmd!(sh, "oclgrind {OCLGRIND_OPTIONS...} {runner} --oclgrind");
                let runtime = "/usr/lib/oclgrind/liboclgrind-rt.so";
                (command.env("OPENCL_DYLIB_PATH", runtime), "opencl:0", "gpu")
            }
        };
        Ok(command.env("ISOFOLD_DEVICE", id).env("ISOFOLD_OPENCL_SHAPE", shape).quiet().run()?)
    }
}
