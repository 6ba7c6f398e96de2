//! A dam break in two dimensions, with the same bits on any threads, device and ranks.
//!
//! ```text
//! cargo run --release --example shallow_water -- --cells 500 --out depth.npy --picture depth.png
//! ```

mod basin;
#[path = "../common/mod.rs"]
mod common;
mod scheme;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use isofold::prelude::*;

use crate::basin::{BYTES_PER_CELL, Basin};
use crate::common::output::Output;
use crate::common::simulation::{end_time, require_memory, simulate};

/// Breaks a dam in the unit square with reflecting walls, and writes the last depth
#[derive(Args)]
struct Options {
    /// Cells along each side
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    cells: u32,
    #[command(flatten)]
    output: Output,
    /// The dam, with still water of depth 1 behind it and 0.1 in front
    #[arg(long, value_enum, default_value_t = Case::Circular)]
    case: Case,
    /// When to stop [default: 0.15 for circular, 0.1 for stoker]
    #[arg(long, value_name = "T", value_parser = end_time)]
    time: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// A circle of radius 0.2 at the centre
    Circular,
    /// The line x = 0.5
    Stoker,
}

impl Case {
    /// The first depth of the cell that is centred at `offset` from the middle of the basin.
    fn depth(self, offset: Real2) -> f64 {
        match self {
            Self::Circular if offset.norm() < 0.2 => 1.0,
            Self::Stoker if offset.x < 0.0 => 1.0,
            // The dam cuts the middle cell of an odd count in half.
            Self::Stoker if offset.x == 0.0 => 0.55,
            _ => 0.1,
        }
    }

    fn end_time(self) -> f64 {
        match self {
            Self::Circular => 0.15,
            Self::Stoker => 0.1,
        }
    }
}

fn main() -> ExitCode {
    common::run(break_dam)
}

fn break_dam(options: &Options, world: &World, queue: &RunQueue) -> Result<()> {
    let (side, case) = (options.cells as usize, options.case);
    require_memory(world, queue, BYTES_PER_CELL * side.pow(2))?;
    let end = options.time.unwrap_or(case.end_time());
    let build = || Basin::new(world, queue, side, |offset| case.depth(offset));
    simulate(world, queue, &options.output, &[side; 2], end, build)
}
