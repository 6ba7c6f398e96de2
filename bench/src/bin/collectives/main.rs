//! Collectives on MPI and on thread ranks, as time over the same raw MPI call and wait.
//!
//! Run it as `mpiexec -n 2 collectives`, with the ranks not bound to cores. With no launcher it
//! times thread ranks alone. Arguments keep only the rows whose name has one of those words.

mod case;
#[cfg(feature = "mpi")]
mod raw;

use std::time::{Duration, Instant};
use std::{env, thread};

use isofold::{Launcher, Result, World};
use isofold_bench::{Table, median};

use case::{Case, Data, Operation};

/// The contenders take turns this many times, and each is given its median.
const TURNS: usize = 21;

/// The name of the rows with more ranks than cores.
const CROWDED: &str = "crowded";

fn main() -> Result<()> {
    let words = Vec::from_iter(env::args().skip(1));
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    isofold::launch(|world| {
        let cases = Vec::from_iter(Case::all().filter(|case| is_wanted(case.operation.name())));
        if !cases.is_empty() {
            compare_back_ends(world, cases)?;
        }
        if is_wanted(CROWDED) { on_rank_0(world, crowd_the_cores) } else { Ok(()) }
    })
}

fn compare_back_ends(world: &World, cases: Vec<Case>) -> Result<()> {
    let ranks = world.size().max(2);
    let columns =
        ["operation", "bytes", "raw MPI, µs", "on MPI / raw", "threads, µs", "threads / raw"];
    let table =
        (world.rank() == 0).then(|| Table::new(&format!("Collectives on {ranks} ranks"), &columns));
    for case in cases {
        let (mut raw, mut on_mpi, mut on_threads) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..TURNS {
            if let Some((peer, ours)) = time_on_mpi(world, case)? {
                raw.push(peer);
                on_mpi.push(ours);
            }
            on_rank_0(world, || time_on_threads(ranks, case).map(|time| on_threads.push(time)))?;
        }
        let over_raw = |times: &[f64]| cell(times.iter().zip(&raw).map(|(time, raw)| time / raw));
        if let Some(table) = &table {
            table.row(&[
                case.operation.name().to_owned(),
                case.bytes().to_string(),
                cell(raw.iter().copied()),
                over_raw(&on_mpi),
                cell(on_threads.iter().copied()),
                over_raw(&on_threads),
            ]);
        }
    }
    Ok(())
}

/// With more ranks than cores, the time should grow only as the work does.
fn crowd_the_cores() -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let title = format!("One `ExactSum` over thread ranks {CROWDED} on {cores} cores");
    let table = Table::new(&title, &["ranks", "µs", "µs for each rank on a core"]);
    for ranks_per_core in [1, 2, 4, 8, 32] {
        let ranks = (cores * ranks_per_core).min(4096);
        let case = Case { operation: Operation::Partial, len: 1 };
        let times = (0..TURNS).map(|_| time_on_threads(ranks, case)).collect::<Result<_>>()?;
        let time = median(times);
        let each = time * cores as f64 / ranks as f64;
        table.row(&[ranks.to_string(), format!("{time:.2}"), format!("{each:.2}")]);
    }
    Ok(())
}

/// The median of the turns, if there were any.
fn cell(turns: impl Iterator<Item = f64>) -> String {
    let turns = Vec::from_iter(turns);
    if turns.is_empty() { String::new() } else { format!("{:.2}", median(turns)) }
}

/// The raw call's time and isofold's, on the same buffers.
#[cfg(feature = "mpi")]
fn time_on_mpi(world: &World, case: Case) -> Result<Option<(f64, f64)>> {
    if !world.is_mpi() {
        return Ok(None);
    }
    let data = &mut case.data(world);
    let peer = time(world, case, data, raw::run)?;
    Ok(Some((peer, time(world, case, data, Case::run)?)))
}

#[cfg(not(feature = "mpi"))]
fn time_on_mpi(_: &World, _: Case) -> Result<Option<(f64, f64)>> {
    Ok(None)
}

fn time_on_threads(ranks: usize, case: Case) -> Result<f64> {
    // The other processes must be asleep, so that their cores are free.
    thread::sleep(Duration::from_millis(3));
    Launcher::threads(ranks).launch(|world| time(world, case, &mut case.data(world), Case::run))
}

/// Microseconds for each round of a batch of about a millisecond.
fn time(
    world: &World,
    case: Case,
    data: &mut Data,
    run: fn(Case, &World, &mut Data, usize) -> Result<()>,
) -> Result<f64> {
    let rounds = (1_200_000 / (1000 + case.bytes()) / world.size()).max(2) * 2;
    data.refill();
    run(case, world, data, rounds / 2)?;
    data.refill();
    world.barrier()?.wait()?;
    let began = Instant::now();
    run(case, world, data, rounds)?;
    world.barrier()?.wait()?;
    Ok(began.elapsed().as_secs_f64() * 1e6 / rounds as f64)
}

/// The other ranks sleep meanwhile, which leaves their cores to rank 0's threads.
fn on_rank_0(world: &World, work: impl FnOnce() -> Result<()>) -> Result<()> {
    if world.rank() == 0 {
        work()?;
    }
    let done = world.barrier()?;
    while world.rank() != 0 && !done.test()? {
        thread::sleep(Duration::from_millis(2));
    }
    done.wait()
}
