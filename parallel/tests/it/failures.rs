//! A failure on one rank ends them all.

use anyhow::{Context, anyhow};
use isofold_core::Sum;
use isofold_parallel::{Launcher, World};

use crate::support::assert_mentions;

#[derive(Clone, Copy)]
pub(crate) enum How {
    Error,
    Panic,
}

/// The `failing` ranks give up with operations open, while the others wait or poll.
pub(crate) fn fail_midway(world: &World, failing: &[usize], how: How) -> anyhow::Result<()> {
    let _open = world.all_reduce(Sum, vec![1.0; 5000])?;
    let _unmatched = world.receive::<u8>(0, 1, 100)?;
    match how {
        How::Error if failing.contains(&world.rank()) => {
            Err(anyhow!("the disk is full")).context("cannot save")
        }
        How::Panic if failing.contains(&world.rank()) => panic!("the mesh is tangled"),
        _ => {
            let barrier = world.barrier()?;
            while world.rank().is_multiple_of(2) && !barrier.test()? {}
            Ok(barrier.wait()?)
        }
    }
}

fn message(ranks: usize, failing: &[usize], how: How) -> String {
    format!(
        "{:#}",
        Launcher::threads(ranks).launch(|world| fail_midway(world, failing, how)).unwrap_err()
    )
}

#[test]
fn an_error_ends_every_rank_with_its_causes() {
    for ranks in [2, 3, 4, 16] {
        let last = ranks - 1;
        assert_eq!(
            message(ranks, &[last], How::Error),
            format!("rank {last} failed: cannot save: the disk is full")
        );
        assert_eq!(message(ranks, &[0], How::Error), "cannot save: the disk is full");
    }
}

#[test]
fn a_panic_ends_every_rank_with_its_message() {
    for (ranks, failing) in [(1, 0), (3, 0), (3, 1), (16, 9)] {
        assert_eq!(
            message(ranks, &[failing], How::Panic),
            format!("rank {failing} panicked: the mesh is tangled")
        );
    }
}

#[test]
fn progress_tells_a_rank_with_nothing_open_of_a_failure() {
    let began = std::time::Instant::now();
    let result = Launcher::threads(2).launch(|world| -> anyhow::Result<()> {
        anyhow::ensure!(world.rank() == 0, "out of luck");
        while began.elapsed().as_secs() < 30 {
            world.progress()?;
            std::thread::yield_now();
        }
        Err(anyhow!("rank 0 was never told"))
    });
    assert_eq!(result.unwrap_err().to_string(), "rank 1 failed: out of luck");
}

#[test]
fn an_error_on_every_rank_is_told_once() {
    assert_eq!(message(4, &[0, 1, 2, 3], How::Error).matches("the disk is full").count(), 1);
}

#[test]
fn a_failure_after_rank_0_has_returned_still_counts() {
    let result = Launcher::threads(2).launch(|world| {
        std::thread::sleep(std::time::Duration::from_millis(20 * world.rank() as u64));
        if world.rank() == 1 { Err(anyhow!("too late")) } else { Ok(()) }
    });
    assert_mentions(&result.unwrap_err().to_string(), &["rank 1 failed: too late"]);
}
