//! The lanes of `cargo xtask test`.
//!
//! Tests are built with `cuda` and `opencl` in every lane, so that a crate is compiled once for all
//! devices. Words after `--` select tests by their path, as docs/testing.md describes.

use super::Action::{Call, CallWith, Cargo, Test};
use super::{Action, LANE, Lane, Setting, installed, loom, manual, packaging, released, wheel};
use crate::needs::{
    AARCH64, BUILD_TOOLS, CUDA_GPU, CUDA_SIMULATOR, GFORTRAN, GIT, LAMMPS, LIBCLANG, MPICH,
    OCLGRIND, OPEN_MPI, OPEN_MPI_5, OPENCL, PYTHON, REAL_DATA, VALGRIND,
};
use crate::{bundle, random_kernels};

/// The facade's tests run the examples, which `cargo test --tests` does not build.
const EXAMPLES: Action = Cargo("test --no-run -p isofold -F cuda,opencl");

const ON_A_DEVICE: &[Action] = &[
    Test("-p isofold-devinfo -F cuda,opencl"),
    Test("-p isofold-accelerator -F cuda,opencl"),
    Test("-p isofold-cli -- device"),
    EXAMPLES,
    Test("-p isofold -F cuda,opencl -- device"),
];

// The three crates that have MPI tests share one build for each MPI.
const WITH_MPI: Action =
    Cargo("test --no-run -p isofold-parallel -p isofold-cli -p isofold -F cuda,opencl,mpi");

const ON_AN_MPI: &[Action] =
    &[WITH_MPI, Test("-p isofold-parallel -p isofold-cli -p isofold -F cuda,opencl,mpi -- mpi::")];

const ON_AN_MPI_AND_A_DEVICE: &[Action] = &[
    WITH_MPI,
    Test("-p isofold-parallel -p isofold-cli -p isofold -F cuda,opencl,mpi -- mpi::device"),
];

const PAST_TWO_GIB: &[Action] =
    &[Test("-p isofold-parallel -p isofold-cli -p isofold -F cuda,opencl,mpi -- slow_")];

pub(crate) const TESTS: &[Lane] = &[
    Lane {
        name: "core",
        about: "isofold-core, on every SIMD level that the processor has",
        steps: &[Test("-p isofold-core"), Cargo("test --doc -p isofold-core")],
        ..LANE
    },
    Lane {
        name: "devinfo",
        about: "isofold-devinfo on the host",
        steps: &[
            Test("-p isofold-devinfo"),
            Test("-p isofold-devinfo -F cuda,opencl"),
            Cargo("test --doc -p isofold-devinfo -F cuda,opencl"),
        ],
        ..LANE
    },
    Lane {
        name: "kernel",
        about: "isofold-macros and isofold-kernel",
        steps: &[Cargo("test -p isofold-macros"), Cargo("test -p isofold-kernel")],
        ..LANE
    },
    Lane {
        name: "profile",
        about: "isofold-profile",
        steps: &[Cargo("test -p isofold-profile")],
        ..LANE
    },
    Lane {
        name: "accelerator",
        about: "isofold-accelerator on the host",
        steps: &[
            Test("-p isofold-accelerator -F cuda,opencl"),
            Cargo("test --doc -p isofold-accelerator -F cuda,opencl"),
        ],
        ..LANE
    },
    Lane {
        name: "parallel",
        about: "isofold-parallel on thread ranks",
        steps: &[Test("-p isofold-parallel"), Cargo("test --doc -p isofold-parallel")],
        ..LANE
    },
    Lane {
        name: "loom",
        about: "the schedulers of host threads and thread ranks, under a model checker",
        steps: &[Call(loom::check_schedulers)],
        ..LANE
    },
    Lane {
        name: "cli",
        about: "the isofold command on the host",
        steps: &[Test("-p isofold-cli")],
        ..LANE
    },
    Lane {
        name: "facade",
        about: "isofold and its examples on the host",
        steps: &[
            EXAMPLES,
            Test("-p isofold -F cuda,opencl"),
            Cargo("test --doc -p isofold -F cuda,opencl"),
        ],
        ..LANE
    },
    Lane {
        name: "lammps",
        about: "the md example against LAMMPS",
        needs: &[LAMMPS],
        steps: &[EXAMPLES, Cargo("test -p isofold -F cuda,opencl --test it -- --ignored lammps")],
        ..LANE
    },
    Lane {
        name: "real-data",
        about: "that the other lanes have real fields and matrices to test on",
        needs: &[REAL_DATA],
        ..LANE
    },
    Lane {
        name: "release",
        about: "the kernel subset on the host, optimized",
        steps: &[Test("--release -p isofold-accelerator --test kernels -- release subset::")],
        ..LANE
    },
    Lane {
        name: "opencl",
        about: "opencl:0, with the kernels shaped for a CPU",
        needs: &[OPENCL],
        setting: Setting::OPENCL,
        steps: ON_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "opencl-gpu-shape",
        about: "opencl:0, with the kernels shaped for a GPU",
        needs: &[OPENCL],
        setting: Setting::OPENCL_GPU_SHAPE,
        steps: &[
            Test("-p isofold-accelerator -F cuda,opencl"),
            Test("-p isofold-cli -- real_data::the_bits_are_the_same_on_the_device"),
        ],
        ..LANE
    },
    Lane {
        name: "oclgrind",
        about: "the kernels shaped for a GPU, checked for races and bad accesses",
        needs: &[OCLGRIND],
        setting: Setting::OCLGRIND,
        steps: &[Test("-p isofold-accelerator -F cuda,opencl")],
        ..LANE
    },
    Lane {
        name: "cuda",
        about: "cuda:0, on a real GPU",
        needs: &[CUDA_GPU],
        setting: Setting::CUDA,
        steps: ON_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "cuda-sim",
        about: "cuda:0, with real PTX on a simulated GPU",
        needs: &[CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR,
        steps: ON_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "cuda-sim-seeds",
        about: "every kernel compiled for sm_80, and the order of queues on other schedules",
        needs: &[CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR,
        steps: &[
            Test(
                "CUDA_SIM_SEED=2 ISOFOLD_CUDA_ARCH=sm_80 ISOFOLD_TEST_SMALL=1 \
                 -p isofold-accelerator -F cuda,opencl -- --skip large",
            ),
            Test("CUDA_SIM_SEED=3 -p isofold-accelerator -F cuda,opencl -- ordering"),
            Test("CUDA_SIM_SEED=4 -p isofold-accelerator -F cuda,opencl -- ordering"),
        ],
        ..LANE
    },
    Lane {
        name: "random-kernels",
        about: "generated kernels on the host, both OpenCL shapes, Oclgrind and CUDA",
        needs: &[OPENCL, OCLGRIND, CUDA_SIMULATOR],
        steps: &[
            Cargo("test -p isofold-random-kernels -F cuda,opencl --lib"),
            Call(random_kernels::fixed_seeds),
        ],
        ..LANE
    },
    Lane {
        name: "openmpi",
        about: "Open MPI ranks on the host",
        needs: &[OPEN_MPI, LIBCLANG],
        setting: Setting::HOST.on_open_mpi(),
        steps: ON_AN_MPI,
        ..LANE
    },
    Lane {
        name: "openmpi-opencl",
        about: "Open MPI ranks on opencl:0",
        needs: &[OPEN_MPI, LIBCLANG, OPENCL],
        setting: Setting::OPENCL.on_open_mpi(),
        steps: ON_AN_MPI_AND_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "openmpi-cuda-sim",
        about: "Open MPI ranks on a simulated cuda:0",
        needs: &[OPEN_MPI, LIBCLANG, CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR.on_open_mpi(),
        steps: ON_AN_MPI_AND_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "manual",
        about: "the manual's commands, and the tutorial's solver as a project of its own",
        needs: &[OPEN_MPI, LIBCLANG, OPENCL, CUDA_SIMULATOR, REAL_DATA],
        setting: Setting::HOST.on_open_mpi(),
        steps: &[WITH_MPI, Call(manual::commands_run_as_shown)],
        ..LANE
    },
    Lane {
        name: "openmpi5",
        about: "isofold-parallel on Open MPI 5",
        needs: &[OPEN_MPI_5, LIBCLANG],
        setting: Setting::HOST.on_open_mpi_5(),
        steps: &[Test("-p isofold-parallel -F mpi --test it -- mpi:: --skip real_data")],
        ..LANE
    },
    Lane {
        name: "mpich",
        about: "MPICH ranks on the host",
        needs: &[MPICH, LIBCLANG],
        setting: Setting::HOST.on_mpich(),
        steps: ON_AN_MPI,
        ..LANE
    },
    Lane {
        name: "mpich-opencl",
        about: "MPICH ranks on opencl:0",
        needs: &[MPICH, LIBCLANG, OPENCL],
        setting: Setting::OPENCL.on_mpich(),
        steps: ON_AN_MPI_AND_A_DEVICE,
        ..LANE
    },
    Lane {
        name: "capi",
        about: "C, C++ and Fortran programs on the installed library, with both MPIs",
        needs: &[BUILD_TOOLS, GFORTRAN, OPEN_MPI, MPICH, VALGRIND],
        steps: &[CallWith(installed::on_the_host)],
        ..LANE
    },
    Lane {
        name: "capi-cuda",
        about: "C and Fortran programs with arrays on a real GPU",
        needs: &[BUILD_TOOLS, GFORTRAN, CUDA_GPU],
        setting: Setting::CUDA,
        steps: &[CallWith(installed::on_cuda)],
        ..LANE
    },
    Lane {
        name: "capi-cuda-sim",
        about: "the same on a simulated GPU",
        needs: &[BUILD_TOOLS, GFORTRAN, CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR,
        steps: &[CallWith(installed::on_cuda)],
        ..LANE
    },
    Lane {
        name: "python",
        about: "the wheel, with NumPy, dask, xarray and mpi4py",
        needs: &[PYTHON, OPEN_MPI, REAL_DATA],
        steps: &[Call(wheel::on_the_host)],
        ..LANE
    },
    Lane {
        name: "python-cuda",
        about: "the wheel, with arrays on a real GPU",
        needs: &[PYTHON, CUDA_GPU],
        setting: Setting::CUDA,
        steps: &[CallWith(wheel::on_cuda)],
        ..LANE
    },
    Lane {
        name: "python-cuda-sim",
        about: "the same on a simulated GPU",
        needs: &[PYTHON, CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR,
        steps: &[CallWith(wheel::on_cuda)],
        ..LANE
    },
    Lane {
        name: "python-sources",
        about: "pip install of the source package, and of the last commit's URL",
        needs: &[PYTHON, GIT],
        steps: &[Call(wheel::builds_from_sources)],
        ..LANE
    },
    Lane {
        name: "features",
        about: "each feature alone, and CUDA 12 and 13",
        steps: &[
            Call(packaging::features_stand_alone),
            Cargo("check -p isofold-accelerator -F cuda,cudarc/cuda-12000"),
            Cargo("check -p isofold-accelerator -F cuda,cudarc/cuda-13000"),
        ],
        ..LANE
    },
    Lane {
        name: "released-api",
        about: "the examples, doctests and public paths of each release, on today's crates",
        needs: &[GIT],
        steps: &[Call(released::api_still_holds)],
        ..LANE
    },
    Lane {
        name: "aarch64",
        about: "that isofold-core compiles for 64-bit Arm",
        needs: &[AARCH64],
        steps: &[Cargo("check -p isofold-core --target aarch64-unknown-linux-gnu")],
        ..LANE
    },
    Lane {
        name: "package",
        about: "cargo package of every crate",
        steps: &[Call(packaging::crates_package)],
        ..LANE
    },
    Lane {
        name: "install",
        about: "cargo install --git of the last commit, then a reduction on opencl:0",
        needs: &[GIT, OPENCL],
        steps: &[Call(packaging::installs_from_git)],
        ..LANE
    },
    Lane {
        name: "openmpi-2gib",
        about: "messages past 2 GiB on Open MPI",
        slow: true,
        needs: &[OPEN_MPI, LIBCLANG],
        setting: Setting::HOST.on_open_mpi(),
        steps: PAST_TWO_GIB,
    },
    Lane {
        name: "mpich-2gib",
        about: "messages past 2 GiB on MPICH",
        slow: true,
        needs: &[MPICH, LIBCLANG],
        setting: Setting::HOST.on_mpich(),
        steps: PAST_TWO_GIB,
    },
    Lane {
        name: "opencl-4gib",
        about: "a reduction and a stencil past 2^32 elements on opencl:0",
        slow: true,
        needs: &[OPENCL],
        setting: Setting::OPENCL,
        steps: &[Test("-p isofold-accelerator -F cuda,opencl -- slow_")],
    },
    Lane {
        name: "gpu-bundle",
        about: "the GPU bundle's script on a simulated cuda:0",
        slow: true,
        needs: &[CUDA_SIMULATOR],
        setting: Setting::CUDA_SIMULATOR,
        steps: &[Call(bundle::run), Call(bundle::simulate)],
    },
];
