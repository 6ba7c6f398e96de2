//! Reads distant parts of a long run in turns. An AVX2 processor fetches several streams from memory faster
//! than one, and an exact sum may take its terms in any order.

use pulp::Simd;

use super::accumulator::Accumulator;
use super::levels::{STEPS, block_slots, sum_block};
use super::slices::add_counts;
use super::terms::{TermSource, Vectors};
use crate::simd::prefetch;
use crate::simd::watch::Watch;
use crate::tuning::{PREFETCHED_STREAM_BYTES, STREAMS};

/// The terms that a stream gives in its turn: two of AVX2's vectors.
const TURN: usize = 8;
/// The terms of a run. Its streams then have whole blocks, and do not start in one set of the cache.
pub(super) const RUN_TERMS: usize = 67 * STEPS * 4 * 4;

/// Adds the whole run and says so, or adds none of it. It leaves the sign of a zero to the caller.
#[inline(always)]
pub(super) fn add<S: Simd, T: TermSource, const LEVELS: usize>(
    simd: S,
    watch: Option<&Watch<S>>,
    sum: &mut Accumulator,
    run: T,
) -> bool {
    assert!(run.len() == RUN_TERMS && 2 * S::F64_LANES == TURN && T::COMPONENTS == 1);
    let slots = block_slots::<S, T>(watch, LEVELS);
    let (mut total, count) = (*sum, Turns::streams(run));
    let len = STEPS * slots * S::F64_LANES / count;
    for start in (0..RUN_TERMS / count).step_by(len) {
        let (block, top) = (Turns { run, start, len }, sum.plan.top);
        let Some(levels) = sum_block::<S, _, LEVELS>(simd, watch, block, top) else { return false };
        add_counts::<S, T, LEVELS>(simd, std::slice::from_mut(&mut total), levels, top);
    }
    *sum = total;
    true
}

/// The same terms of each of a run's streams.
#[derive(Clone, Copy)]
struct Turns<T> {
    run: T,
    start: usize,
    len: usize,
}

impl<T: TermSource> Turns<T> {
    #[inline(always)]
    fn streams(run: T) -> usize {
        STREAMS / run.addresses().as_ref().len()
    }
}

impl<T: TermSource> Vectors for Turns<T> {
    #[inline(always)]
    fn deal<S: Simd>(self, simd: S, slots: usize, mut take: impl FnMut(usize, S::f64s)) {
        let count = Self::streams(self.run);
        for place in (self.start..self.start + self.len).step_by(TURN) {
            for stream in 0..count {
                let first = stream * (RUN_TERMS / count) + place;
                let turn = self.run.part(first..first + TURN);
                for &address in turn.addresses().as_ref() {
                    prefetch(address.wrapping_byte_add(PREFETCHED_STREAM_BYTES), 1);
                }
                take(2 * stream % slots, turn.part(0..TURN / 2).load(simd));
                take((2 * stream + 1) % slots, turn.part(TURN / 2..TURN).load(simd));
            }
        }
    }
}
