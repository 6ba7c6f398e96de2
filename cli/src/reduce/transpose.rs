//! Turns a box of elements from Fortran order into C order, in memory.

use super::tuning::TRANSPOSE_BLOCK;

/// Copies a box of `extents` from `source`, where its first axis is contiguous, to `target`, where
/// its last is.
///
/// Leading axes act as the rows of a matrix and the rest as its columns, so that any number of
/// axes is a transposition in blocks that stay in cache.
pub(super) fn reverse_axes<T: Copy>(source: &[T], extents: &[usize], target: &mut [T]) {
    let count = |axes: &[usize]| axes.iter().product::<usize>();
    let longer_side = |&split: &usize| count(&extents[..split]).max(count(&extents[split..]));
    let (leading, trailing) =
        extents.split_at((0..extents.len()).min_by_key(longer_side).unwrap_or(0));
    let row_starts = starts(leading.iter().rev(), count(trailing));
    let column_starts = starts(trailing.iter(), count(leading));

    for (row_block, rows) in row_starts.chunks(TRANSPOSE_BLOCK).enumerate() {
        for (column_block, columns) in column_starts.chunks(TRANSPOSE_BLOCK).enumerate() {
            for (row, row_start) in (row_block * TRANSPOSE_BLOCK..).zip(rows) {
                let targets = &mut target[row_start + column_block * TRANSPOSE_BLOCK..];
                for (target, column_start) in targets.iter_mut().zip(columns) {
                    *target = source[column_start + row];
                }
            }
        }
    }
}

/// Counts through a box with the last of `extents` fastest, and gives each element's place in a
/// layout where the first is fastest and has `stride`.
fn starts<'a>(extents: impl Iterator<Item = &'a usize>, mut stride: usize) -> Vec<usize> {
    let mut starts = vec![0];
    for &extent in extents {
        let expand = |start: usize| (0..extent).map(move |step| start + step * stride);
        starts = starts.into_iter().flat_map(expand).collect();
        stride *= extent;
    }
    starts
}
