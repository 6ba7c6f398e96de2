//! Kernels on the host, as time over a hand-written rayon loop on as many threads.

mod dot;
mod fluxes;
mod smoother;
mod stencil;
mod triad;

use anyhow::Result;
use isofold::prelude::*;
use isofold_bench::{Table, Timings};
use rayon::ThreadPoolBuilder;

/// Times a kernel and then its peer on square fields of this side, and checks that they agree.
type Case = fn(&RunQueue, usize) -> Result<Timings>;

const CASES: [(&str, Case); 5] = [
    ("triad", triad::time),
    ("5-point stencil", stencil::time),
    ("fused dot, `FastSum`", dot::time_plain),
    ("fused dot, exact `Sum`", dot::time_exact),
    ("fluxes: 4 outputs, 4 stencils", fluxes::time),
];

/// Fields of 128 KiB, which stay in the cache, and of 128 MiB, which do not.
const SIDES: [usize; 2] = [128, 4096];

fn main() -> Result<()> {
    let columns = ["kernel", "threads", "elements", "ns each", "rayon's", "ratio"];
    let table = Table::new("Host kernels, as time over a hand-written rayon loop", &columns);
    let mut thread_counts = vec![1, Runner::host()?.threads()];
    thread_counts.dedup();
    for threads in thread_counts {
        let queue =
            Runner::builder().device(isofold::DeviceId::HOST).threads(threads).open()?.queue()?;
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        for (side, (name, time)) in
            SIDES.into_iter().flat_map(|side| CASES.map(|case| (side, case)))
        {
            let timings = pool.install(|| time(&queue, side))?;
            let each = |contender| timings.seconds(contender) * 1e9 / (side * side) as f64;
            table.row(&[
                name.into(),
                threads.to_string(),
                (side * side).to_string(),
                format!("{:.3}", each(0)),
                format!("{:.3}", each(1)),
                format!("{:.2}", timings.ratio(0, 1)),
            ]);
        }
    }
    smoother::report()
}

/// The same numbers between 1 and 2, for a kernel and for its peer.
fn field(queue: &RunQueue, side: usize, seed: u64) -> Result<(NumArray<f64>, Vec<f64>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let values: Vec<_> = (0..side * side).map(|_| 1.0 + random.f64()).collect();
    Ok((NumArray::from_slice(queue, &values)?.reshape([side, side])?, values))
}
