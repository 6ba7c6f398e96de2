//! The kernels on flat arrays.

use anyhow::Result;
use isofold::RawArgument;
use isofold::prelude::*;
use isofold_bench::kernels::{square, triad};

use super::values::{PLAIN_SUM_ERROR, difference, draw};
use super::{Arrays, Case, Peer, Shape, Sink};

const SOURCE: &str = concat!(include_str!("../../gpu/fold.h"), include_str!("../../gpu/line.cu"));
const SCALE: f64 = 0.3;

pub(crate) struct Line {
    out: NumArray<f64>,
    a: NumArray<f64>,
    b: NumArray<f64>,
    count: u32,
}

impl Line {
    pub(crate) fn new(queue: &RunQueue, len: usize) -> Result<Self> {
        let array = || NumArray::zeros(queue, len);
        Ok(Self { out: array()?, a: array()?, b: array()?, count: len.try_into()? })
    }

    fn triad<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "triad",
            bytes: Some(24 * self.a.len()),
            index_bytes: Some(8),
            call: |Self { out, a, b, .. }, sink| {
                sink.launch(0..a.len(), triad(out, &*a, &*b, SCALE))
            },
            peer: Peer {
                source: SOURCE,
                entry: "triad",
                arguments: |line| {
                    vec![
                        RawArgument::output(&mut line.out),
                        RawArgument::input(&line.a),
                        RawArgument::input(&line.b),
                        RawArgument::value(&SCALE),
                        RawArgument::value(&line.count),
                    ]
                },
                shapes: Shape::flat(self.a.len(), &[128, 256, 512, 1024]),
                results: 0,
                tolerance: 0.0,
            },
        }
    }

    fn sum<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "exact sum of an array",
            bytes: Some(8 * self.a.len()),
            index_bytes: Some(8),
            call: |line, sink| sink.reduce(Sum, .., &line.a),
            peer: self.plain_sum("sum"),
        }
    }

    fn sum_of_squares<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "exact sum of squares",
            bytes: Some(8 * self.a.len()),
            index_bytes: Some(8),
            call: |line, sink| sink.reduce(Sum, 0..line.a.len(), square(&line.a)),
            peer: self.plain_sum("sum_of_squares"),
        }
    }

    fn plain_sum(&self, entry: &'static str) -> Peer<Self> {
        let choices = [2, 4, 8, 32].map(|per_unit| (256, per_unit));
        Peer {
            source: SOURCE,
            entry,
            arguments: |line| vec![RawArgument::input(&line.a), RawArgument::value(&line.count)],
            shapes: Shape::striding(self.a.queue(), self.a.len() / 8, &choices),
            results: 1,
            tolerance: PLAIN_SUM_ERROR,
        }
    }
}

impl Arrays for Line {
    fn size(&self) -> String {
        format!("2^{}", self.count.ilog2())
    }

    fn randomize(&mut self) -> Result<()> {
        draw(&mut self.out, 0, 0.0)?;
        draw(&mut self.a, 1, 0.0)?;
        draw(&mut self.b, 2, 0.0)
    }

    fn differences(&self, other: &Self) -> Result<Vec<f64>> {
        Ok(vec![difference(&self.out, &other.out)?])
    }

    fn cases<S: Sink>(&self) -> Vec<Case<Self, S>> {
        vec![self.triad(), self.sum(), self.sum_of_squares()]
    }
}
