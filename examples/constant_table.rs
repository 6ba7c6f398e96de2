//! Two tables in constant memory, which a kernel hands to helpers whole, by row and flat.
//!
//! ```text
//! cargo run --release --example constant_table --features cuda,opencl -- --device opencl
//! ```

mod common;

use std::array;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use isofold::prelude::*;

type Table = [[f64; 16]; 16];

#[kernel]
fn from_whole(table: &Table, row: usize, column: usize) -> f64 {
    table[row][column]
}

#[kernel]
fn from_row(row: &[f64; 16], column: usize) -> f64 {
    row[column]
}

#[kernel]
fn from_flat(elements: &[f64], element: usize) -> f64 {
    elements[element]
}

#[kernel]
fn look_up(i: usize, found: &mut [f64; 4], halves: &[f32; 256], table: &Table) {
    let (row, column) = (i / 16, i % 16);
    *found = [
        halves[i] as f64,
        from_whole(table, row, column),
        from_row(&table[row], column),
        from_flat(table.as_flattened(), i),
    ];
}

/// Reads a [f32; 256] and a [[f64; 16]; 16] from constant memory
#[derive(Args)]
struct Options {
    /// Print the kernel's generated source, and run nothing
    #[arg(long)]
    source: bool,
}

fn main() -> ExitCode {
    common::run(show)
}

fn show(options: &Options, world: &World, queue: &RunQueue) -> Result<()> {
    let halves: [f32; 256] = array::from_fn(|i| i as f32 / 2.0);
    let table: Table = array::from_fn(|row| array::from_fn(|column| (100 * row + column) as f64));
    let (halves, table) = (Constant::new(queue, &halves)?, Constant::new(queue, &table)?);

    let mut found = NumArray::<[f64; 4]>::zeros(queue, 256)?;
    let kernel = look_up(&mut found, &halves, &table);
    if options.source {
        return common::print(world, &kernel.source()?);
    }
    let own = common::share(256, world.rank(), world.size());
    queue.launch(own.clone(), kernel)?;
    let found = world.all_gather_variable(found.slice(own).to_vec()?)?.wait()?.into_values();

    common::print(world, "element  row  column   f32  whole  by row  flat")?;
    for (i, &[half, whole, by_row, flat]) in found.iter().enumerate() {
        let (row, column) = (i / 16, i % 16);
        let is_right = [whole, by_row, flat] == [table.get()[row][column]; 3];
        ensure!(is_right && half == halves.get()[i].into(), "element {i} reads as {:?}", found[i]);
        if [0, 1, 15, 16, 17, 90, 255].contains(&i) {
            let line = format!("{i:7}{row:5}{column:8}{half:6}{whole:7}{by_row:8}{flat:6}");
            common::print(world, &line)?;
        }
    }
    let device = queue.runner().device().id();
    common::print(world, &format!("All 256 elements read back as they were written, on {device}."))
}
