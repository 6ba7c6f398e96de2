//! Works out a Cartesian grid's messages, one axis at a time.

use std::array::from_fn;
use std::ops::Range;

use isofold_core::Result;

use super::Cartesian;
use super::side::Side;
use crate::collectives::fit;

/// Along one axis, the cells that a block's fields have from one block, which may be itself.
#[derive(Clone)]
struct Strip {
    /// The block at the other end of the message.
    peer: usize,
    /// In this rank's fields.
    cells: Range<usize>,
    /// Whether the receiver has them as its own, and not in its halo.
    is_interior: bool,
}

/// Gives the side that sends and the side that receives.
pub(super) fn connect<const N: usize>(grid: &Cartesian<N>) -> Result<(Side, Side)> {
    let receives =
        from_fn(|axis| strips(grid, axis, grid.place[axis]).map(|(strip, _)| strip).collect());
    let sends = from_fn(|axis| {
        let wanted_by = |peer| {
            let own =
                strips(grid, axis, peer).filter(move |(strip, _)| strip.peer == grid.place[axis]);
            own.map(move |(strip, first)| Strip {
                peer,
                cells: first..first + strip.cells.len(),
                ..strip
            })
        };
        (0..grid.ranks()[axis]).flat_map(wanted_by).collect()
    });
    Ok((side(grid, &sends)?, side(grid, &receives)?))
}

/// The strips of a block's fields, in order, each with its first cell in its owner's fields.
fn strips<const N: usize>(
    grid: &Cartesian<N>,
    axis: usize,
    block: usize,
) -> impl Iterator<Item = (Strip, usize)> {
    let (owned, extent, halo) = (grid.block(axis, block), grid.extents()[axis], grid.halo);
    let (mut next, mut end) = (0, owned.len() + 2 * halo);
    if !grid.periodic[axis] {
        (next, end) = (halo.saturating_sub(owned.start), end.min(extent + halo - owned.start));
    }
    std::iter::from_fn(move || {
        let (first, cell) = (next, (owned.start + next + (extent - halo % extent)) % extent);
        let peer = (first < end).then(|| grid.block_of(axis, cell))?;
        let theirs = grid.block(axis, peer);
        next = end.min(first + theirs.end - cell);
        let is_interior = (halo..halo + owned.len()).contains(&first);
        Some((Strip { peer, cells: first..next, is_interior }, cell - theirs.start + halo))
    })
}

/// Lists the boxes that take a strip from each axis. Both ends of a message find them in the same
/// order.
fn side<const N: usize>(grid: &Cartesian<N>, strips: &[Vec<Strip>; N]) -> Result<Side> {
    let choices = indices(from_fn(|axis| 0..strips[axis].len()));
    let mut boxes: Vec<_> = choices
        .map(|choice: [usize; N]| from_fn::<_, N, _>(|axis| &strips[axis][choice[axis]]))
        .filter(|strips| !strips.iter().all(|strip| strip.is_interior))
        .map(|strips| {
            (grid.rank_at(strips.map(|strip| strip.peer)), strips.map(|strip| strip.cells.clone()))
        })
        .collect();
    boxes.sort_by_key(|&(rank, _)| rank);

    let mut counts = vec![0_usize; grid.ranks().iter().product()];
    for (rank, cells) in &boxes {
        counts[*rank] += cells.iter().map(Range::len).product::<usize>();
    }
    let mut positions = Vec::new();
    fit(&mut positions, counts.iter().fold(0, |total, count| count.saturating_add(total)))?;
    let shape = grid.shape();
    for (position, cell) in
        positions.iter_mut().zip(boxes.into_iter().flat_map(|(_, cells)| indices(cells)))
    {
        *position = (0..N).fold(0, |row, axis| row * shape[axis] + cell[axis]);
    }
    Ok(Side::new(positions, counts).on_grid(&shape))
}

/// The indices of a box, in row-major order.
fn indices<const N: usize>(ranges: [Range<usize>; N]) -> impl Iterator<Item = [usize; N]> {
    let first = (!ranges.iter().any(Range::is_empty)).then(|| from_fn(|axis| ranges[axis].start));
    std::iter::successors(first, move |index: &[usize; N]| {
        let axis = (0..N).rfind(|&axis| index[axis] + 1 < ranges[axis].end)?;
        Some(from_fn(
            |n| if n > axis { ranges[n].start } else { index[n] + usize::from(n == axis) },
        ))
    })
}
