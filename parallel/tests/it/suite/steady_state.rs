//! Buffers come back, so a time loop needs no allocation.

use std::mem::take;

use isofold_core::{ExactSum, Max, Real3, Result, Sum};
use isofold_parallel::{GhostExchange, World};

use crate::support::heap;

pub(super) fn loops_allocate_nothing(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let (next, previous) = ((me + 1) % size, (me + size - 1) % size);
    let mut ghosts = GhostExchange::new(world, [me as u64], [next as u64, previous as u64])?;
    let (mut heat, mut velocity) = (vec![me as f64; 3], vec![Real3::ZERO; 3]);
    let (ones, offsets) = (vec![1; size], Vec::from_iter(0..size));
    let (mut long, mut values, mut received) =
        (vec![0.0; 3000], vec![me; size], vec![0; size * size]);

    let mut round = || -> Result<()> {
        ghosts.start((&heat, &velocity))?;
        let partial = world.all_reduce_one((Sum, Max), (ExactSum::<f64>::from_iter([1.0]), me))?;
        long = world.all_reduce(Sum, take(&mut long))?.wait()?;
        ghosts.finish((&mut heat, &mut velocity))?;
        assert_eq!(heat[1..], [next as f64, previous as f64]);
        assert_eq!(partial.wait()?.0.value(), size as f64);

        (values, received) =
            world.all_gather_into(take(&mut values), take(&mut received))?.wait()?;
        assert_eq!(received[size * next], next);
        (values, received) =
            world.gather_into(0, take(&mut values), take(&mut received))?.wait()?;
        assert_eq!(received.last(), (me == 0).then_some(&(size - 1)));
        (values, received) =
            world.all_to_all_into(take(&mut values), take(&mut received))?.wait()?;
        assert_eq!(received, offsets);
        received.fill(0);
        let (from, to) = (take(&mut values), take(&mut received));
        (values, received) =
            world.all_to_all_variable_into(from, &ones, &offsets, to, &ones, &offsets)?.wait()?;
        assert_eq!(received, offsets);
        received.truncate(1);
        (values, received) =
            world.scatter_into(size - 1, take(&mut values), take(&mut received))?.wait()?;
        assert_eq!(received, [size - 1]);
        received = world.broadcast(0, take(&mut received))?.wait()?;

        received.resize(size, 0);
        let sent = world.send(next, 0, take(&mut values))?;
        received = world.receive_into(previous, 0, take(&mut received))?.wait()?;
        values = sent.wait()?;
        assert_eq!(received[0], previous);
        assert_eq!(world.exclusive_scan_one(Sum, 1_usize)?.wait()?, me);
        world.barrier()?.wait()
    };
    (0..2).try_for_each(|_| round())?;
    let (result, usage) = heap::measure(|| (0..20).try_for_each(|_| round()));
    assert_eq!(usage.allocations, 0);
    result
}

pub(super) fn dropped_requests_give_their_memory_back(world: &World) -> Result<()> {
    const ROUNDS: usize = 1000;
    // Short and to this rank, so that each wait ends at its first poll, as the slowest rank's do.
    const BYTES: usize = 800;
    let me = world.rank();
    let (result, usage) = heap::measure(|| {
        (0..ROUNDS).try_for_each(|round| {
            drop(world.send(me, 0, vec![round as u8; BYTES])?);
            assert_eq!(world.receive::<u8>(me, 0, BYTES)?.wait()?, [round as u8; BYTES]);
            Ok(())
        })
    });
    assert!(usage.peak_bytes < 20 * BYTES as isize, "{} bytes", usage.peak_bytes);
    result
}
