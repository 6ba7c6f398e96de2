//! Mistakes that a rank can see by itself.

use std::fmt::Debug;

use isofold_core::{ErrorKind, Result, Sum};
use isofold_parallel::World;

use crate::support::assert_fails;

pub(super) fn bad_arguments_are_refused_before_anything_is_sent(world: &World) -> Result<()> {
    world.reset_statistics();
    // If any of these took a place in the order of collectives, the ranks would be out of step.
    if world.rank() == 0 {
        bad_ranks_and_tags(world);
        bad_lengths(world);
        bad_offsets(world);
    }
    assert_eq!(world.statistics().iter().count(), 0);
    assert_eq!(world.all_reduce_one(Sum, 1_usize)?.wait()?, world.size());
    Ok(())
}

#[track_caller]
fn refused<T: Debug>(result: Result<T>, cause: &str) {
    assert_fails(result, ErrorKind::InvalidArgument, &["on rank 0", file!(), cause]);
}

fn bad_ranks_and_tags(world: &World) {
    for rank in [world.size(), 1 << 32, usize::MAX] {
        let root = format!("root {rank} is not one of the ranks 0 to {}", world.size() - 1);
        refused(world.broadcast(rank, vec![1]), &root);
        refused(world.gather(rank, vec![1]), &root);
        refused(world.gather_variable(rank, vec![1]), &root);
        refused(world.scatter(rank, vec![1], 1), &root);
        refused(world.scatter_variable(rank, vec![1], &[1]), &root);
        refused(world.send(rank, 0, vec![1]), &format!("destination {rank} is not"));
        refused(world.receive::<i32>(rank, 0, 1), &format!("source {rank} is not"));
    }
    refused(world.send(0, 32767, vec![1]), "tag 32767 is past the limit of 32766");
}

fn bad_lengths(world: &World) {
    let size = world.size();
    if size > 1 {
        refused(world.all_to_all(vec![1; size + 1]), &format!("do not divide among {size} ranks"));
        let wrapping = [vec![usize::MAX, 2], vec![0; size - 2]].concat();
        refused(world.all_to_all_variable(vec![1], &wrapping), "but there are 1 values");
    }
    refused(world.scatter(0, vec![1; size], 2), "are not 2 for each");
    refused(world.scatter(0, vec![1; size], usize::MAX), "for each");
    refused(
        world.all_to_all_variable(vec![1; size], &vec![1; size + 1]),
        &format!("counts for {size} ranks"),
    );
    refused(
        world.all_to_all_variable(vec![1; size], &vec![2; size]),
        &format!("add up to {}", 2 * size),
    );
    refused(world.scatter_variable(0, vec![1; size], &vec![0; size]), "add up to 0");
    assert_fails(
        world.receive::<i32>(0, 0, usize::MAX / 2),
        ErrorKind::OutOfMemory,
        &["cannot allocate"],
    );
}

fn bad_offsets(world: &World) {
    let size = world.size();
    let (ones, good) = (vec![1; size], Vec::from_iter(0..size));
    let attempt = |sends: &[usize], receives: &[usize]| {
        world.all_to_all_variable_into(vec![1; size], &ones, sends, vec![0; size], &ones, receives)
    };
    for offset in [size, usize::MAX] {
        refused(
            attempt(&vec![offset; size], &good),
            &format!("send part for rank 0, 1 items at offset {offset}"),
        );
        refused(
            attempt(&good, &vec![offset; size]),
            &format!("receive part for rank 0, 1 items at offset {offset}"),
        );
    }
    refused(attempt(&good[1..], &good), &format!("{} offsets for {size} ranks", size - 1));
    let none = vec![0; size];
    refused(
        world.all_to_all_variable_into(vec![], &none, &none, vec![0; size], &ones, &good),
        "sends itself 0 items, but expects 1",
    );
    if size > 1 {
        refused(attempt(&good, &vec![0; size]), "receive parts for ranks 0 and 1 overlap");
    }
}
