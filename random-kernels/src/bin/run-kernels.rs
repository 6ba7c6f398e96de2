//! Compares the host and a device on the batch of kernels that `RANDOM_KERNELS` named at its build.

#![allow(unexpected_cfgs, reason = "xtask sets `batch` for this program alone, unlike a feature")]
#![cfg_attr(batch, allow(warnings))]

use isofold_random_kernels::Compiled;

#[cfg(batch)]
include!(env!("RANDOM_KERNELS"));
#[cfg(not(batch))]
const KERNELS: &[Compiled] = &[];

fn main() -> std::process::ExitCode {
    isofold_random_kernels::main(KERNELS)
}
