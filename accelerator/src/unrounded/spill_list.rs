//! Brings a device's spills to the host.
//!
//! A device cannot lengthen a list during a launch. So an attempt that runs out of room is undone,
//! and made again with more room, or on a smaller part of the work.

use std::ops::Range;

use isofold_core::internal::{DIGIT_SHIFT, FIRST_SHIFTED_DIGIT, LARGE, Spill};
use isofold_core::{Error, ErrorKind, Result};
use isofold_kernel::internal::exact_header;

use super::CellArray;
use crate::memory::{Buffer, Span};
use crate::scatter::MOST_SCATTERS;
use crate::tuning::{FIRST_SPILL_CAPACITY, SPILLS_IN_A_PART};
use crate::{MemoryKind, RunQueue, lock};

/// The number of a spill's array is in its key, from this bit on.
const ARRAY_SHIFT: u32 = 60;

/// Where the count stops, as `spill.h` has it.
const MOST_COUNTED: usize = 1 << 31;

/// The C of exact sums, and of `iso_spill`.
pub(crate) fn spill_code() -> String {
    format!(
        "{}#define LARGE f64_from_bits({:#x}ul)\n#define ARRAY_SHIFT {ARRAY_SHIFT}\n\
         #define DIGIT_SHIFT {DIGIT_SHIFT}\n#define FIRST_SHIFTED_DIGIT {FIRST_SHIFTED_DIGIT}\n{}",
        exact_header(),
        LARGE.to_bits(),
        include_str!("spill.h"),
    )
}

/// Queues the work of some of the positions, which may spill to this list.
type Attempt<'a> = &'a mut dyn FnMut(Range<usize>, Span<'_>) -> Result<()>;

/// Adds the work of each of `count` positions to the arrays once. With pairs it waits for the device.
///
/// # Safety
/// Nothing else reaches the arrays, and an attempt changes nothing else.
pub(crate) unsafe fn add_in_parts(
    queue: &RunQueue,
    arrays: &[CellArray<'_>],
    count: usize,
    attempt: Attempt<'_>,
) -> Result<()> {
    if !arrays.iter().any(|cells| cells.rule.has_pairs()) {
        return attempt(0..count, Span::EMPTY);
    }
    // An attempt copies the cells, so it must be able to take at least as many spills.
    let cells: usize = arrays.iter().map(|cells| cells.span.len() / cells.rule.cell_bytes()).sum();
    let most = cells.clamp(SPILLS_IN_A_PART, MOST_COUNTED / 2);
    let (mut start, mut len, mut capacity) = (0, count, FIRST_SPILL_CAPACITY);
    while start < count {
        let backup = Backup::of(queue, arrays, start == 0)?;
        loop {
            let (part, list) = (start..count.min(start + len), SpillList::new(queue, capacity)?);
            attempt(part.clone(), list.buffer.span())?;
            let needed = list.count()?;
            if needed <= capacity {
                list.move_to(arrays, needed)?;
                (start, len) =
                    (part.end, if 4 * needed <= most { count.min(2 * len) } else { len });
                break;
            }
            // SAFETY: the arrays are exclusive.
            unsafe { backup.restore()? };
            // How much spills depends on the order of the atomics, so it leaves a margin.
            if needed <= most || part.len() == 1 && needed < MOST_COUNTED / 2 {
                capacity = 2 * needed;
            } else if part.len() > 1 {
                (capacity, len) = (2 * most, (part.len() / needed.div_ceil(most)).max(1));
            } else {
                let message = "one index scatters over 2^30 terms that a pair cannot hold; give each index fewer";
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        }
    }
    Ok(())
}

/// The arrays as they were before an attempt.
struct Backup<'a> {
    queue: &'a RunQueue,
    arrays: &'a [CellArray<'a>],
    /// `None` for one that had no terms.
    copies: [Option<Buffer>; MOST_SCATTERS],
}

impl<'a> Backup<'a> {
    fn of(queue: &'a RunQueue, arrays: &'a [CellArray<'a>], is_first: bool) -> Result<Self> {
        let mut copies = [const { None }; MOST_SCATTERS];
        for (copy, cells) in
            copies.iter_mut().zip(arrays).filter(|(_, cells)| !(is_first && cells.is_empty))
        {
            // SAFETY: the buffer is ours alone, and the copy writes all of it.
            unsafe {
                let buffer = Buffer::uninit(queue.runner(), MemoryKind::Device, cells.span.len())?;
                queue.copy_bytes(buffer.span(), cells.span)?;
                *copy = Some(buffer);
            }
        }
        Ok(Self { queue, arrays, copies })
    }

    /// # Safety
    /// Nothing else reaches the arrays.
    unsafe fn restore(&self) -> Result<()> {
        // SAFETY: each array is exclusive, and its copy is as long.
        self.copies.iter().zip(self.arrays).try_for_each(|(copy, cells)| unsafe {
            match copy {
                Some(copy) => self.queue.copy_bytes(cells.span, copy.span()),
                None => self.queue.fill_words(cells.span, cells.rule.empty_word()),
            }
        })
    }
}

/// The list of `spill.h`. Its header is as long as a spill.
struct SpillList<'a> {
    queue: &'a RunQueue,
    buffer: Buffer,
}

impl<'a> SpillList<'a> {
    fn new(queue: &'a RunQueue, capacity: usize) -> Result<Self> {
        // SAFETY: the buffer is ours alone. Only the header and the spills that it counts are read.
        unsafe {
            let buffer = Buffer::uninit(
                queue.runner(),
                MemoryKind::Device,
                (1 + capacity) * size_of::<Spill>(),
            )?;
            queue.fill_words(buffer.span().slice(0..size_of::<u64>()), (capacity as u64) << 32)?;
            Ok(Self { queue, buffer })
        }
    }

    fn count(&self) -> Result<usize> {
        let mut count = 0_u32;
        // SAFETY: the span is as long as the count, and was written.
        unsafe {
            self.queue
                .download_despite_faults((&raw mut count).cast(), self.buffer.span().slice(0..4))?
        };
        Ok(count as usize)
    }

    /// `count` is within the capacity.
    fn move_to(&self, arrays: &[CellArray<'_>], count: usize) -> Result<()> {
        let mut spills = vec![[0_u64; 2]; count];
        let span = self.buffer.span().slice(size_of::<Spill>()..(1 + count) * size_of::<Spill>());
        // SAFETY: the span is as long as the vector, and the device has written it.
        unsafe { self.queue.download_despite_faults(spills.as_mut_ptr().cast(), span)? };
        for (number, cells) in (0..).zip(arrays) {
            let Some(mut list) = cells.spills.map(lock) else { continue };
            let own = spills.iter().filter(|[key, _]| key >> ARRAY_SHIFT == number);
            own.for_each(|&[key, value]| {
                list.push(bytemuck::cast([key % (1 << ARRAY_SHIFT), value]))
            });
        }
        Ok(())
    }
}

/// A part takes far fewer spills in these tests.
#[cfg(test)]
mod tests {
    use isofold_core::{Placement, Result};

    use crate::{ExactSumArray, NumArray, Reducer, Runner, Scatter, Segments, kernel};

    /// The terms span the whole range. Each cancels the one 32 later, but for two in 64 that leave 1.
    #[kernel(helper)]
    fn wide(k: usize) -> f64 {
        let size = f64::from_bits((k % 32 * 37 % 32 * 62 + 20) as u64 * 0x10_0000_0000_0001);
        if k % 32 == 0 {
            0.5
        } else if k % 64 < 32 {
            size
        } else {
            -size
        }
    }

    #[test]
    fn large_numbers_of_spills_are_taken_in_parts_and_counted_once() -> Result<()> {
        #[kernel]
        fn term(k: usize) -> f64 {
            wide(k)
        }

        #[kernel]
        fn spread(i: usize, sums: Scatter<f64>, counts: Scatter<u32>) {
            // One index alone spills more than a part takes.
            for k in 0..if i == 300 { 64 * 400 } else { 64 } {
                sums.add(i % 2, wide(k));
            }
            counts.add(0, 1);
        }

        let queue = Runner::from_env(Placement::default())?.queue()?;
        let (mut sums, mut counts) =
            (NumArray::from_slice(&queue, &[7.0; 2])?, NumArray::zeros(&queue, 1)?);
        queue.launch(0..1000, spread(&mut sums, &mut counts))?;
        assert_eq!(
            (sums.to_vec()?, counts.to_vec()?),
            (vec![7.0 + 899.0, 7.0 + 500.0], vec![1000])
        );

        // A segment of 32 spills a digit for each term, and the last has several pieces.
        let offsets = Vec::from_iter((0..=800).map(|segment| 32 * segment).chain([32 * 901]));
        let (segments, mut reducer) = (Segments::new(&queue, &offsets)?, Reducer::new(&queue)?);
        let (mut unrounded, mut sums) =
            (ExactSumArray::new(&queue, 801)?, NumArray::zeros(&queue, 801)?);
        for first in [0, 32] {
            reducer.add_segments(&mut unrounded, &segments, first..32 * 902, term())?;
        }
        unrounded.round_into(&mut sums)?;
        assert_eq!(sums.to_vec()?, [&[1.0; 800][..], &[101.0]].concat());
        Ok(())
    }
}
