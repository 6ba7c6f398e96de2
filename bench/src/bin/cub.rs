//! The reducer on `cuda:0`, as time over CUB's plain `DeviceReduce`.
//!
//! `cub [LARGEST [PEER]]` goes up to 2^LARGEST elements. `PEER` is `bench/gpu/cub_peer.cu`, built
//! with nvcc. Without it there are times and no ratios.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use isofold::prelude::*;
use isofold::{Element, Reduction};
use isofold_bench::Table;
use isofold_bench::fields::Kind;

/// As the peer does, take the best of this many calls, each until the host has the result.
const REPEATS: usize = 100;
/// A slow device gets fewer.
const BUDGET: Duration = Duration::from_millis(500);

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let largest = arguments.next().map_or(Ok(28), |text| text.parse::<u32>());
    let largest = largest.ok().filter(|&power| power <= 36).context("LARGEST must be 0 to 36")?;
    let peer = arguments.next();

    let queue = Runner::new(DeviceId::cuda(0))?.queue()?;
    let normal = Kind::Normal.array(&queue, 1 << largest, f64::from)?;
    let wide = Kind::Wide.array(&queue, 1 << largest, f64::from)?;
    let extreme = Kind::Extreme.array(&queue, 1 << largest, f64::from)?;
    let single = Kind::Normal.array(&queue, 1 << largest, |term| term as f32)?;

    let title = format!("{}, over CUB's plain reduction", queue.runner().device().name());
    let table = Table::new(&title, &["case", "n", "µs", "GB/s", "CUB, µs", "ratio"]);
    for power in (largest.saturating_sub(12)..=largest).rev().step_by(4) {
        let len = 1 << power;
        let peer_times = peer.as_deref().map(|peer| run_peer(peer, len)).transpose()?;
        for (name, peer_case, (seconds, bytes)) in [
            ("exact sum f64", "sum f64", time(Sum, &normal, len)?),
            ("exact sum f64, 1e±15", "sum f64", time(Sum, &wide, len)?),
            ("exact sum f64, 1e±300", "sum f64", time(Sum, &extreme, len)?),
            ("FastSum f64", "sum f64", time(FastSum, &normal, len)?),
            ("exact sum f32", "sum f32", time(Sum, &single, len)?),
            ("min f64", "min f64", time(Min, &normal, len)?),
        ] {
            let theirs =
                peer_times.as_ref().map(|times| seconds_of(times, peer_case)).transpose()?;
            table.row(&[
                name.to_owned(),
                format!("2^{power}"),
                format!("{:.1}", seconds * 1e6),
                format!("{:.1}", bytes as f64 / seconds / 1e9),
                theirs.map_or("–".into(), |theirs| format!("{:.1}", theirs * 1e6)),
                theirs.map_or("–".into(), |theirs| format!("{:.2}", seconds / theirs)),
            ]);
        }
    }
    Ok(())
}

/// The best seconds for the first `len` terms, and their bytes.
fn time<T: Element, R: Reduction<T>>(
    operator: R,
    array: &NumArray<T>,
    len: usize,
) -> Result<(f64, usize)> {
    let mut reducer = Reducer::new(array.queue())?;
    reducer.reduce(operator, ..len, array)?.wait()?;
    let (deadline, mut best) = (Instant::now() + BUDGET, Duration::MAX);
    for _ in 0..REPEATS {
        let start = Instant::now();
        reducer.reduce(operator, ..len, array)?.wait()?;
        best = best.min(start.elapsed());
        if start > deadline {
            break;
        }
    }
    Ok((best.as_secs_f64(), len * size_of::<T>()))
}

fn run_peer(peer: &str, len: usize) -> Result<String> {
    let output = Command::new(peer).arg(len.to_string()).output();
    let output = output.with_context(|| format!("cannot run {peer}"))?;
    ensure!(output.status.success(), "{peer}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn seconds_of(peer_times: &str, case: &str) -> Result<f64> {
    let seconds = peer_times.lines().find_map(|line| line.strip_prefix(case)?.strip_prefix('\t'));
    Ok(seconds.with_context(|| format!("the peer did not time `{case}`"))?.parse()?)
}
