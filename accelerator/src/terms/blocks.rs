//! Reads the host's terms a block at a time, in order.

use std::ops::Range;

use isofold_core::Result;
use isofold_core::internal::Room;

use super::HostTerms;
use crate::tuning::HOST_BLOCK_BYTES;

/// Gives `take` each block's first position and its terms. Blocks after a failed one are still
/// computed, and the error of the lowest comes back.
///
/// # Safety
/// As for `HostTerms::run`.
pub(crate) unsafe fn for_each_block<T>(
    terms: &dyn HostTerms<T>,
    mut positions: Range<usize>,
    take: &mut dyn FnMut(usize, &[T]),
) -> Result<()> {
    let (mut room, mut outcome) = (Room::<HOST_BLOCK_BYTES>::new(), Ok(()));
    let slots = room.slots::<T>();
    // A power of two is a whole number of vectors.
    let most = 1 << slots.len().ilog2();
    while !positions.is_empty() {
        let (first, len) = (positions.start, positions.len().min(most));
        let stored = terms.stored_run(positions.clone());
        positions.start += len.max(stored.len());
        if stored.len() >= len {
            take(first, stored);
            continue;
        }
        // SAFETY: these are among the positions, and `compute` writes each slot unless it fails.
        let computed = unsafe {
            let computed = terms.compute(first..first + len, &mut slots[..len]);
            computed.map(|()| std::slice::from_raw_parts(slots.as_ptr().cast(), len))
        };
        outcome = outcome.and(computed.map(|block| take(first, block)));
    }
    outcome
}
