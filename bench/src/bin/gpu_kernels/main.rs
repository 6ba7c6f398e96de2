//! Kernels on `cuda:0`, as time over hand-written CUDA.
//!
//! `gpu_kernels [POWER]` works on arrays of about 2^POWER elements.

#[path = "../../cases/mod.rs"]
#[allow(dead_code, reason = "no machine code is read")]
mod cases;
mod contenders;
mod contest;

use anyhow::{Context, Result};
use isofold::prelude::*;
use isofold_bench::Table;

use crate::cases::{Arrays, Hydro, HydroMesh, Interior, Line, Power};
use crate::contest::Contest;

/// An array then takes 1 GiB, some twenty times an H100's L2 cache.
const DEFAULT_POWER: u32 = 27;

fn main() -> Result<()> {
    let power = Power::parse(std::env::args().nth(1), DEFAULT_POWER)?;
    let queue = &Runner::new(DeviceId::cuda(0))?.queue()?;
    let table = &Table::new(
        &format!("{}, over hand-written CUDA", queue.runner().device().name()),
        &["kernel", "size", "µs", "GB/s", "by hand, µs", "its best shape", "ratio", "outputs"],
    );
    report(table, queue, || Line::new(queue, power.len()))?;
    report(table, queue, || Interior::new(queue, power.cube()))?;
    report(table, queue, || Interior::new(queue, power.odd_box()))?;
    Launcher::threads(1).launch(|world| {
        let mesh = HydroMesh::new(world, queue, power.hydro_side())?;
        report(table, queue, || Hydro::new(&mesh))
    })
}

/// Checks and times each case on the arrays that `make` gives.
fn report<A: Arrays>(table: &Table, queue: &RunQueue, make: impl Fn() -> Result<A>) -> Result<()> {
    let (mut arrays, mut twins) = (make()?, make()?);
    for case in arrays.cases() {
        let mut contest = Contest::new(queue, &case)?;
        let difference = contest.check(&mut arrays, &mut twins).context(case.name)?;
        let times = contest.time(&mut arrays).context(case.name)?;
        let rate = |bytes| format!("{:.0}", bytes as f64 / times.by_isofold / 1e9);
        let [x, y, z] = times.best_shape.threads;
        let blocks = times.best_shape.blocks.iter().product::<usize>();
        table.row(&[
            case.name.into(),
            arrays.size(),
            format!("{:.1}", times.by_isofold * 1e6),
            case.bytes.map_or("–".into(), rate),
            format!("{:.1}", times.by_hand * 1e6),
            format!("{blocks} of {x}×{y}×{z}"),
            format!("{:.2}", times.ratio),
            if difference == 0.0 { "same bits".into() } else { format!("within {difference:.0e}") },
        ]);
    }
    Ok(())
}
