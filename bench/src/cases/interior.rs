//! The kernels on the interior of a box.

use anyhow::Result;
use isofold::RawArgument;
use isofold::prelude::*;
use isofold_bench::kernels::{element, interior, stencil};

use super::values::{PLAIN_SUM_ERROR, difference, draw};
use super::{Arrays, Case, Peer, Shape, Sink};

const SOURCE: &str =
    concat!(include_str!("../../gpu/fold.h"), include_str!("../../gpu/interior.cu"));

/// The stencil's blocks, with x first.
const TILES: [[usize; 3]; 8] = [
    [256, 1, 1],
    [128, 1, 1],
    [128, 2, 1],
    [128, 2, 2],
    [64, 4, 1],
    [64, 2, 2],
    [32, 8, 1],
    [32, 4, 4],
];

pub(crate) struct Interior {
    out: NumArray<f64>,
    u: NumArray<f64>,
    extents: [i32; 3],
}

impl Interior {
    pub(crate) fn new(queue: &RunQueue, extents: [usize; 3]) -> Result<Self> {
        let array = || NumArray::zeros(queue, extents);
        Ok(Self { out: array()?, u: array()?, extents: extents.map(|extent| extent as i32) })
    }

    fn domain(&self) -> [std::ops::Range<usize>; 3] {
        interior(self.extents.map(|extent| extent as usize))
    }

    fn stencil<S: Sink>(&self) -> Case<Self, S> {
        let [nz, ny, nx] = self.domain().map(|range| range.len());
        Case {
            name: "7-point stencil",
            bytes: Some(16 * nz * ny * nx),
            index_bytes: Some(8),
            call: |own, sink| sink.launch(own.domain(), stencil(&mut own.out, &own.u)),
            peer: Peer {
                source: SOURCE,
                entry: "stencil",
                arguments: |own| {
                    let arrays = [RawArgument::output(&mut own.out), RawArgument::input(&own.u)];
                    arrays.into_iter().chain(own.extents.iter().map(RawArgument::value)).collect()
                },
                shapes: TILES.map(|tile| Shape::tiled([nx, ny, nz], tile)).into(),
                results: 0,
                tolerance: 0.0,
            },
        }
    }

    fn sum<S: Sink>(&self) -> Case<Self, S> {
        let [nz, ny, nx] = self.domain().map(|range| range.len());
        let choices = [4, 6, 8, 24].map(|per_unit| (256, per_unit));
        Case {
            name: "exact sum over a box",
            bytes: Some(8 * nz * ny * nx),
            index_bytes: Some(8),
            call: |own, sink| sink.reduce(Sum, own.domain(), element(&own.u)),
            peer: Peer {
                source: SOURCE,
                entry: "sum_of_interior",
                arguments: |own| {
                    let extents = own.extents.iter().map(RawArgument::value);
                    [RawArgument::input(&own.u)].into_iter().chain(extents).collect()
                },
                shapes: Shape::striding(self.u.queue(), 32 * nz * ny, &choices),
                results: 1,
                tolerance: PLAIN_SUM_ERROR,
            },
        }
    }
}

impl Arrays for Interior {
    fn size(&self) -> String {
        self.extents.map(|extent| extent.to_string()).join(" × ")
    }

    fn randomize(&mut self) -> Result<()> {
        draw(&mut self.out, 0, 0.0)?;
        draw(&mut self.u, 1, 0.0)
    }

    fn differences(&self, other: &Self) -> Result<Vec<f64>> {
        Ok(vec![difference(&self.out, &other.out)?])
    }

    fn cases<S: Sink>(&self) -> Vec<Case<Self, S>> {
        vec![self.stencil(), self.sum()]
    }
}
