//! A Lagrangian Sedov blast, with the same bits on any threads, device and ranks.
//!
//! ```text
//! cargo run --release --example hydro -- --cells 45 --out density.npy --picture density.png
//! ```

mod blast;
#[path = "../common/mod.rs"]
mod common;
mod mesh;
mod scheme;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, value_parser};
use isofold::prelude::*;

use crate::blast::{BYTES_PER_CELL, Blast};
use crate::common::output::Output;
use crate::common::simulation::{end_time, require_memory, simulate};
use crate::mesh::MOST_SIDE;

/// Follows an octant of a point blast on a mesh that moves with the gas, and writes the last density
#[derive(Args)]
struct Options {
    /// Cells along each edge of the cube
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_SIDE))]
    cells: u32,
    #[command(flatten)]
    output: Output,
    /// When to stop. The front's radius is T^0.4, and the cube's edge is 1.2
    #[arg(long, value_name = "T", default_value_t = 1.0, value_parser = end_time)]
    time: f64,
}

fn main() -> ExitCode {
    common::run(explode)
}

fn explode(options: &Options, world: &World, queue: &RunQueue) -> Result<()> {
    let side = options.cells as usize;
    require_memory(world, queue, BYTES_PER_CELL * side.pow(3))?;
    let build = || Blast::new(world, queue, side);
    simulate(world, queue, &options.output, &[side; 3], options.time, build)
}
