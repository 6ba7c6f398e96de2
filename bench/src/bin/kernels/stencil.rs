use anyhow::{Result, ensure};
use isofold::prelude::*;
use isofold_bench::{Timings, time_together};
use rayon::prelude::*;

use crate::field;

#[kernel]
fn laplacian([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) {
    *out = u[[j - 1, i]] + u[[j, i - 1]] + u[[j, i + 1]] + u[[j + 1, i]] - 4.0 * u[[j, i]];
}

fn by_hand(out: &mut [f64], u: &[f64], n: usize) {
    out.par_chunks_mut(n).enumerate().skip(1).take(n - 2).for_each(|(j, out)| {
        let around = |row: usize, first: usize| &u[row * n + first..][..n - 2];
        let (south, north) = (around(j - 1, 1), around(j + 1, 1));
        let (west, middle, east) = (around(j, 0), around(j, 1), around(j, 2));
        let out = &mut out[1..][..n - 2];
        for i in 0..n - 2 {
            out[i] = south[i] + west[i] + east[i] + north[i] - 4.0 * middle[i];
        }
    });
}

pub(crate) fn time(queue: &RunQueue, side: usize) -> Result<Timings> {
    let (mut out, u) = (field(queue, side, 0)?, field(queue, side, 1)?);
    let timings = time_together(&mut [
        &mut || queue.launch([1..side - 1, 1..side - 1], laplacian(&mut out.0, &u.0)).unwrap(),
        &mut || by_hand(&mut out.1, &u.1, side),
    ]);
    ensure!(*out.0.read()? == *out.1, "the stencils differ");
    Ok(timings)
}
