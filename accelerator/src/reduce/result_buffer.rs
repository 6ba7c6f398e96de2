//! Where a device's results reach the host. Each result in flight has a buffer of its own.

use std::sync::{Arc, Mutex};

use isofold_core::Result;
use isofold_core::internal::Words;

use super::layout::{ResultSize, SUM_WORDS};
use crate::memory::{Access, Buffer, Span};
use crate::{MemoryKind, RunQueue, lock};

/// A reducer's buffers that no result is using.
#[derive(Clone, Default)]
pub(super) struct SpareBuffers(Arc<Mutex<Vec<Buffer>>>);

/// Room for one result, which goes back to the spares when it is dropped.
pub(super) struct ResultBuffer {
    /// `None` only in the drop.
    buffer: Option<Buffer>,
    size: ResultSize,
    spares: SpareBuffers,
}

impl SpareBuffers {
    pub(super) fn take(&self, queue: &RunQueue, size: ResultSize) -> Result<ResultBuffer> {
        let spare = lock(&self.0).pop().filter(|spare| spare.len() >= size.bytes());
        // OpenCL reaches pinned memory by mapping it, which costs two more round trips.
        let in_place = queue.device().target()?.single_pass;
        let kind = if in_place { MemoryKind::Pinned } else { MemoryKind::Host };
        // SAFETY: only `ResultBuffer::read` reads it, once a reduction has written its part.
        let new = || unsafe { Buffer::uninit(queue.runner(), kind, size.bytes()) };
        Ok(ResultBuffer { buffer: Some(spare.map_or_else(new, Ok)?), size, spares: self.clone() })
    }
}

impl ResultBuffer {
    fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("it has not been dropped")
    }

    pub(super) fn span(&self) -> Span<'_> {
        self.buffer().span().slice(0..self.size.bytes())
    }

    pub(super) fn is_done(&self) -> Result<bool> {
        self.buffer().is_written()
    }

    /// Waits for the reduction that was queued into it.
    pub(super) fn read<V>(&self, queue: &RunQueue, decode: fn(&mut dyn Words) -> V) -> Result<V> {
        let mapping = self.span().map(queue, Access::Read)?;
        // SAFETY: the mapping holds these aligned words, and no launch has the buffer.
        let all =
            unsafe { std::slice::from_raw_parts(mapping.address().cast(), self.size.total()) };
        let (sums, words) = all.split_at(self.size.sums * SUM_WORDS);
        Ok(decode(&mut WordReader { sums: sums.chunks(SUM_WORDS), words: words.iter() }))
    }
}

impl Drop for ResultBuffer {
    fn drop(&mut self) {
        lock(&self.spares.0).extend(self.buffer.take());
    }
}

struct WordReader<'a> {
    sums: std::slice::Chunks<'a, u64>,
    words: std::slice::Iter<'a, u64>,
}

impl Words for WordReader<'_> {
    fn sum(&mut self) -> &[u64] {
        self.sums.next().expect("the layout has a sum for each that is read")
    }

    fn word(&mut self) -> u64 {
        *self.words.next().expect("the layout has a word for each that is read")
    }
}
