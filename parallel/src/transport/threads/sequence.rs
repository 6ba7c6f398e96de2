//! Finds the shared state of the nth collective of a lane, with one lock for each batch of them and
//! no allocation once enough batches are in circulation.

use std::collections::VecDeque;

use crossbeam_utils::CachePadded;

use super::collective::Collective;
use super::sync::{Arc, Mutex, lock};
use crate::tuning::{COLLECTIVES_PER_BATCH, SPARE_BATCHES};

type Batch = [CachePadded<Collective>; COLLECTIVES_PER_BATCH];

fn new_batch(size: usize) -> Arc<Batch> {
    Arc::new(std::array::from_fn(|_| Collective::new(size).into()))
}

/// A lane's collectives, shared by its ranks.
pub(super) struct CollectiveSequence {
    size: usize,
    first_batch: u64,
    /// Consecutive batches, each with the number of ranks that have yet to reach it.
    batches: VecDeque<(Arc<Batch>, usize)>,
}

impl CollectiveSequence {
    pub(super) fn new(size: usize) -> Self {
        Self {
            size,
            first_batch: 0,
            batches: (0..SPARE_BATCHES).map(|_| (new_batch(size), size)).collect(),
        }
    }

    fn reach(&mut self, number: u64) -> Arc<Batch> {
        if number - self.first_batch == self.batches.len() as u64 {
            let batch = self.recycle_first().unwrap_or_else(|| new_batch(self.size));
            self.batches.push_back((batch, self.size));
        }
        let (batch, yet_to_reach) = &mut self.batches[(number - self.first_batch) as usize];
        *yet_to_reach -= 1;
        Arc::clone(batch)
    }

    fn recycle_first(&mut self) -> Option<Arc<Batch>> {
        let (batch, 0) = self.batches.front_mut()? else {
            return None;
        };
        Arc::get_mut(batch)?.iter_mut().for_each(|collective| collective.reset());
        self.first_batch += 1;
        self.batches.pop_front().map(|(batch, _)| batch)
    }
}

/// One rank's position in a sequence.
pub(super) struct SequenceCursor {
    next: u64,
    first_batch: u64,
    /// Consecutive batches, each with the number of its collectives that this rank has yet to
    /// leave.
    batches: VecDeque<(Arc<Batch>, usize)>,
}

impl SequenceCursor {
    pub(super) fn new() -> Self {
        Self { next: 0, first_batch: 0, batches: VecDeque::with_capacity(SPARE_BATCHES) }
    }

    /// The number of this rank's next collective.
    pub(super) fn take_next(&mut self, sequence: &Mutex<CollectiveSequence>) -> u64 {
        let number = self.next;
        self.next += 1;
        if number.is_multiple_of(COLLECTIVES_PER_BATCH as u64) {
            let batch = lock(sequence).reach(number / COLLECTIVES_PER_BATCH as u64);
            self.batches.push_back((batch, COLLECTIVES_PER_BATCH));
        }
        number
    }

    pub(super) fn collective(&self, number: u64) -> &Collective {
        &self.batches[self.batch_of(number)].0[(number % COLLECTIVES_PER_BATCH as u64) as usize]
    }

    pub(super) fn leave(&mut self, number: u64) {
        let batch = self.batch_of(number);
        self.batches[batch].1 -= 1;
        while let Some((_, 0)) = self.batches.front() {
            self.batches.pop_front();
            self.first_batch += 1;
        }
    }

    fn batch_of(&self, number: u64) -> usize {
        (number / COLLECTIVES_PER_BATCH as u64 - self.first_batch) as usize
    }
}
