//! The example fills element `i` with `i / 2`, and row `r`, column `c` with `100 r + c`.

use crate::support::{Run, on_host, on_threads};

#[track_caller]
fn check(output: &str) {
    let row = |words: [&str; 7]| output.lines().any(|line| line.split_whitespace().eq(words));
    assert!(row(["17", "1", "1", "8.5", "101", "101", "101"]), "{output}");
    assert!(row(["90", "5", "10", "45", "510", "510", "510"]), "{output}");
    assert!(row(["255", "15", "15", "127.5", "1515", "1515", "1515"]), "{output}");
    assert_eq!(output.matches("All 256 elements").count(), 1, "{output}");
}

#[test]
fn element_16_r_plus_c_is_row_r_column_c_on_the_device() {
    for ranks in [1, 3] {
        check(&on_threads("constant_table", ranks).text());
    }
}

#[test]
fn the_source_has_the_kernel_and_its_helpers() {
    let source = on_host("constant_table").arg("--source").text();
    for name in ["look_up", "from_whole", "from_row", "from_flat"] {
        assert!(source.contains(name), "{source}");
    }
}

#[cfg(feature = "mpi")]
mod mpi {
    use crate::support::{Run, under_mpi};

    #[test]
    fn each_rank_reads_its_share() {
        super::check(&under_mpi("constant_table", 3).text());
    }
}
