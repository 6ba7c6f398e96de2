//! Moves flagged terms on the host's threads, each of which starts after the flags before its part.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use isofold_core::internal::vectorize;
use isofold_core::{Element, Result};

use super::Compact;
use crate::backend::host::{Cut, Threads};
use crate::memory::HostElements;
use crate::terms::{HostTerms, for_each_block};

/// The terms that are packed at a time. A `u8` indexes them with no check.
const PACKED: usize = 256;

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
        let mut packed = [T::zeroed(); PACKED];
        let mut take = |first: usize, block: &[T]| {
            vectorize(
                #[inline(always)]
                || {
                    for (block, flags) in
                        block.chunks(PACKED).zip(flags[first..first + block.len()].chunks(PACKED))
                    {
                        for wanted in u8::from(!keeps_rest)..2 {
                            let (packed, next) = (
                                pack(block, flags, wanted, &mut packed),
                                &mut next[usize::from(wanted)],
                            );
                            // SAFETY: the counts give each part its own elements of the target.
                            unsafe { target.part(*next..*next + packed.len()) }
                                .copy_from_slice(packed);
                            *next += packed.len();
                        }
                    }
                },
            )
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

/// The terms whose flag is `wanted`. It has no branch for a flag, which the processor would mispredict,
/// and reads no other term.
#[inline(always)]
fn pack<'a, T: Copy>(
    terms: &'a [T],
    flags: &[u8],
    wanted: u8,
    packed: &'a mut [T; PACKED],
) -> &'a [T] {
    let (mut next, (groups, rest)) = (0_u8, flags.as_chunks::<64>());
    if flags.iter().fold(true, |all, &flag| all & (flag == wanted)) {
        return terms;
    }
    for (terms, flags) in terms.as_chunks::<64>().0.iter().zip(groups) {
        let mut bits = if wanted == 1 { to_bits(flags) } else { !to_bits(flags) };
        while bits != 0 {
            packed[usize::from(next)] = terms[bits.trailing_zeros() as usize];
            (next, bits) = (next + 1, bits & (bits - 1));
        }
    }
    for (&term, &flag) in terms[64 * groups.len()..].iter().zip(rest) {
        packed[usize::from(next)] = term;
        next += u8::from(flag == wanted);
    }
    &packed[..next.into()]
}

/// Bit `n` is flag `n`. The product gathers the lowest bit of each byte in its top byte.
#[inline(always)]
fn to_bits(flags: &[u8; 64]) -> u64 {
    let byte =
        |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | byte(flags))
}
