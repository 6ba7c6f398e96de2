//! Past 64 ranks, exact sums of arrays go as partials in bounded chunks.

use crate::suite::exact;
use crate::support::on_threads;

#[test]
fn sums_on_100_ranks_are_rounded_once() {
    on_threads(100, exact::float_sums_are_rounded_once);
    on_threads(100, exact::edge_values_reduce_rightly);
    on_threads(100, exact::long_doubles_add_in_rank_order);
}

#[test]
fn sums_on_100_ranks_need_little_memory() {
    on_threads(100, exact::exact_sums_need_little_memory);
}
