//! The C that CUDA and OpenCL share.

/// Starts every program.
pub(crate) const PRELUDE: &str = include_str!("prelude.h");

/// The entry point of a plain launch.
pub(crate) const LAUNCH: &str = include_str!("launch.h");

/// The entry points of a reduction, after all that they use.
pub(crate) const REDUCE: &str = concat!(
    include_str!("group.h"),
    include_str!("accumulator.h"),
    include_str!("words.h"),
    include_str!("block_sum.h"),
    include_str!("fold_cpu.h"),
    include_str!("window.h"),
    include_str!("fold_gpu.h"),
    include_str!("reduce.h"),
);
