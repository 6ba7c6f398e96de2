//! Messages past the 2 GiB that MPI's counts can hold.

use isofold_core::Result;
use isofold_parallel::World;

use super::{MANY_RANKS, on_mpi};

/// Enough patterns to pass 2 GiB.
const REPEATS: usize = 2150;

/// Of a prime length, so that a piece in the wrong place shows.
fn pattern(rank: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(rank as u64);
    (0..1_000_003).map(|_| random.u8(..)).collect()
}

fn assert_whole(message: &[u8], rank: usize, repeats: usize) {
    let pattern = pattern(rank);
    assert_eq!(message.len(), pattern.len() * repeats);
    assert!(message.chunks(pattern.len()).all(|chunk| chunk == pattern));
}

fn broadcast(world: &World) -> Result<()> {
    assert_whole(&world.broadcast(1, pattern(world.rank()).repeat(REPEATS))?.wait()?, 1, REPEATS);
    Ok(())
}

fn all_gather(world: &World) -> Result<()> {
    let all = world.all_gather(pattern(world.rank()).repeat(REPEATS))?.wait()?;
    all.chunks(all.len() / 2)
        .enumerate()
        .for_each(|(rank, part)| assert_whole(part, rank, REPEATS));
    Ok(())
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC and 13 GiB of memory"]
fn slow_messages_past_2_gib_arrive_whole() {
    on_mpi(MANY_RANKS, broadcast);
    on_mpi(2, all_gather);
}
