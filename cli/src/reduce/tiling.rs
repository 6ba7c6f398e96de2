//! Cuts a field into boxes that fit a buffer and can be read in long runs.
//!
//! Axes are in the order that the first file stores them, the last being contiguous. A transposed
//! second file has the same axes in reverse, so a box must be long at both ends.

use std::ops::Range;

/// A box of elements.
#[derive(Clone, Debug)]
pub(super) struct FieldTile {
    axes: Vec<TileAxis>,
}

#[derive(Clone, Copy, Debug)]
struct TileAxis {
    /// The whole field's length along this axis.
    length: u64,
    start: u64,
    extent: usize,
}

/// Equal boxes, cut short at the far edges, that cover a field once.
pub(super) struct Tiling {
    shape: Vec<u64>,
    extents: Vec<usize>,
}

impl Tiling {
    /// Boxes of at most `capacity` elements, small enough for each of `ranks` to get a like share.
    pub(super) fn new(shape: Vec<u64>, capacity: usize, ranks: usize) -> Self {
        let share = shape.iter().product::<u64>().div_ceil(ranks as u64).max(1);
        let capacity = share.div_ceil(share.div_ceil(capacity as u64));

        let mut extents = vec![1; shape.len()];
        loop {
            // Lengthen the runs of whichever file has the shorter ones.
            let forward = first_cut(0..shape.len(), &shape, &extents);
            let backward = first_cut((0..shape.len()).rev(), &shape, &extents);
            let Some((_, axis)) = forward.min(backward) else { break };
            let other_axes = extents.iter().product::<u64>() / extents[axis];
            let longer = (2 * extents[axis]).min(shape[axis]).min(capacity / other_axes);
            if longer == extents[axis] {
                break;
            }
            extents[axis] = longer;
        }
        Self { shape, extents: extents.into_iter().map(|extent| extent as usize).collect() }
    }

    /// The number of elements in the largest tile.
    pub(super) fn capacity(&self) -> usize {
        self.extents.iter().product()
    }

    /// The indices of the tiles that `rank` reads.
    pub(super) fn share(&self, rank: usize, ranks: usize) -> Range<u64> {
        let along = |(length, &extent): (&u64, &usize)| length.div_ceil(extent as u64);
        let tiles: u64 = self.shape.iter().zip(&self.extents).map(along).product();
        share_of(tiles, rank, ranks)
    }

    pub(super) fn tile(&self, mut index: u64) -> FieldTile {
        let mut axes = Vec::with_capacity(self.shape.len());
        for (&length, &extent) in self.shape.iter().zip(&self.extents).rev() {
            let along = length.div_ceil(extent as u64);
            let start = index % along * extent as u64;
            axes.push(TileAxis {
                length,
                start,
                extent: (length - start).min(extent as u64) as usize,
            });
            index /= along;
        }
        axes.reverse();
        FieldTile { axes }
    }
}

/// One of `parts` ranges that cover `0..count`, and differ in length by one at most.
pub(super) fn share_of(count: u64, part: usize, parts: usize) -> Range<u64> {
    let bound = |part: usize| (u128::from(count) * part as u128 / parts as u128) as u64;
    bound(part)..bound(part + 1)
}

/// Going outwards along `axes`, the contiguous run of a box and the axis at which it ends.
fn first_cut(
    axes: impl Iterator<Item = usize>,
    shape: &[u64],
    extents: &[u64],
) -> Option<(u64, usize)> {
    let mut run = 1;
    for axis in axes {
        run *= extents[axis];
        if extents[axis] < shape[axis] {
            return Some((run, axis));
        }
    }
    None
}

impl FieldTile {
    /// Consecutive elements of a field of `length`.
    pub(super) fn run(length: u64, start: u64, extent: usize) -> Self {
        Self { axes: vec![TileAxis { length, start, extent }] }
    }

    pub(super) fn len(&self) -> usize {
        self.extents().product()
    }

    pub(super) fn extents(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().map(|axis| axis.extent)
    }

    /// The same box, as a file in the opposite order stores it.
    pub(super) fn transposed(&self) -> Self {
        Self { axes: self.axes.iter().rev().copied().collect() }
    }

    /// The length of the box's contiguous runs, and the element at which each starts.
    pub(super) fn runs(&self) -> (usize, Vec<u64>) {
        let cut =
            self.axes.iter().rposition(|axis| (axis.extent as u64) < axis.length).unwrap_or(0);
        let mut starts = vec![0];
        for (place, axis) in self.axes.iter().enumerate() {
            let steps = if place < cut { axis.extent as u64 } else { 1 };
            let expand =
                |outer: u64| (0..steps).map(move |step| outer * axis.length + axis.start + step);
            starts = starts.into_iter().flat_map(expand).collect();
        }
        (self.len() / starts.len(), starts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tiles(tiling: &Tiling, ranks: usize) -> impl Iterator<Item = FieldTile> {
        (0..ranks).flat_map(move |rank| tiling.share(rank, ranks)).map(|index| tiling.tile(index))
    }

    #[test]
    fn the_ranks_tiles_cover_each_element_of_both_files_once() {
        let shapes: [&[u64]; 6] = [&[0], &[1], &[1000], &[37, 41], &[2, 300, 3], &[5, 2, 3, 7, 4]];
        for (shape, capacity, ranks) in shapes.iter().flat_map(|shape| {
            [(shape, 1, 1), (shape, 7, 3), (shape, 64, 1), (shape, 100, 5), (shape, 1 << 20, 2)]
        }) {
            let tiling = Tiling::new(shape.to_vec(), capacity, ranks);
            assert!(tiling.capacity() <= capacity);
            for view in [FieldTile::clone, FieldTile::transposed] {
                let mut read = Vec::new();
                for (length, starts) in tiles(&tiling, ranks).map(|tile| view(&tile).runs()) {
                    read.extend(starts.iter().flat_map(|&start| start..start + length as u64));
                }
                read.sort_unstable();
                assert!(read.into_iter().eq(0..shape.iter().product()), "{shape:?} {capacity}");
            }
        }
    }

    #[test]
    fn both_files_are_read_in_long_runs_whatever_the_shape() {
        let shapes: [&[u64]; 6] = [
            &[4097, 4099],
            &[3, 5_000_000],
            &[5_000_000, 2],
            &[257; 3],
            &[2, 3_000_000, 3],
            &[2; 24],
        ];
        for shape in shapes {
            let tiling = Tiling::new(shape.to_vec(), 1 << 18, 1);
            for view in [FieldTile::clone, FieldTile::transposed] {
                let reads: usize = tiles(&tiling, 1).map(|tile| view(&tile).runs().1.len()).sum();
                let mean_run = shape.iter().product::<u64>() / reads as u64;
                assert!(mean_run >= 128, "{shape:?}: {mean_run}");
            }
        }
    }

    #[test]
    fn ranks_get_like_shares_of_a_flat_field() {
        let tiling = Tiling::new(vec![1000], 150, 5);
        for rank in 0..5 {
            assert_eq!(
                tiling.share(rank, 5).map(|index| tiling.tile(index).len()).sum::<usize>(),
                200
            );
        }
    }
}
