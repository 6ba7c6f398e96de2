//! An all-reduce among a few ranks: each sends its partials to all, and merges what arrives.

use crate::transport::{ByteRange, Combiner};

/// A row of partials from each rank.
#[derive(Default)]
pub(super) struct PartialRows {
    /// Of a type that is aligned as strictly as any partial.
    memory: Vec<u128>,
    open: Option<OpenReduction>,
}

struct OpenReduction {
    combiner: &'static Combiner,
    values: ByteRange,
    rank: usize,
    size: usize,
}

impl PartialRows {
    /// Makes room for `size` rows like `values`, and gives that room.
    pub(super) fn begin(
        &mut self,
        combiner: &'static Combiner,
        values: ByteRange,
        rank: usize,
        size: usize,
    ) -> ByteRange {
        let words = (values.bytes * size).div_ceil(size_of::<u128>());
        self.memory.resize(words.max(self.memory.len()), 0);
        self.open = Some(OpenReduction { combiner, values, rank, size });
        ByteRange { start: self.memory.as_mut_ptr().cast(), bytes: values.bytes * size }
    }

    /// Merges the rows of the open reduction, if there is one, into its buffer. Every rank merges
    /// in rank order, so all get the same bits even from `FastSum`.
    ///
    /// # Safety
    /// The other ranks' rows have arrived. The buffer is still lent, and MPI has done with it.
    #[inline]
    pub(super) unsafe fn merge(&mut self) {
        let Some(OpenReduction { combiner, values, rank, size }) = self.open.take() else {
            return;
        };
        let rows = ByteRange { start: self.memory.as_mut_ptr().cast(), bytes: values.bytes * size };
        let row = |rank| rows.part(rank * values.bytes, values.bytes);
        // SAFETY: the rows and the buffer are apart, and each holds the same number of partials.
        unsafe {
            if rank > 0 {
                values.copy_to(row(rank));
                row(0).copy_to(values);
            }
            (1..size).for_each(|later| combiner.combine(row(later), values));
        }
    }
}
