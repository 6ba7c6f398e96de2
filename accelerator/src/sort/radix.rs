//! Sorts unsigned integers on the host: into buckets by their leading digits, and each small bucket
//! by the standard library.

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;
use isofold_core::internal::vectorize;

use crate::backend::host::{Cut, Threads};
use crate::lock;
use crate::memory::HostElements;
use crate::tuning::{BITS_OF_A_DIGIT, ITEMS_OF_A_BUCKET, ITEMS_WORTH_BUCKETS};

/// A count or a place for each digit.
pub(super) type Table = [usize; 1 << BITS_OF_A_DIGIT];

/// A key, or a pair: a key in the high half, and a position in the low one.
pub(super) trait Item: Pod + Ord + Send + Sync + Into<u128> {
    const HALF: usize = 4 * size_of::<Self>();

    /// The low bits.
    fn of(bits: u128) -> Self;

    #[inline(always)]
    fn low_word(self) -> u64 {
        self.into() as u64
    }

    #[inline(always)]
    fn pair(key: u64, position: usize) -> Self {
        Self::of(u128::from(key) << Self::HALF | position as u128)
    }

    #[inline(always)]
    fn key<const PAIRS: bool>(self) -> u64 {
        (self.into() >> if PAIRS { Self::HALF } else { 0 }) as u64
    }

    #[inline(always)]
    fn position(self) -> usize {
        (self.into() & ((1 << Self::HALF) - 1)) as usize
    }
}

macro_rules! items {
    ($($type:ty)*) => {$(
        impl Item for $type {
            #[inline(always)]
            fn of(bits: u128) -> Self {
                bits as Self
            }
        }
    )*};
}

items!(u8 u16 u32 u64 u128);

pub(super) struct Radix<'a> {
    /// Unset inside a bucket that one thread has taken.
    threads: Option<&'a Threads>,
    /// One for each part of a cut.
    tables: &'a mut [Table],
}

impl<'a> Radix<'a> {
    pub(super) fn new(threads: &'a Threads, tables: &'a mut [Table]) -> Self {
        Self { threads: Some(threads), tables }
    }

    /// `spare` is as long. Pairs with equal keys come in the order of their positions.
    pub(super) fn sort<I: Item, const PAIRS: bool>(mut self, items: &mut [I], spare: &mut [I]) {
        if !items.is_sorted() {
            self.sort_into::<I, PAIRS>(items, spare, false);
        }
    }

    /// Leaves the result in `other` if `moves`, and otherwise in `items`.
    fn sort_into<I: Item, const PAIRS: bool>(
        &mut self,
        items: &mut [I],
        other: &mut [I],
        moves: bool,
    ) {
        if items.len() < ITEMS_WORTH_BUCKETS {
            items.sort_unstable();
            return if moves {
                other.copy_from_slice(items)
            };
        }
        let cut = self
            .threads
            .map(|threads| threads.cut(items.len(), 4 * size_of::<I>()))
            .filter(|cut| cut.parts > 1);
        let digits = Digits::of::<I, PAIRS>(cut, items);
        let parts = cut.map_or(1, |cut| cut.parts);
        distribute::<I, PAIRS>(cut, digits, &mut self.tables[..parts], items, other);
        if digits.shift == 0 {
            return if !moves {
                items.copy_from_slice(other)
            };
        }

        let ends = self.tables[parts - 1];
        let (ends, len) = (&ends[..digits.count], items.len());
        let bucket =
            |digit: usize| digit.checked_sub(1).map_or(0, |lower| ends[lower])..ends[digit];
        let Some(threads) = self.threads.filter(|_| cut.is_some()) else {
            for bucket in (0..ends.len()).map(bucket) {
                self.sort_into::<I, PAIRS>(&mut other[bucket.clone()], &mut items[bucket], !moves);
            }
            return;
        };
        // All the threads share a large bucket. Any other goes to the run in which it ends.
        let is_large = |bucket: &Range<usize>| bucket.len() > len / (2 * parts);
        for bucket in (0..ends.len()).map(bucket).filter(is_large) {
            self.sort_into::<I, PAIRS>(&mut other[bucket.clone()], &mut items[bucket], !moves);
        }
        let (items, other) = (HostElements::of_slice(items), HostElements::of_slice(other));
        threads.share(len, 16 * size_of::<I>(), &|runs| {
            let mut alone = Radix { threads: None, tables: &mut [[0; 1 << BITS_OF_A_DIGIT]] };
            for run in runs {
                let [first, end] =
                    [run.start, run.end].map(|place| ends.partition_point(|&end| end <= place));
                for bucket in (first..end).map(bucket).filter(|bucket| !is_large(bucket)) {
                    // SAFETY: buckets do not overlap, and one run has each.
                    let (other, items) =
                        unsafe { (other.part(bucket.clone()), items.part(bucket)) };
                    alone.sort_into::<I, PAIRS>(other, items, !moves);
                }
            }
        });
    }
}

/// The leading bits of each key's distance from the least.
#[derive(Clone, Copy)]
struct Digits {
    least: u64,
    shift: u32,
    count: usize,
}

impl Digits {
    fn of<I: Item, const PAIRS: bool>(cut: Option<Cut<'_>>, items: &[I]) -> Self {
        let widen =
            |(least, most): (u64, u64), (low, high): (u64, u64)| (least.min(low), most.max(high));
        let extremes = Mutex::new((u64::MAX, 0));
        for_each_part(cut, items.len(), &|_, positions| {
            let keys =
                items[positions].iter().map(|item| (item.key::<PAIRS>(), item.key::<PAIRS>()));
            let own = vectorize(
                #[inline(always)]
                || keys.fold((u64::MAX, 0), widen),
            );
            let mut extremes = lock(&extremes);
            *extremes = widen(*extremes, own);
        });
        let (least, most) = *lock(&extremes);
        let (needed, wanted) =
            (u64::BITS - (most - least).leading_zeros(), (items.len() / ITEMS_OF_A_BUCKET).ilog2());
        // One pass that finishes is worth a larger table.
        let shift =
            if needed <= BITS_OF_A_DIGIT { 0 } else { needed - wanted.min(BITS_OF_A_DIGIT) };
        Self { least, shift, count: ((most - least) >> shift) as usize + 1 }
    }

    #[inline(always)]
    fn of_key(self, key: u64) -> usize {
        ((key - self.least) >> self.shift) as usize % (1 << BITS_OF_A_DIGIT)
    }
}

/// Moves the items to `other` by their digits, stably. The last table is left with each bucket's end.
fn distribute<I: Item, const PAIRS: bool>(
    cut: Option<Cut<'_>>,
    digits: Digits,
    tables: &mut [Table],
    items: &[I],
    other: &mut [I],
) {
    assert!(other.len() == items.len() && tables.len() == cut.map_or(1, |cut| cut.parts));
    let shared = HostElements::of_slice(tables);
    for_each_part(cut, items.len(), &|part, positions| {
        // SAFETY: each part has its own table.
        let (counts, digits) = (unsafe { &mut shared.part(part..part + 1)[0] }, digits);
        counts[..digits.count].fill(0);
        items[positions].iter().for_each(|item| counts[digits.of_key(item.key::<PAIRS>())] += 1);
    });
    let mut place = 0;
    for digit in 0..digits.count {
        tables.iter_mut().for_each(|table| place += std::mem::replace(&mut table[digit], place));
    }
    let (shared, other) = (HostElements::of_slice(tables), HostElements::of_slice(other));
    for_each_part(cut, items.len(), &|part, positions| {
        // SAFETY: each part has its own table, which gives each of its items a place of its own.
        unsafe {
            let (places, digits, other) = (&mut shared.part(part..part + 1)[0], digits, other);
            for &item in &items[positions] {
                let place = &mut places[digits.of_key(item.key::<PAIRS>())];
                other.part(*place..*place + 1)[0] = item;
                *place += 1;
            }
        }
    });
}

fn for_each_part(cut: Option<Cut<'_>>, len: usize, work: &(dyn Fn(usize, Range<usize>) + Sync)) {
    let Some(cut) = cut else { return work(0, 0..len) };
    let outcome = cut.for_each(&|part, positions| {
        work(part, positions);
        Ok(())
    });
    outcome.expect("no part fails");
}
