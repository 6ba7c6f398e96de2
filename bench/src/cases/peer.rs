//! A hand-written CUDA kernel, and how to launch it.

use isofold::{RawArgument, RunQueue};

pub(crate) struct Peer<A> {
    pub(crate) source: &'static str,
    pub(crate) entry: &'static str,
    /// They match the entry's parameters, less the three that `fold_grid` takes in a reduction.
    pub(crate) arguments: fn(&mut A) -> Vec<RawArgument<'_>>,
    /// Each covers the domain. The fastest counts.
    pub(crate) shapes: Vec<Shape>,
    /// How many numbers it reduces to.
    pub(crate) results: usize,
    /// The relative difference from isofold that other arithmetic explains, or zero.
    pub(crate) tolerance: f64,
}

/// The geometry of a launch, with x first.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) blocks: [usize; 3],
    pub(crate) threads: [usize; 3],
}

impl Shape {
    /// One thread for each position of a box.
    pub(crate) fn tiled(extents: [usize; 3], threads: [usize; 3]) -> Self {
        Self { blocks: [0, 1, 2].map(|axis| extents[axis].div_ceil(threads[axis])), threads }
    }

    /// One thread for each of `count` positions, in blocks of each size.
    pub(crate) fn flat(count: usize, sizes: &[usize]) -> Vec<Self> {
        sizes.iter().map(|&size| Self::tiled([count, 1, 1], [size, 1, 1])).collect()
    }

    /// Blocks that stride over `count` positions. Each choice is a block's threads, and the blocks
    /// for each multiprocessor.
    pub(crate) fn striding(
        queue: &RunQueue,
        count: usize,
        choices: &[(usize, usize)],
    ) -> Vec<Self> {
        let units = queue.runner().device().compute_units();
        let shape = |&(size, per_unit): &(usize, usize)| {
            Self::tiled([count.min(size * per_unit * units), 1, 1], [size, 1, 1])
        };
        choices.iter().map(shape).collect()
    }
}
