//! The kernels: first-order finite volumes with HLL fluxes.
//!
//! Cell `[j, i]` is in row `j` along y and column `i` along x. A flux is a `Real3` of the depth's
//! flux and the momentum's two, and belongs to the cell on the face's higher side.

use isofold::prelude::*;

const GRAVITY: f64 = 9.81;

#[derive(KernelStruct)]
pub(crate) struct Water<'a> {
    pub(crate) depth: Grid<'a, f64, 2>,
    pub(crate) momentum: Grid<'a, Real2, 2>,
}

/// Fills a cell behind a wall with the mirror image of the one in front, at `[j + dj, i + di]`.
#[kernel]
pub(crate) fn reflect(
    [j, i]: [usize; 2],
    mut depth: InPlace<f64, 2>,
    mut momentum: InPlace<Real2, 2>,
    inward: [isize; 2],
) {
    let [dj, di] = inward;
    let inside = [(j as isize + dj) as usize, (i as isize + di) as usize];
    *depth = depth[inside];
    *momentum =
        momentum[inside] * if di == 0 { Real2::new(1.0, -1.0) } else { Real2::new(-1.0, 1.0) };
}

/// The flux through a cell's face towards lower x.
#[kernel]
pub(crate) fn flux_along_x([j, i]: [usize; 2], flux: &mut Real3, water: Water<'_>) {
    *flux = hll(&water, [j, i - 1], [j, i], Real2::new(1.0, 0.0));
}

/// The flux through a cell's face towards lower y.
#[kernel]
pub(crate) fn flux_along_y([j, i]: [usize; 2], flux: &mut Real3, water: Water<'_>) {
    *flux = hll(&water, [j - 1, i], [j, i], Real2::new(0.0, 1.0));
}

/// Applies the fluxes for a step of `ratio` times a cell's width. Gives the fastest wave's speed.
#[kernel]
pub(crate) fn advance(
    [j, i]: [usize; 2],
    depth: &mut f64,
    momentum: &mut Real2,
    along_x: Grid<Real3, 2>,
    along_y: Grid<Real3, 2>,
    ratio: f64,
) -> f64 {
    let outflow = (along_x[[j, i + 1]] - along_x[[j, i]]) + (along_y[[j + 1, i]] - along_y[[j, i]]);
    *depth -= ratio * outflow.x;
    *momentum -= ratio * Real2::new(outflow.y, outflow.z);
    momentum.x.abs().max(momentum.y.abs()) / *depth + (GRAVITY * *depth).sqrt()
}

/// A cell's mass and energy, for water of density 1.
#[kernel]
pub(crate) fn contents([j, i]: [usize; 2], water: Water<'_>, area: f64) -> (f64, f64) {
    let (depth, momentum) = (water.depth[[j, i]], water.momentum[[j, i]]);
    let energy = 0.5 * (momentum.dot(momentum) / depth + GRAVITY * depth * depth);
    (area * depth, area * energy)
}

/// The flux of Harten, Lax and van Leer, from the `low` cell to the `high` one.
#[kernel]
fn hll(water: &Water<'_>, low: [usize; 2], high: [usize; 2], normal: Real2) -> Real3 {
    let (low, high) = (side(water, low, normal), side(water, high, normal));
    let back = (low.speed - low.wave).min(high.speed - high.wave).min(0.0);
    let ahead = (low.speed + low.wave).max(high.speed + high.wave).max(0.0);
    let flux = ahead * low.flux - back * high.flux + ahead * back * (high.state - low.state);
    flux * (ahead - back).recip()
}

/// A cell as one of its faces sees it.
#[derive(Clone, Copy, KernelStruct)]
struct Side {
    state: Real3,
    flux: Real3,
    speed: f64,
    wave: f64,
}

#[kernel]
fn side(water: &Water<'_>, cell: [usize; 2], normal: Real2) -> Side {
    let (depth, momentum) = (water.depth[cell], water.momentum[cell]);
    let discharge = momentum.dot(normal);
    let speed = discharge / depth;
    let thrust = speed * momentum + 0.5 * GRAVITY * depth * depth * normal;
    Side {
        state: Real3::new(depth, momentum.x, momentum.y),
        flux: Real3::new(discharge, thrust.x, thrust.y),
        speed,
        wave: (GRAVITY * depth).sqrt(),
    }
}
