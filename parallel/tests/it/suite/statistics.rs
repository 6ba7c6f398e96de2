//! Calls, bytes and times.

use std::thread::sleep;
use std::time::{Duration, Instant};

use isofold_core::{Result, Sum};
use isofold_parallel::{GhostExchange, OperationKind as Kind, World};

use crate::support::assert_mentions;

pub(super) fn statistics_count_exactly_what_was_called(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    world.reset_statistics();
    let began = Instant::now();
    world.all_gather(vec![0_u32; 5])?.wait()?;
    world.all_gather_into(vec![0_u32; 2], Vec::new())?.wait()?;
    world.all_gather_variable(vec![0_u32; me])?.wait()?;
    // Its two steps are one call, and a dropped ticket counts too.
    drop(world.all_reduce(Sum, vec![0.0; 4000])?);
    world.all_reduce_one(Sum, 0_u8)?.wait()?;
    world.all_to_all(vec![0_u32; size])?.wait()?;
    world.all_to_all_variable(vec![0_u32; 2 * size], &vec![2; size])?.wait()?;
    world.barrier()?.wait()?;
    world.broadcast(0, vec![0_u32; 3])?.wait()?;
    world.exclusive_scan_one(Sum, 0_u64)?.wait()?;
    world.gather(0, vec![0_u32; 6])?.wait()?;
    world.gather_variable(0, vec![0_u32; 7])?.wait()?;
    GhostExchange::new(world, [me as u64], [((me + 1) % size) as u64])?
        .exchange(&mut [0_u16; 2])?;
    drop(world.send(me, 0, vec![0_u32; 9])?);
    world.receive::<u32>(me, 0, 9)?.wait()?;
    world.scatter(0, vec![0_u32; size], 1)?.wait()?;
    world.scatter_variable(0, vec![0_u32; size], &vec![1; size])?.wait()?;
    world.split(0, 0)?.barrier()?.wait()?;
    world.statistics_report()?;
    let elapsed = began.elapsed();

    let scattered = if me == 0 { 4 * size } else { 0 };
    let expected = [
        (Kind::AllGather, 2, 28),
        (Kind::AllGatherVariable, 1, 4 * me),
        (Kind::AllReduce, 2, 32_001),
        (Kind::AllToAll, 1, 4 * size),
        (Kind::AllToAllVariable, 1, 8 * size),
        (Kind::Barrier, 1, 0),
        (Kind::Broadcast, 1, 12),
        (Kind::ExclusiveScan, 1, 8),
        (Kind::Gather, 1, 24),
        (Kind::GatherVariable, 1, 28),
        (Kind::GhostExchange, 1, 2),
        (Kind::Receive, 1, 36),
        (Kind::Scatter, 1, scattered),
        (Kind::ScatterVariable, 1, scattered),
        (Kind::Send, 1, 36),
        (Kind::Split, 1, 16),
    ];
    let statistics = world.statistics();
    let found =
        statistics.iter().map(|(kind, figures)| (kind, figures.calls, figures.bytes as usize));
    assert_eq!(Vec::from_iter(found), expected);
    let spent: Duration =
        statistics.iter().map(|(_, figures)| figures.start_time + figures.wait_time).sum();
    assert!(Duration::ZERO < spent && spent <= 2 * elapsed, "{spent:?} of {elapsed:?}");
    Ok(())
}

pub(super) fn the_report_spreads_over_the_ranks(world: &World) -> Result<()> {
    const NAP: Duration = Duration::from_millis(20);
    let (me, size) = (world.rank(), world.size());
    world.reset_statistics();
    world.all_gather_variable(vec![0_u8; 10 * me])?.wait()?;
    world.barrier()?.wait()?;
    // Time between the start and the wait belongs to neither.
    let began = Instant::now();
    let broadcast = world.broadcast(0, vec![0_u8])?;
    sleep(NAP);
    broadcast.wait()?;
    let figures = world.statistics().get(Kind::Broadcast);
    assert!(figures.start_time + figures.wait_time <= (began.elapsed() - NAP).mul_f64(1.1));

    let report = world.statistics_report()?;
    let bytes = report.bytes(Kind::AllGatherVariable);
    let most = 10.0 * (size - 1) as f64;
    assert_eq!((bytes.least, bytes.mean, bytes.most), (0.0, most / 2.0, most));
    assert_eq!((report.calls(Kind::Barrier).mean, report.calls(Kind::Gather).most), (1.0, 0.0));
    assert!(
        report.start_seconds(Kind::Barrier).most > 0.0
            && report.wait_seconds(Kind::Barrier).most > 0.0
    );
    assert_mentions(
        &report.to_string(),
        &["least", "mean", "most", "all_gather_variable", "barrier"],
    );
    assert!(!report.to_string().contains("scatter"));
    Ok(())
}
