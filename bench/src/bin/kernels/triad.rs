use anyhow::{Result, ensure};
use isofold::prelude::*;
use isofold_bench::{Timings, time_together};
use rayon::prelude::*;

use crate::field;

#[kernel]
fn triad(i: usize, out: &mut f64, a: &[f64], b: &[f64], scale: f64) {
    *out = a[i] + scale * b[i];
}

fn by_hand(out: &mut [f64], a: &[f64], b: &[f64], scale: f64) {
    out.par_iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = a + scale * b);
}

pub(crate) fn time(queue: &RunQueue, side: usize) -> Result<Timings> {
    let (mut out, a, b) = (field(queue, side, 0)?, field(queue, side, 1)?, field(queue, side, 2)?);
    let timings = time_together(&mut [
        &mut || queue.launch(0..side * side, triad(&mut out.0, &a.0, &b.0, 3.0)).unwrap(),
        &mut || by_hand(&mut out.1, &a.1, &b.1, 3.0),
    ]);
    ensure!(*out.0.read()? == *out.1, "the triads differ");
    Ok(timings)
}
