//! Moves flagged terms on the host's threads, each of which starts after the flags before its part.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use isofold_core::internal::{prefetch, vectorize};
use isofold_core::{Element, Result};

use super::Compact;
use crate::backend::host::{Cut, Threads};
use crate::memory::HostElements;
use crate::terms::{HostTerms, for_each_block};

/// The flags in a mask.
const MASK_BITS: usize = 64;

/// The masks that are made before their terms are read. Memory fetches the terms of so many together.
const MASKS_AT_ONCE: usize = 64;

pub(super) fn compact<T: Element>(
    Compact { queue, flags, target, keeps_rest, .. }: Compact<'_, '_, T>,
    threads: &Threads,
    terms: &dyn HostTerms<T>,
) -> Result<usize> {
    let (flags, target) = (flags.on_host(queue)?, HostElements::<T>::of(target.span(), queue)?);
    let cut = threads.cut(flags.len(), terms.cost() + size_of::<T>());
    let counts = [const { AtomicUsize::new(0) }; Cut::MOST_PARTS];
    cut.for_each(&|part, positions| {
        counts[part].store(count(&flags[positions]), Relaxed);
        Ok(())
    })?;
    let before =
        |part: usize| counts[..part].iter().map(|count| count.load(Relaxed)).sum::<usize>();
    let total = before(cut.parts);

    cut.for_each(&|part, positions| {
        let mut next = [total + positions.start - before(part), before(part)];
        let mut take = |first: usize, block: &[T]| {
            let step = MASKS_AT_ONCE * MASK_BITS;
            for (terms, flags) in block.chunks(step).zip(flags[first..][..block.len()].chunks(step))
            {
                for wanted in u8::from(!keeps_rest)..2 {
                    let next = &mut next[usize::from(wanted)];
                    // SAFETY: the counts give each part its own elements of the target.
                    *next = vectorize(
                        #[inline(always)]
                        || unsafe { pack(terms, flags, wanted, target, *next) },
                    );
                }
            }
        };
        // SAFETY: the parts lie below the count, and do not overlap.
        unsafe { for_each_block(terms, positions, &mut take) }
    })?;
    Ok(total)
}

fn count(flags: &[u8]) -> usize {
    let of_piece =
        |piece: &[u8]| piece.iter().fold(0_u16, |count, &flag| count.wrapping_add(flag.into()));
    vectorize(
        #[inline(always)]
        || flags.chunks(1 << 15).map(|piece| usize::from(of_piece(piece))).sum(),
    )
}

/// Copies the terms whose flag is `wanted` to the target from `next` on, and gives their end. It has no
/// branch for a flag, which the processor would mispredict, and reads no other term.
///
/// # Safety
/// The target has those elements, and nothing else reaches them.
#[inline(always)]
unsafe fn pack<T: Copy>(
    terms: &[T],
    flags: &[u8],
    wanted: u8,
    target: HostElements<T>,
    mut next: usize,
) -> usize {
    let (mut masks, (groups, rest)) = ([0; MASKS_AT_ONCE], flags.as_chunks::<MASK_BITS>());
    for (number, (mask, flags)) in masks.iter_mut().zip(groups).enumerate() {
        *mask = if wanted == 1 { to_bits(flags) } else { !to_bits(flags) };
        // The processor's own prefetcher follows dense terms, and these two cover most sparse ones.
        for place in [mask.trailing_zeros(), mask.leading_zeros() ^ 63] {
            let place = select_unpredictable(*mask == 0, 0, number * MASK_BITS + place as usize);
            prefetch(terms.as_ptr().wrapping_add(place), 1);
        }
    }
    for (bit, &flag) in rest.iter().enumerate() {
        masks[groups.len()] |= u64::from(flag == wanted) << bit;
    }
    for (mut mask, terms) in masks.into_iter().zip(terms.chunks(MASK_BITS)) {
        // SAFETY: these are the next of those elements.
        let slots = unsafe { target.part(next..next + mask.count_ones() as usize) };
        next += slots.len();
        if mask == u64::MAX {
            slots.copy_from_slice(terms);
            continue;
        }
        for slot in slots {
            (*slot, mask) = (terms[mask.trailing_zeros() as usize], mask & (mask - 1));
        }
    }
    next
}

/// Bit `n` is flag `n`. The product gathers the lowest bit of each byte in its top byte.
#[inline(always)]
fn to_bits(flags: &[u8; MASK_BITS]) -> u64 {
    let byte =
        |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | byte(flags))
}
