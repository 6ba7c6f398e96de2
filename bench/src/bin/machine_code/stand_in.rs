//! Stands in for `isofold::__inspect`.

use isofold::{Kernel, Result, RunQueue};

pub(crate) fn cuda_launch<D>(_: &RunQueue, _: D, kernel: impl Kernel) -> Result<String> {
    Ok(format!("#define CPU_SHAPED 0\n#define GROUP_SIZE 256\n{}", kernel.source()?))
}

pub(crate) fn cuda_reduction<R, D, T>(_: &RunQueue, _: R, _: D, _: T) -> Result<String> {
    eprintln!("A reduction's source is not public: isofold's figures below are an empty kernel's.");
    Ok(r#"extern "C" __global__ void kernel_empty() {}"#.into())
}
