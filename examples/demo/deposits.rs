//! A cloud-in-cell deposit by plain atomics, and by a scatter.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use isofold::prelude::*;
use twox_hash::XxHash3_128;

use crate::Timed;
use crate::cloud_in_cell::{deposit, neighbours};
use crate::common::share;

pub(crate) const SIDE: usize = 32;

/// The first 64 bits of the grid's XXH3 hash.
fn digest(grid: &[f64]) -> String {
    let bytes: Vec<_> = grid.iter().flat_map(|cell| cell.to_le_bytes()).collect();
    format!("{:#018x}", XxHash3_128::oneshot(&bytes) >> 64)
}

/// As `omp atomic` and `MPI_SUM` would do it. Only the host has this form.
pub(crate) fn time_atomic(
    world: &World,
    queue: &RunQueue,
    own: &[[f64; 4]],
) -> Result<Option<Timed>> {
    if queue.language().is_some() {
        return Ok(None);
    }
    let (grid, threads) =
        (Vec::from_iter((0..SIDE.pow(3)).map(|_| AtomicU64::new(0))), queue.runner().threads());
    let add = |&[x, y, z, q]: &[f64; 4]| {
        let [(i, wx), (j, wy), (k, wz)] = [x, y, z].map(|position| neighbours(position, SIDE));
        for [c, b, a] in (0..8).map(|corner| [corner / 4, corner / 2 % 2, corner % 2]) {
            let plus = |old| Some((f64::from_bits(old) + q * wx[a] * wy[b] * wz[c]).to_bits());
            let _ = grid[(k[c] * SIDE + j[b]) * SIDE + i[a]].fetch_update(Relaxed, Relaxed, plus);
        }
    };
    world.barrier()?.wait()?;
    let start = Instant::now();
    thread::scope(|scope| {
        for thread in 0..threads {
            scope.spawn(move || own[share(own.len(), thread, threads)].iter().for_each(add));
        }
    });
    let grid = grid.into_iter().map(|cell| f64::from_bits(cell.into_inner())).collect();
    let grid = world.all_reduce(FastSum, grid)?.wait()?;
    Ok(Some((digest(&grid), start.elapsed())))
}

pub(crate) fn time_exact(world: &World, queue: &RunQueue, own: &[[f64; 4]]) -> Result<Timed> {
    let (particles, mut grid) =
        (NumArray::from_slice(queue, own)?, NumArray::zeros(queue, [SIDE; 3])?);
    let mut run = || -> Result<_> {
        world.barrier()?.wait()?;
        let (start, mut sums) = (Instant::now(), ExactSumArray::new(queue, [SIDE; 3])?);
        queue.launch(0..own.len(), deposit(&mut sums, &particles))?;
        world.all_reduce_sums(sums)?.wait()?.round_into(&mut grid)?;
        Ok((digest(&grid.read()?), start.elapsed()))
    };
    // The first run compiles the kernels.
    run().and_then(|_| run())
}
