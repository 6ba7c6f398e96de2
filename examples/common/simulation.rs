//! The time loop of `shallow_water` and `hydro`, and their report.

use anyhow::{Result, ensure};
use isofold::prelude::*;

use super::output::Output;
use super::{bits, print, progress};

/// One rank's part of a problem. `step` and `totals` are collective.
pub(crate) trait Simulation {
    /// Advances by a stable step no longer than `longest`, and gives its length.
    fn step(&mut self, longest: f64) -> Result<f64>;

    /// The mass and the energy on all ranks.
    fn totals(&mut self) -> Result<(f64, f64)>;

    /// This rank's part of the field to save. The ranks' parts follow each other.
    fn field(&self) -> Result<Vec<f64>>;
}

/// Builds a simulation, runs it until `end`, saves its field of that `shape`, and reports.
pub(crate) fn simulate<S: Simulation>(
    world: &World,
    queue: &RunQueue,
    output: &Output,
    shape: &[usize],
    end: f64,
    build: impl FnOnce() -> Result<S>,
) -> Result<()> {
    if world.rank() == 0 {
        output.check()?;
    }
    // A refusal need not wait for the other ranks to build their parts.
    world.barrier()?.wait()?;
    let mut simulation = build()?;
    let (first_mass, first_energy) = simulation.totals()?;

    let bar = progress(world, 1000);
    let (mut left, mut steps) = (end, 0_u64);
    let mut warm = queue.runner().counters();
    while left > 0.0 {
        let step = simulation.step(left)?;
        ensure!(left - step < left, "step {steps} has a length of {step:e}: the flow broke down");
        (left, steps) = (left - step, steps + 1);
        bar.set_position((1000.0 * (1.0 - left / end)) as u64);
        // The first step compiles the kernels and sizes the buffers.
        if steps == 1 {
            warm = queue.runner().counters();
        }
    }
    let last = queue.runner().counters();
    drop(bar);

    let allocations = last.allocations() - warm.allocations();
    let bytes = (last.bytes_to_host() - warm.bytes_to_host()) / (steps.max(2) - 1);
    let (allocations, bytes) = world.all_reduce_one((Max, Max), (allocations, bytes))?.wait()?;
    let (mass, energy) = simulation.totals()?;
    if let Some(field) = world.gather_variable(0, simulation.field()?)?.wait()? {
        output.save(shape, field.values())?;
    }

    let total = |value| format!("{}  {value}", bits(value));
    for (name, value) in [
        ("steps", steps.to_string()),
        ("first mass", total(first_mass)),
        ("last mass", total(mass)),
        ("first energy", total(first_energy)),
        ("last energy", total(energy)),
        ("allocations", format!("{allocations} after the first step")),
        ("to the host", format!("{bytes} bytes a step, on the busiest rank")),
    ] {
        print(world, &format!("{name:<14}{value}"))?;
    }
    Ok(())
}

/// Refuses a problem of `bytes` on all ranks that cannot fit, before it fills the memory.
pub(crate) fn require_memory(world: &World, queue: &RunQueue, bytes: usize) -> Result<()> {
    let device = queue.runner().device();
    // A node's ranks share its processor's memory, but may each have a GPU.
    let sharers = if device.kind() == DeviceKind::Cpu { world.placement().local_size() } else { 1 };
    let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
    let (needed, size) = (gib((bytes / world.size() * sharers) as u64), gib(device.memory_size()));
    ensure!(
        needed <= size || device.memory_size() == 0,
        "the cells need about {needed:.1} GiB on {}, which has {size:.1} GiB: \
         use fewer --cells, or more devices",
        device.id(),
    );
    Ok(())
}

/// Parses `--time`.
pub(crate) fn end_time(text: &str) -> Result<f64> {
    let time = text.parse()?;
    ensure!((0.0..=1000.0).contains(&time), "it must be from 0 to 1000");
    Ok(time)
}
