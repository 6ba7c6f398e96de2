//! The speed of the exact sum, beside a plain one.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use isofold::Reduction;
use isofold::prelude::*;

/// Several times any cache.
const MAX_TERMS: usize = 1 << 27;

/// The terms stop growing once a sum takes this long, which keeps a slow device's check short.
const LONG_ENOUGH: Duration = Duration::from_millis(50);

const RUNS: usize = 5;

/// Full mantissas, in pairs that add up to 1.
#[kernel]
fn make_terms(i: usize, term: &mut f64) {
    let fraction = (((i as u64 / 2) * 0x9e37_79b9_7f4a_7c15) >> 11) as f64 / (1_u64 << 53) as f64;
    *term = if i % 2 == 0 { fraction } else { 1.0 - fraction };
}

fn time<R: Reduction<f64, Output = f64>>(
    reducer: &mut Reducer,
    operator: R,
    terms: &NumArray<f64>,
) -> Result<(f64, Duration)> {
    let start = Instant::now();
    Ok((reducer.reduce(operator, .., terms)?.wait()?, start.elapsed()))
}

pub(super) fn measure(queue: &RunQueue) -> Result<String> {
    let room = match queue.runner().device().max_allocation_size() {
        0 => MAX_TERMS,
        bytes => MAX_TERMS.min(bytes as usize / 4 / size_of::<f64>()),
    };
    let mut reducer = Reducer::new(queue)?;
    let mut count = 1 << 12;
    loop {
        let mut terms = NumArray::<f64>::zeros(queue, count)?;
        queue.launch(0..count, make_terms(&mut terms))?;
        let (mut exact, mut plain) = (Duration::MAX, Duration::MAX);
        for _ in 0..RUNS {
            let (sum, taken) = time(&mut reducer, Sum, &terms)?;
            ensure!(sum == (count / 2) as f64, "{count} terms gave {sum:?}, not {}", count / 2);
            exact = exact.min(taken);
            plain = plain.min(time(&mut reducer, FastSum, &terms)?.1);
        }
        if exact >= LONG_ENOUGH || 8 * count > room {
            let bytes = count * size_of::<f64>();
            let [exact, plain] = [exact, plain].map(|time| bytes as f64 / time.as_secs_f64() / 1e9);
            let size = indicatif::BinaryBytes(bytes as u64);
            return Ok(format!("exact sum {exact:.2} GB/s, plain sum {plain:.2} GB/s, on {size}"));
        }
        count *= 8;
    }
}
