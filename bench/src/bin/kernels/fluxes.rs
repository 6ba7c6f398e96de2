//! A kernel with as many arrays, and as much arithmetic, as one of a hydro code.

use anyhow::{Result, ensure};
use isofold::prelude::*;
use isofold_bench::{Timings, time_together};
use rayon::prelude::*;

use crate::field;

/// The Rusanov flux of a gas between two cells, each with its density, momenta and pressure.
#[kernel]
fn rusanov(left: [f64; 4], right: [f64; 4]) -> [f64; 4] {
    let (u, v) = (left[1] / left[0], right[1] / right[0]);
    let (slow, fast) =
        (u.abs() + (left[3] / left[0]).sqrt(), v.abs() + (right[3] / right[0]).sqrt());
    let speed = if slow > fast { slow } else { fast };
    let mut flux = [0.0; 4];
    for k in 0..4 {
        flux[k] = 0.5 * (u * left[k] + v * right[k] - speed * (right[k] - left[k]));
    }
    flux
}

#[derive(KernelStruct)]
struct Fluxes<'a> {
    mass: &'a mut f64,
    along: &'a mut f64,
    across: &'a mut f64,
    energy: &'a mut f64,
}

#[kernel]
fn fluxes(
    [j, i]: [usize; 2],
    out: Fluxes<'_>,
    a: Grid<f64, 2>,
    b: Grid<f64, 2>,
    c: Grid<f64, 2>,
    d: Grid<f64, 2>,
) {
    let left = [a[[j, i - 1]], b[[j, i - 1]], c[[j, i - 1]], d[[j, i - 1]]];
    let right = [a[[j, i]], b[[j, i]], c[[j, i]], d[[j, i]]];
    [*out.mass, *out.along, *out.across, *out.energy] = rusanov(left, right);
}

fn by_hand(out: [&mut Vec<f64>; 4], fields: [&Vec<f64>; 4], n: usize) {
    let [mass, along, across, energy] = out.map(|out| out.par_chunks_mut(n));
    (mass, along, across, energy).into_par_iter().enumerate().for_each(|(j, rows)| {
        let [a, b, c, d] = fields.map(|field| &field[j * n..][..n]);
        row_by_hand(rows.0, rows.1, rows.2, rows.3, [a, b, c, d]);
    });
}

/// Outputs that are parameters are known not to overlap, so the loop is vectorized.
#[inline(never)]
fn row_by_hand(
    mass: &mut [f64],
    along: &mut [f64],
    across: &mut [f64],
    energy: &mut [f64],
    fields: [&[f64]; 4],
) {
    let n = mass.len() - 1;
    let (mass, along) = (&mut mass[1..][..n], &mut along[1..][..n]);
    let (across, energy) = (&mut across[1..][..n], &mut energy[1..][..n]);
    let [a, b, c, d] = fields;
    let (left, right) = (
        [&a[..n], &b[..n], &c[..n], &d[..n]],
        [&a[1..][..n], &b[1..][..n], &c[1..][..n], &d[1..][..n]],
    );
    for i in 0..n {
        let cell = |side: [&[f64]; 4]| [side[0][i], side[1][i], side[2][i], side[3][i]];
        [mass[i], along[i], across[i], energy[i]] = rusanov(cell(left), cell(right));
    }
}

pub(crate) fn time(queue: &RunQueue, side: usize) -> Result<Timings> {
    let four = |seed: u64| (0..4).map(|n| field(queue, side, seed + n)).collect::<Result<Vec<_>>>();
    let (mut ours, mut theirs): (Vec<_>, Vec<_>) = four(0)?.into_iter().unzip();
    let inputs = four(4)?;
    let [a, b, c, d] = [0, 1, 2, 3].map(|n| &inputs[n]);
    let timings = time_together(&mut [
        &mut || {
            let [mass, along, across, energy] = ours.get_disjoint_mut([0, 1, 2, 3]).unwrap();
            let out = FluxesArgs { mass, along, across, energy };
            queue.launch([0..side, 1..side], fluxes(out, &a.0, &b.0, &c.0, &d.0)).unwrap();
        },
        &mut || {
            by_hand(theirs.get_disjoint_mut([0, 1, 2, 3]).unwrap(), [&a.1, &b.1, &c.1, &d.1], side)
        },
    ]);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        ensure!(*ours.read()? == **theirs, "the fluxes differ");
    }
    Ok(timings)
}
