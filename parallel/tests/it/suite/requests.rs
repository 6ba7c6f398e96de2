//! What tickets promise.

use isofold_core::{Result, Sum};
use isofold_parallel::World;

/// Rank 0 lets the others go on, which they cannot do before.
fn release_the_others(world: &World) -> Result<()> {
    if world.rank() == 0 {
        let sends = (1..world.size()).map(|rank| world.send(rank, 9, vec![0_u8]));
        world.wait_all(sends.collect::<Result<Vec<_>>>()?)?;
    } else {
        world.receive::<u8>(0, 9, 1)?.wait()?;
    }
    Ok(())
}

pub(super) fn starting_and_dropping_never_block(world: &World) -> Result<()> {
    if world.rank() != 0 {
        release_the_others(world)?;
    }
    drop(world.all_reduce(Sum, vec![0.5; 5000])?);
    std::mem::forget(world.all_gather_variable(vec![1_u8; 70_000])?);
    let kept = world.all_reduce(Sum, vec![0.25; 5000])?;
    if world.rank() == 0 {
        release_the_others(world)?;
    }
    assert_eq!(kept.wait()?, [0.25 * world.size() as f64; 5000]);
    Ok(())
}

pub(super) fn a_barrier_waits_for_every_rank(world: &World) -> Result<()> {
    if world.rank() != 0 {
        release_the_others(world)?;
    }
    let barrier = world.barrier()?;
    if world.rank() == 0 {
        for _ in 0..20 {
            assert!(world.size() == 1 || !barrier.test()?);
        }
        release_the_others(world)?;
    }
    barrier.wait()
}

pub(super) fn requests_can_be_polled_and_waited_for_together(world: &World) -> Result<()> {
    let start = |factor: usize| world.all_reduce(Sum, vec![factor as f64; 1 + 3000 * (factor % 2)]);
    let expected = |factor: usize| vec![(factor * world.size()) as f64; 1 + 3000 * (factor % 2)];

    let polled = start(1)?;
    while !polled.test()? {
        world.progress()?;
    }
    assert_eq!(polled.wait()?, expected(1));

    let all = (0..6).map(start).collect::<Result<Vec<_>>>()?;
    assert_eq!(world.wait_all(all)?, Vec::from_iter((0..6).map(expected)));

    let mut open = (0..6).map(|factor| start(factor).map(Some)).collect::<Result<Vec<_>>>()?;
    let mut results = Vec::new();
    while open.iter().any(Option::is_some) {
        let some = world.wait_some(&mut open)?;
        assert!(!some.is_empty());
        results.extend(some);
    }
    results.sort_by_key(|(position, _)| *position);
    assert_eq!(results, Vec::from_iter((0..6).map(expected).enumerate()));
    assert_eq!(world.wait_some(&mut open)?, []);
    Ok(())
}

pub(super) fn messages_keep_their_order_and_tags(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let (next, previous) = ((me + 1) % size, (me + size - 1) % size);
    for (number, tag) in [0, 32766, 0, 32766].into_iter().enumerate() {
        drop(world.send(next, tag, vec![me, number])?);
    }
    // A collective that is made of messages must not take one of those.
    let arrived = world.all_to_all_variable(vec![me; 2 * size], &vec![2; size])?.wait()?;
    assert_eq!(arrived.part(previous), [previous; 2]);
    for (number, tag) in [(1, 32766), (0, 0), (2, 0), (3, 32766)] {
        assert_eq!(world.receive::<usize>(previous, tag, 2)?.wait()?, [previous, number]);
    }
    Ok(())
}
