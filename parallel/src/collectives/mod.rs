//! One file for each operation, written once for every back end.

mod all_gather;
mod all_reduce;
mod all_reduce_by;
mod all_reduce_sums;
mod all_to_all;
mod all_to_all_variable;
mod barrier;
mod broadcast;
mod buffers;
mod columns;
mod exclusive_scan;
mod gather;
mod per_rank;
mod point_to_point;
mod scatter;
mod split;
mod total;

pub(crate) use buffers::{Buffers, at_least, fit, segment};
pub use per_rank::PerRank;
