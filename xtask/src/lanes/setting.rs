//! Where a lane's tests run: on which device, through which wrapper, with which MPI.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::oclgrind;
use crate::mpi::Mpi;
use crate::needs::{MPICH, OPEN_MPI, REAL_DATA};
use crate::workspace;

const OCLGRIND_RUNTIME: &str = "/usr/lib/oclgrind/liboclgrind-rt.so";

#[derive(Clone, Copy)]
pub(super) struct Setting {
    device: Device,
    mpi: Option<Mpi>,
}

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Host,
    OpenCl,
    OpenClGpuShape,
    Oclgrind,
    Cuda,
    CudaSimulator,
}

impl Setting {
    pub(super) const HOST: Self = Self { device: Device::Host, mpi: None };
    pub(super) const OPENCL: Self = Self { device: Device::OpenCl, mpi: None };
    pub(super) const OPENCL_GPU_SHAPE: Self = Self { device: Device::OpenClGpuShape, mpi: None };
    pub(super) const OCLGRIND: Self = Self { device: Device::Oclgrind, mpi: None };
    pub(super) const CUDA: Self = Self { device: Device::Cuda, mpi: None };
    pub(super) const CUDA_SIMULATOR: Self = Self { device: Device::CudaSimulator, mpi: None };

    pub(super) const fn on_open_mpi(self) -> Self {
        Self { mpi: Some(Mpi::OpenMpi), ..self }
    }

    pub(super) const fn on_open_mpi_5(self) -> Self {
        Self { mpi: Some(Mpi::OpenMpi5), ..self }
    }

    pub(super) const fn on_mpich(self) -> Self {
        Self { mpi: Some(Mpi::Mpich), ..self }
    }

    pub(super) fn apply(self, sh: &Shell) -> Result<()> {
        let (id, shape) = match self.device {
            Device::Host => ("host", ""),
            Device::OpenCl => ("opencl:0", "cpu"),
            Device::OpenClGpuShape | Device::Oclgrind => ("opencl:0", "gpu"),
            Device::Cuda | Device::CudaSimulator => ("cuda:0", ""),
        };
        sh.set_var("ISOFOLD_DEVICE", id);
        sh.set_var("ISOFOLD_OPENCL_SHAPE", shape);
        sh.set_var("ISOFOLD_TEST_DATA", workspace::real_data());
        if self.device == Device::Oclgrind {
            sh.set_var("ISOFOLD_TEST_SMALL", "1");
            sh.set_var("OPENCL_DYLIB_PATH", OCLGRIND_RUNTIME);
        }
        // Caches stay in the target folder, so that a run changes nothing else on the system.
        for (variable, folder) in [("CUDA_SIM_CACHE", "cuda-sim"), ("POCL_CACHE_DIR", "pocl")] {
            if sh.var_os(variable).is_none() {
                sh.set_var(variable, workspace::target().join(folder));
            }
        }
        sh.set_var("ISOFOLD_CACHE", self.program_cache());
        sh.set_var("PIP_NO_CACHE_DIR", "1");
        if let Some(mpi) = self.mpi {
            mpi.choose(sh)?;
            mpi.seed_target(sh)?;
            sh.set_var("ISOFOLD_TEST_MPIEXEC", mpi.launcher());
            sh.set_var("ISOFOLD_TEST_MPI_LIBRARY", mpi.library());
            sh.set_var("ISOFOLD_TEST_OTHER_MPIEXEC", mpi.other().launcher());
        }
        Ok(())
    }

    /// Off where the lane is there to try the compiler: the tests of the cache choose their own
    /// folders. Elsewhere ranks share the cache, as they do for users.
    fn program_cache(self) -> PathBuf {
        let tries_the_compiler = self.device != Device::Host && self.mpi.is_none();
        if tries_the_compiler { "off".into() } else { workspace::target().join("programs") }
    }

    /// Runs `cargo test ARGUMENTS` with the ignored tests too, less those that cannot run here.
    pub(super) fn test(self, sh: &Shell, arguments: &[&str]) -> Result<()> {
        let mut halves = arguments.split(|&word| word == "--");
        let (for_cargo, filters) = (halves.next().unwrap_or(&[]), halves.next().unwrap_or(&[]));
        // Doctests have a step of their own, since the selection would run the ignored ones.
        let targets = (!for_cargo.contains(&"--test")).then_some("--tests");
        let for_cargo = &[for_cargo, targets.as_slice()].concat();
        let mut selection = [&["--include-ignored"], filters].concat();
        let slow = (!filters.contains(&"slow_")).then_some("slow_");
        selection.extend(self.unable_to_run(sh).chain(slow).flat_map(|word| ["--skip", word]));
        let selection = &selection;

        // A renamed test must not leave a lane that passes with nothing in it.
        let list = cmd!(sh, "cargo test {for_cargo...} -- --list {selection...}");
        let is_empty = !workspace::stdout(list)?.lines().any(|line| line.ends_with(": test"));
        let lacks_data = !(REAL_DATA.is_met)(sh);
        ensure!(!is_empty || lacks_data, "`{}` selects no test", arguments.join(" "));

        if self.device == Device::Oclgrind {
            return oclgrind::test(sh, for_cargo, selection);
        }
        let wrapper = self.wrapper();
        let test = ["cargo", "test", "--quiet", "--no-fail-fast"];
        Ok(cmd!(sh, "env {wrapper...} {test...} {for_cargo...} -- {selection...}").run()?)
    }

    /// The script that a command must run under to reach the device.
    pub(super) fn wrapper(self) -> Option<PathBuf> {
        (self.device == Device::CudaSimulator).then(workspace::cuda_simulator)
    }

    /// A test's path has one of these words if it needs what this setting lacks.
    fn unable_to_run(self, sh: &Shell) -> impl Iterator<Item = &'static str> {
        let device = self.device;
        let has_both_mpis = || (OPEN_MPI.is_met)(sh) && (MPICH.is_met)(sh);
        let able = [
            ("real_data", (REAL_DATA.is_met)(sh)),
            ("compile_", device == Device::Host && self.mpi.is_none()),
            ("host_only", device == Device::Host),
            ("lammps", false),
            ("clinfo", device == Device::OpenCl),
            ("oclgrind", device == Device::Oclgrind),
            ("large", device != Device::Oclgrind),
            ("concurrent", device != Device::Oclgrind),
            ("subset::integers", device != Device::Oclgrind),
            ("nvrtc", matches!(device, Device::Cuda | Device::CudaSimulator)),
            ("not_simulated", device != Device::CudaSimulator),
            ("other_mpi", self.mpi.is_some() && has_both_mpis()),
            ("mpich", self.mpi == Some(Mpi::Mpich)),
            ("open_mpi", matches!(self.mpi, Some(Mpi::OpenMpi | Mpi::OpenMpi5))),
        ];
        able.into_iter().filter(|(_, able)| !able).map(|(word, _)| word)
    }
}
