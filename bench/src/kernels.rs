//! The small kernels that the CUDA topics share.

use std::ops::Range;

use isofold::prelude::*;

/// STREAM's triad.
#[kernel]
pub fn triad(i: usize, out: &mut f64, a: &[f64], b: &[f64], scale: f64) {
    *out = a[i] + scale * b[i];
}

/// An element's square, as a term.
#[kernel]
pub fn square(i: usize, x: &[f64]) -> f64 {
    x[i] * x[i]
}

/// The 7-point Laplacian.
#[kernel]
pub fn stencil([k, j, i]: [usize; 3], out: &mut f64, u: Grid<f64, 3>) {
    *out = u[[k - 1, j, i]]
        + u[[k, j - 1, i]]
        + u[[k, j, i - 1]]
        + u[[k, j, i + 1]]
        + u[[k, j + 1, i]]
        + u[[k + 1, j, i]]
        - 6.0 * u[[k, j, i]];
}

/// An element of a box, as a term.
#[kernel]
pub fn element([k, j, i]: [usize; 3], u: Grid<f64, 3>) -> f64 {
    u[[k, j, i]]
}

/// A box less its faces.
pub fn interior(extents: [usize; 3]) -> [Range<usize>; 3] {
    extents.map(|extent| 1..extent - 1)
}
