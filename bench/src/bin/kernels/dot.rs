use anyhow::{Result, ensure};
use isofold::Reduction;
use isofold::prelude::*;
use isofold_bench::{Timings, time_together};
use rayon::prelude::*;

use crate::field;

#[kernel]
fn product(i: usize, a: &[f64], b: &[f64]) -> f64 {
    a[i] * b[i]
}

/// It keeps many sums, since the compiler may not vectorize one.
fn by_hand(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    const CHUNK: usize = 1 << 14;
    let chunk_sum = |(a, b): (&[f64], &[f64])| {
        let mut sums = [0.0; LANES];
        for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
            (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
        }
        sums.iter().sum::<f64>()
    };
    a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).map(chunk_sum).sum()
}

fn time(sum: impl Reduction<f64, Output = f64>, queue: &RunQueue, side: usize) -> Result<Timings> {
    let (a, b, mut reducer) =
        (field(queue, side, 1)?, field(queue, side, 2)?, Reducer::new(queue)?);
    // Both sides read the same memory, and so the same kind of pages.
    let (plain_a, plain_b) = (a.0.read()?, b.0.read()?);
    let (mut ours, mut theirs) = (0.0, 0.0);
    let mut fused = || reducer.reduce(sum, 0..side * side, product(&a.0, &b.0))?.wait();
    let timings = time_together(&mut [&mut || ours = fused().unwrap(), &mut || {
        theirs = by_hand(&plain_a, &plain_b)
    }]);
    ensure!((ours / theirs - 1.0).abs() < 1e-9, "the dot products differ: {ours} and {theirs}");
    Ok(timings)
}

pub(crate) fn time_plain(queue: &RunQueue, side: usize) -> Result<Timings> {
    time(FastSum, queue, side)
}

pub(crate) fn time_exact(queue: &RunQueue, side: usize) -> Result<Timings> {
    time(Sum, queue, side)
}
