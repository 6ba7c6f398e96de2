//! Cuts sums along axes into blocks of consecutive results, whose terms are runs of the file.
//!
//! One axis is cut in steps. A tile is a step of it, with all of the faster axes. The tiles of a
//! block differ only along summed axes.

/// An axis of the field.
#[derive(Clone, Copy)]
pub(super) struct MarkedAxis {
    pub(super) extent: u64,
    pub(super) is_summed: bool,
}

/// Neighbouring axes of one kind, as the file stores them.
#[derive(Clone, Copy)]
struct JoinedAxis {
    extent: u64,
    /// In the file.
    stride: u64,
    is_summed: bool,
}

pub(super) struct Blocks {
    /// The axes that a tile does not hold whole, the fastest first. That one counts steps.
    outer: Vec<JoinedAxis>,
    /// The extent of the axis that is cut.
    length: u64,
    /// The largest tile, of which the first axis is the one that is cut.
    pub(super) shape: [usize; 3],
    /// The summed ones among those three.
    pub(super) summed: Vec<usize>,
    /// More than two faster axes do not fit in `shape`. This then lists their elements, sorted by
    /// the result that they go to.
    pub(super) order: Option<Vec<usize>>,
}

impl Blocks {
    /// `axes` come slowest first, and no extent is zero. A tile has at most `capacity` elements.
    pub(super) fn new(axes: &[MarkedAxis], capacity: usize) -> Self {
        let mut inner = join(axes);
        let slowest_that_fits = inner.iter().rposition(|axis| axis.stride <= capacity as u64);
        let mut outer = inner.split_off(slowest_that_fits.unwrap_or(0));
        let cut = outer[0];
        let step = cut.extent.min(capacity as u64 / cut.stride);
        outer[0] =
            JoinedAxis { extent: cut.extent.div_ceil(step), stride: step * cut.stride, ..cut };

        let [second, third] = match inner[..] {
            [fastest, next] => [next, fastest]
                .map(|axis| MarkedAxis { extent: axis.extent, is_summed: axis.is_summed }),
            _ => [false, true]
                .map(|is_summed| MarkedAxis { extent: count(&inner, is_summed), is_summed }),
        };
        let tile = [MarkedAxis { extent: step, is_summed: cut.is_summed }, second, third];
        Self {
            outer,
            length: cut.extent,
            shape: tile.map(|axis| axis.extent as usize),
            summed: (0..3).filter(|&axis| tile[axis].is_summed).collect(),
            order: (inner.len() > 2).then(|| by_result(&inner)),
        }
    }

    pub(super) fn len(&self) -> u64 {
        count(&self.outer, false)
    }

    pub(super) fn tiles_per_block(&self) -> u64 {
        count(&self.outer, true)
    }

    /// Where a tile starts in the file, and its extent along the axis that is cut.
    pub(super) fn tile(&self, block: u64, tile: u64) -> (u64, usize) {
        let (cut, step) = (self.outer[0], self.shape[0] as u64);
        let before = if cut.is_summed { tile } else { block } % cut.extent * step;
        (
            offset(&self.outer, false, block) + offset(&self.outer, true, tile),
            step.min(self.length - before) as usize,
        )
    }

    /// The number of a block's results.
    pub(super) fn results(&self, block: u64) -> usize {
        let shape = [self.tile(block, 0).1, self.shape[1], self.shape[2]];
        (0..3).filter(|axis| !self.summed.contains(axis)).map(|axis| shape[axis]).product()
    }
}

/// Joins neighbours of one kind, and drops axes of one element. Gives at least one, fastest first.
fn join(axes: &[MarkedAxis]) -> Vec<JoinedAxis> {
    let mut joined = Vec::<JoinedAxis>::new();
    let mut stride = 1;
    for &MarkedAxis { extent, is_summed } in axes.iter().rev().filter(|axis| axis.extent > 1) {
        match joined.last_mut() {
            Some(last) if last.is_summed == is_summed => last.extent *= extent,
            _ => joined.push(JoinedAxis { extent, stride, is_summed }),
        }
        stride *= extent;
    }
    if joined.is_empty() {
        joined.push(JoinedAxis { extent: 1, stride, is_summed: true });
    }
    joined
}

/// The places of all the terms of the first result, then those of the second, and so on.
fn by_result(axes: &[JoinedAxis]) -> Vec<usize> {
    let terms_of = |result| {
        let first = offset(axes, false, result);
        (0..count(axes, true)).map(move |term| (first + offset(axes, true, term)) as usize)
    };
    (0..count(axes, false)).flat_map(terms_of).collect()
}

fn count(axes: &[JoinedAxis], is_summed: bool) -> u64 {
    axes.iter().filter(|axis| axis.is_summed == is_summed).map(|axis| axis.extent).product()
}

/// What an index, counted through the axes of one kind, adds to a place in the file.
fn offset(axes: &[JoinedAxis], is_summed: bool, index: u64) -> u64 {
    let split = |(offset, rest), axis: &JoinedAxis| {
        (offset + rest % axis.extent * axis.stride, rest / axis.extent)
    };
    axes.iter().filter(|axis| axis.is_summed == is_summed).fold((0, index), split).0
}
