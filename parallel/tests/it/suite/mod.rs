//! Test bodies that must pass on any back end and any number of ranks.

mod cartesian;
pub(crate) mod exact;
mod ghosts;
mod migration;
mod moving;
mod operators;
mod refusals;
mod requests;
mod schedule;
mod statistics;
mod steady_state;
mod totals;
mod unrounded;
mod worlds;

/// The number of nodes that the ranks are dealt out to in turn, if it is not 1.
pub(crate) const NODES_VARIABLE: &str = "ISOFOLD_TEST_NODES";

/// Makes a test on thread ranks of each body, and lists them all for MPI.
macro_rules! suite {
    ($($module:ident: $($body:ident),*;)*) => {
        $($(
            #[test]
            fn $body() {
                for ranks in [1, 2, 3, 4, 16] {
                    crate::support::on_threads(ranks, $module::$body);
                }
            }
        )*)*

        #[cfg(feature = "mpi")]
        pub(crate) fn run_all(world: &isofold_parallel::World) -> isofold_core::Result<()> {
            $($($module::$body(world)?;)*)*
            Ok(())
        }
    };
}

suite! {
    // First, because under MPI the bodies share a launch. An operation that another left open frees
    // its slot at any time, and a loop allocates once in each slot that is new to it.
    steady_state: loops_allocate_nothing, dropped_requests_give_their_memory_back;
    cartesian: halos_of_any_width_are_filled, blocks_tile_the_grid_at_every_level,
        a_huge_grid_costs_only_its_surface, bad_grids_are_refused;
    migration: rows_arrive_in_a_defined_order, owners_choose_who_gets_ghosts, bad_migrations_are_refused;
    exact: float_sums_are_rounded_once, edge_values_reduce_rightly, partials_do_not_depend_on_the_split,
        ranks_agree_even_on_a_plain_sum, long_doubles_add_in_rank_order, exact_sums_need_little_memory;
    ghosts: a_periodic_grid_gets_its_halo, ghosts_follow_any_numbering, bad_ghost_plans_fail_on_every_rank,
        misused_ghost_exchanges_are_refused;
    moving: every_type_moves_in_equal_blocks, every_type_moves_in_unequal_parts,
        parts_may_overlap_and_leave_gaps, any_plain_data_moves;
    operators: arcanes_reductions_hold_for_every_type, every_operator_reduces_and_scans_every_type,
        the_lowest_id_wins_a_tie, bits_reduce_and_scan, any_operator_reduces_into_another_buffer;
    totals: totals_keep_their_order_whenever_a_device_ends;
    refusals: bad_arguments_are_refused_before_anything_is_sent;
    requests: starting_and_dropping_never_block, a_barrier_waits_for_every_rank,
        requests_can_be_polled_and_waited_for_together, messages_keep_their_order_and_tags;
    schedule: random_schedules_end_with_the_right_values;
    statistics: statistics_count_exactly_what_was_called, the_report_spreads_over_the_ranks;
    unrounded: unrounded_sums_are_all_reduced, ghosts_give_their_terms_to_their_owners,
        ordinary_sums_take_16_bytes_of_a_message, a_device_fault_in_wait_some_loses_no_other_result;
    worlds: split_groups_by_color_and_orders_by_key, a_wait_in_one_world_drives_the_others;
}
