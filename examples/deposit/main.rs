//! Particles' charge on a grid, with the same bits in any order and on any threads, device and ranks.
//!
//! ```text
//! cargo run --release --example deposit -- particles.npy --cells 64 --out grid.npy
//! ```

mod cloud_in_cell;
#[path = "../common/mod.rs"]
mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Args, value_parser};
use isofold::prelude::*;

use crate::cloud_in_cell::deposit;
use crate::common::output::Output;
use crate::common::simulation::require_memory;
use crate::common::table::Table;
use crate::common::{bits, print, progress, share};

/// The rows that are on the device at a time: 32 MiB.
const BATCH: usize = 1 << 20;

/// On each rank: the unrounded sum, and three copies of it for a launch or a message.
const BYTES_PER_CELL: usize = 64;

/// Deposits particles on a periodic grid by cloud-in-cell, and writes each cell's exact sum
#[derive(Args)]
struct Options {
    /// Rows of float64 (x, y, z, q), with positions from 0 up to but not including 1
    #[arg(value_name = "PARTICLES.npy")]
    particles: PathBuf,
    /// Cells along each side
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000))]
    cells: u16,
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    common::run(run)
}

fn run(options: &Options, world: &World, queue: &RunQueue) -> Result<()> {
    let (shape, name) = ([usize::from(options.cells); 3], options.particles.display());
    require_memory(world, queue, (BYTES_PER_CELL * shape[0].pow(3)).saturating_mul(world.size()))?;
    let mut particles =
        Table::open(&options.particles, None, "particles are n rows of 4: x, y, z and q")
            .with_context(|| name.to_string())?;
    if world.rank() == 0 {
        options.output.check()?;
        options.output.spare(&options.particles)?;
    }

    let (own, mut sums) =
        (share(particles.count, world.rank(), world.size()), ExactSumArray::new(queue, shape)?);
    let (bar, mut bad_row) = (progress(world, own.len() as u64), usize::MAX);
    for first in own.clone().step_by(BATCH) {
        let rows =
            particles.read(first..own.end.min(first + BATCH)).with_context(|| name.to_string())?;
        if let Some(row) = rows.iter().position(|row| !is_valid(row)) {
            bad_row = first + row;
            break;
        }
        queue.launch(0..rows.len(), deposit(&mut sums, &NumArray::from_slice(queue, &rows)?))?;
        bar.inc(rows.len() as u64);
    }
    drop(bar);
    // Every split names the same row.
    let bad_row = world.all_reduce_one(Min, bad_row)?.wait()?;
    if bad_row < usize::MAX {
        let row = particles.read(bad_row..bad_row + 1)?[0];
        bail!(
            "{name}: row {bad_row} is {row:?}, but a position must be in [0, 1), and nothing NaN"
        );
    }

    let sums = world.all_reduce_sums(sums)?.wait()?;
    if world.rank() == 0 {
        let grid = sums.values()?;
        // Cells start at +0.0, which shows where all of a cell's terms are -0.0.
        let grid: Vec<_> = grid.read()?.iter().map(|sum| sum + 0.0).collect();
        options.output.save(&shape, &grid)?;
        let total = isofold::sum(&grid);
        print(
            world,
            &format!("particles     {}\ntotal charge  {}  {total}", particles.count, bits(total)),
        )?;
    }
    Ok(())
}

fn is_valid([position @ .., charge]: &[f64; 4]) -> bool {
    position.iter().all(|x| (0.0..1.0).contains(x)) && !charge.is_nan()
}
