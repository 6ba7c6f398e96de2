//! Device memory, kernels and reductions.
