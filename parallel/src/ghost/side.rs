//! The items that a rank sends or receives, and where they lie in its messages.

use std::ops::Range;

use isofold_core::internal::ItemList;

use crate::collectives::segment;
use crate::transport::Segment;

/// A buffer holds a message for each neighbour, and a message holds one field after another.
pub(super) struct Side {
    /// The local positions, neighbour after neighbour, so that a device packs a field at once.
    pub(super) list: ItemList,
    pub(super) len: usize,
    /// The items that a field needs in order to have every position.
    pub(super) extent: usize,
    /// Each neighbour, with its part of the list.
    pub(super) neighbours: Vec<(usize, Range<usize>)>,
}

impl Side {
    /// `counts` tells how many of `positions` each rank has.
    pub(super) fn new(positions: Vec<usize>, counts: impl IntoIterator<Item = usize>) -> Self {
        let mut len = 0;
        let parts =
            counts.into_iter().enumerate().filter(|&(_, count)| count > 0).map(|(rank, count)| {
                len += count;
                (rank, len - count..len)
            });
        let neighbours = parts.collect();
        let extent = positions.iter().max().map_or(0, |last| last.saturating_add(1));
        Self { list: ItemList::new(positions), len, extent, neighbours }
    }

    /// Its positions are those of a grid with these extents.
    pub(super) fn on_grid(self, grid: &[usize]) -> Self {
        Self { list: self.list.on_grid(grid), ..self }
    }

    pub(super) fn messages(&self, item_bytes: usize, segments: &mut Vec<Segment>) {
        segments.clear();
        let bytes = |(rank, items): &(usize, Range<usize>)| {
            segment::<u8>(*rank, items.start * item_bytes..items.end * item_bytes)
        };
        segments.extend(self.neighbours.iter().map(bytes));
    }
}

/// A counting sort. Also gives the number of items for each rank.
pub(super) fn group_by_rank<T: Copy + Default>(
    items: Vec<T>,
    size: usize,
    rank_of: impl Fn(T) -> usize,
) -> (Vec<T>, Vec<usize>) {
    let mut counts = vec![0; size];
    items.iter().for_each(|&item| counts[rank_of(item)] += 1);
    let starts = counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count)));
    let mut next: Vec<usize> = starts.collect();
    let mut grouped = vec![T::default(); items.len()];
    for item in items {
        let place = &mut next[rank_of(item)];
        grouped[*place] = item;
        *place += 1;
    }
    (grouped, counts)
}
