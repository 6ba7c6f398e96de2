//! The file and the totals do not depend on where they were computed.

use std::process::Command;

use twox_hash::XxHash3_128;

use super::Outcome;
use crate::support::{on_host, on_threads};

/// No count of ranks from 2 to 5 divides these, and the waves cross every border between ranks.
const PROBLEMS: [(&str, &str); 2] = [("shallow_water", "--cells 13"), ("hydro", "--cells 7")];

/// On 5 ranks, some have no row or no cell.
const TINY: [(&str, &str); 2] =
    [("shallow_water", "--cells 3 --case stoker"), ("hydro", "--cells 1 --time 10")];

#[track_caller]
fn assert_same(found: &Outcome, expected: &Outcome, setting: &str) {
    assert!(found.file == expected.file, "the file differs: {setting}");
    for name in ["steps", "first mass", "last mass", "first energy", "last energy"] {
        assert_eq!(found.word(name), expected.word(name), "{name}: {setting}");
    }
    assert_eq!(found.count("allocations"), 0, "{setting}");
}

#[track_caller]
fn match_the_host(problems: &[(&str, &str)], counts: &[usize], start: fn(&str, usize) -> Command) {
    for (example, flags) in problems {
        let expected = Outcome::of(on_host(example), flags);
        assert!(expected.count("steps") > 1);
        for &ranks in counts {
            let found = Outcome::of(start(example, ranks), flags);
            assert_same(&found, &expected, &format!("{example} {flags} on {ranks} ranks"));
        }
    }
}

#[test]
fn on_one_to_five_ranks_of_the_device() {
    match_the_host(&PROBLEMS, &[1, 2, 3, 4, 5], on_threads);
}

#[test]
fn on_more_ranks_of_the_device_than_rows_or_cells() {
    match_the_host(&TINY, &[5], on_threads);
}

/// The hashes are `xxhsum -H2` of the files that the first release writes.
#[test]
fn the_device_writes_the_released_bytes() {
    for (example, flags, hash) in [
        ("hydro", "--cells 7", 0xc9a0_5888_bfbb_e656_eb90_5a5c_7ef1_8e53),
        ("shallow_water", "--cells 13", 0x091a_d57b_5321_12e1_cf13_9b4b_76e5_b7d4),
        // A GPU takes this one in tiles.
        ("shallow_water", "--cells 70 --time 0.01", 0xaf0b_38ec_52a6_ece2_ad1d_f62d_08bc_fe9a),
    ] {
        let file = Outcome::of(on_threads(example, 1), flags).file;
        assert_eq!(XxHash3_128::oneshot(&file), hash, "{example} {flags}");
    }
}

/// These are large enough for a launch to use threads.
#[test]
fn on_any_threads() {
    for (example, flags) in
        [("shallow_water", "--cells 301 --time 0.002"), ("hydro", "--cells 27 --time 0.002")]
    {
        let on = |threads| Outcome::of(on_host(example), &format!("{flags} --threads {threads}"));
        assert_same(&on(3), &on(1), example);
    }
}

/// Rank 0 and rank 1 have one border each. A reduction adds less than 256 bytes.
#[test]
fn only_borders_leave_the_device_in_the_time_loop() {
    for (example, flags, border) in [
        ("shallow_water", "--cells 100 --time 0.01", 102 * (8 + 16)),
        ("hydro", "--cells 12 --time 0.02", 12 * 12 * 8 * 24),
    ] {
        for (ranks, border) in [(1, 0), (2, border)] {
            let outcome = Outcome::of(on_threads(example, ranks), flags);
            assert!(outcome.count("steps") > 2, "{}", outcome.report);
            let bytes = outcome.count("to the host");
            assert!((border..border + 256).contains(&bytes), "{example}: {}", outcome.report);
        }
    }
}

#[cfg(feature = "mpi")]
mod mpi {
    use super::*;
    use crate::support::under_mpi;

    #[test]
    fn on_one_to_five_ranks() {
        match_the_host(&PROBLEMS, &[1, 2, 3, 4, 5], under_mpi);
    }

    #[test]
    fn on_more_ranks_than_rows_or_cells() {
        match_the_host(&TINY, &[5], under_mpi);
    }

    #[test]
    fn device_on_three_ranks() {
        match_the_host(&PROBLEMS, &[3], under_mpi);
    }
}
