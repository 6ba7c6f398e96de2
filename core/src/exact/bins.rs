//! Sums terms of any range. A bin takes those of 32 binades, as two floats that cannot round.

use pulp::Simd;

use super::accumulator::Accumulator;
use super::terms::{TermSource, Vectors};

/// The bits of a bin's terms span 84 places, of which each float takes half.
const HALF_BITS: u32 = 42;
/// The terms that are split at a time: a multiple of every number of slots, and of every vector's lanes.
const SPLIT_TERMS: usize = 72;
/// The most terms in a block. Their halves add up to less than `2^53` units.
pub(super) const BINNED_TERMS: usize = (1 << (53 - HALF_BITS)) / SPLIT_TERMS * SPLIT_TERMS;
const BINS: usize = 64;

#[repr(align(64))]
struct Aligned<T>(T);

/// Adds the whole block and says so, unless it has a NaN or an infinity, or a bin overflows. It leaves
/// the sign of a zero to the caller.
#[inline(always)]
pub(super) fn add<S: Simd, T: TermSource>(sums: &mut [Accumulator], block: T) -> bool {
    // Neighbours have different slots, so that a run in one bin does not wait for its own stores.
    match T::slots(2) {
        4 => add_in_slots::<S, T, 4>(sums, block),
        3 => add_in_slots::<S, T, 3>(sums, block),
        _ => add_in_slots::<S, T, 9>(sums, block),
    }
}

#[inline(always)]
fn add_in_slots<S: Simd, T: TermSource, const SLOTS: usize>(
    sums: &mut [Accumulator],
    block: T,
) -> bool {
    let mut slots = [const { Aligned([[0.0; 2]; BINS]) }; SLOTS];
    let (Aligned(halves), mut places) = (&mut Aligned([[0.0; 2]; SPLIT_TERMS]), [0; SPLIT_TERMS]);
    for start in (0..block.len()).step_by(SPLIT_TERMS) {
        let part = block.part(start..block.len().min(start + SPLIT_TERMS));
        part.prefetch_ahead::<S>();
        for ((halves, place), term) in halves.iter_mut().zip(&mut places).zip(part.iter()) {
            let bits = term.into().to_bits();
            let dropped = HALF_BITS as u64 - (bits >> 52) % 32;
            let high = f64::from_bits(bits >> dropped << dropped);
            // A place is about twice the bin's number, so that its address needs no shift.
            (*halves, *place) = ([high, term.into() - high], (bits >> 56) as usize);
        }
        if part.len() < SPLIT_TERMS {
            halves[part.len()..].fill([0.0; 2]);
        }
        for (halves, places) in
            halves.as_chunks::<SLOTS>().0.iter().zip(places.as_chunks::<SLOTS>().0)
        {
            for slot in 0..SLOTS {
                let bin = &mut slots[slot].0[places[slot] / 2 % BINS];
                *bin = [bin[0] + halves[slot][0], bin[1] + halves[slot][1]];
            }
        }
    }
    let (totals, others) = slots.split_at_mut(T::COMPONENTS);
    for (slot, other) in others.iter().enumerate() {
        let total = totals[slot % T::COMPONENTS].0.as_flattened_mut();
        total.iter_mut().zip(other.0.as_flattened()).for_each(|(total, half)| *total += half);
    }
    let all = totals.iter().flat_map(|total| total.0.as_flattened());
    // A full exponent carries into the sign. Valgrind gets the vector form of `is_finite` wrong.
    if all.fold(0, |signs, half| signs | (half.abs().to_bits() + (1 << 52))) >> 63 != 0 {
        return false;
    }
    for (sum, total) in sums.iter_mut().zip(totals) {
        // In this order, no addition waits for the digits of the one before.
        sum.add_finite((0..2 * BINS).map(|turn| total.0.as_flattened()[37 * turn % (2 * BINS)]));
    }
    true
}
