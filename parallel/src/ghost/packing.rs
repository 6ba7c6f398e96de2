//! Moves the items of several fields into and out of a side's messages.

use std::ops::Range;

use isofold_core::Result;

use super::side::Side;
use super::{GhostFields, GhostFieldsMut};
use crate::collectives::at_least;

#[derive(Default)]
pub(super) struct Packer {
    /// The size of an item in each field of the latest exchange.
    pub(super) item_bytes: Vec<usize>,
    /// One field, in the order of the side's list.
    scratch: Vec<u8>,
}

impl Packer {
    pub(super) fn pack(
        &mut self,
        side: &Side,
        fields: &impl GhostFields,
        buffer: &mut [u8],
    ) -> Result<()> {
        let mut spans = spans(&self.item_bytes);
        fields.each(&mut |field| {
            let Some(span) = spans.next().filter(|span| span.bytes * side.len > 0) else {
                return Ok(());
            };
            if let Some(bytes) = span.contiguous(side) {
                return (field.pack)(&side.list, &mut buffer[bytes]);
            }
            let packed = at_least(&mut self.scratch, side.len * span.bytes)?;
            (field.pack)(&side.list, packed)?;
            span.pieces(side)
                .for_each(|(listed, sent)| buffer[sent].copy_from_slice(&packed[listed]));
            Ok(())
        })
    }

    pub(super) fn unpack(
        &mut self,
        side: &Side,
        fields: &mut impl GhostFieldsMut,
        buffer: &[u8],
    ) -> Result<()> {
        let mut spans = spans(&self.item_bytes);
        fields.each_mut(&mut |unpack| {
            let Some(span) = spans.next().filter(|span| span.bytes * side.len > 0) else {
                return Ok(());
            };
            if let Some(bytes) = span.contiguous(side) {
                return unpack(&side.list, &buffer[bytes]);
            }
            let packed = at_least(&mut self.scratch, side.len * span.bytes)?;
            span.pieces(side)
                .for_each(|(listed, sent)| packed[listed].copy_from_slice(&buffer[sent]));
            unpack(&side.list, packed)
        })
    }
}

/// A field's place among the `total` bytes that an item has over all the fields.
#[derive(Clone, Copy)]
struct FieldSpan {
    offset: usize,
    bytes: usize,
    total: usize,
}

fn spans(item_bytes: &[usize]) -> impl Iterator<Item = FieldSpan> {
    let total = item_bytes.iter().sum();
    item_bytes.iter().scan(0, move |end, &bytes| {
        Some(FieldSpan { offset: std::mem::replace(end, *end + bytes), bytes, total })
    })
}

impl FieldSpan {
    /// The field's bytes in the buffer, if they lie together just as the list packs them.
    fn contiguous(self, side: &Side) -> Option<Range<usize>> {
        let start = side.len * self.offset;
        (self.bytes == self.total || side.neighbours.len() == 1)
            .then(|| start..start + side.len * self.bytes)
    }

    /// For each neighbour, the field's bytes as the list packs them, and in the buffer.
    fn pieces(self, side: &Side) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        side.neighbours.iter().map(move |(_, items)| {
            let listed = items.start * self.bytes..items.end * self.bytes;
            let start = items.start * self.total + items.len() * self.offset;
            (listed, start..start + items.len() * self.bytes)
        })
    }
}
