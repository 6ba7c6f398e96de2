//! The messages that carry unrounded sums from ghosts to their owners.
//!
//! The first to a neighbour holds the number of its spills, and then its cells, in whole words. The
//! spills follow in a second, and count cells from the start of the first.

use bytemuck::{cast_slice, cast_slice_mut};
use isofold_core::Result;
use isofold_core::internal::{Cell, Spill};

use super::side::Side;
use crate::collectives::{Buffers, fit, segment};
use crate::transport::{Segment, Step};

const WORD: usize = size_of::<u64>();

/// More than any memory holds, and few enough that a wrong count is refused and does not overflow.
const MAX_SPILLS: usize = 1 << 40;

#[derive(Default)]
pub(super) struct SumMessages {
    cells: Buffers<u64>,
    spills: Buffers<Spill>,
}

impl SumMessages {
    /// Makes room for the cells that the `ghosts` send and the `owned` items receive.
    pub(super) fn lay_out(&mut self, ghosts: &Side, owned: &Side, item_bytes: usize) -> Result<()> {
        let Buffers { send, receive, sends, receives, .. } = &mut self.cells;
        fit(send, lay_out_side(ghosts, item_bytes, sends))?;
        fit(receive, lay_out_side(owned, item_bytes, receives))
    }

    /// `cells` are those of the ghosts' list.
    pub(super) fn put_cells<C: Cell>(&mut self, ghosts: &Side, item_cells: usize, cells: &[C]) {
        let bytes: &mut [u8] = cast_slice_mut(&mut self.cells.send);
        for ((_, items), message) in ghosts.neighbours.iter().zip(&self.cells.sends) {
            let part: &[u8] = cast_slice(&cells[items.start * item_cells..items.end * item_cells]);
            bytes[message.offset + WORD..][..part.len()].copy_from_slice(part);
        }
    }

    /// `spills` are sorted, and count cells along the ghosts' list.
    pub(super) fn put_spills(&mut self, ghosts: &Side, item_cells: usize, spills: Vec<Spill>) {
        self.spills.send = spills;
        self.spills.sends.clear();
        let mut start = 0;
        for ((rank, items), message) in ghosts.neighbours.iter().zip(&self.cells.sends) {
            let rest = &mut self.spills.send[start..];
            let count = rest.partition_point(|spill| spill.cell() < items.end * item_cells);
            for spill in &mut rest[..count] {
                *spill = spill.moved_to(spill.cell() - items.start * item_cells);
            }
            self.cells.send[message.offset / WORD] = count as u64;
            self.spills.sends.push(segment::<Spill>(*rank, start..start + count));
            start += count;
        }
    }

    pub(super) fn bytes_to_send(&self) -> usize {
        size_of_val(&self.cells.send[..]) + size_of_val(&self.spills.send[..])
    }

    pub(super) fn exchange_cells(&mut self) -> Step<'_> {
        self.cells.exchange()
    }

    /// The second step, for the spills that the first has announced.
    pub(super) fn exchange_spills(&mut self) -> Result<Step<'_>> {
        let mut total = 0;
        self.spills.receives.clear();
        for message in &self.cells.receives {
            let count = (self.cells.receive[message.offset / WORD] as usize).min(MAX_SPILLS);
            self.spills.receives.push(segment::<Spill>(message.peer, total..total + count));
            total += count;
        }
        fit(&mut self.spills.receive, total)?;
        Ok(self.spills.exchange())
    }

    /// The `len` cells from the owned side's `neighbour`th neighbour.
    pub(super) fn cells_from<C: Cell>(&self, neighbour: usize, len: usize) -> &[C] {
        let bytes: &[u8] = cast_slice(&self.cells.receive);
        cast_slice(&bytes[self.cells.receives[neighbour].offset + WORD..][..len * size_of::<C>()])
    }

    /// That neighbour's spills, after the second step.
    pub(super) fn spills_from(&self, neighbour: usize) -> &[Spill] {
        let Segment { offset, bytes, .. } = self.spills.receives[neighbour];
        &self.spills.receive[offset / size_of::<Spill>()..][..bytes / size_of::<Spill>()]
    }

    pub(super) fn free_spills(&mut self) {
        (self.spills.send, self.spills.receive) = Default::default();
    }
}

/// Lists a message for each neighbour, and gives the words of them all.
fn lay_out_side(side: &Side, item_bytes: usize, messages: &mut Vec<Segment>) -> usize {
    let mut end = 0;
    messages.clear();
    for (rank, items) in &side.neighbours {
        let start = end;
        end += 1 + (items.len() * item_bytes).div_ceil(WORD);
        messages.push(segment::<u64>(*rank, start..end));
    }
    end
}
