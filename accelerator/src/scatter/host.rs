//! A scatter on the host's threads.
//!
//! A thread gathers terms in a batch. It adds them to the shared cells under the locks of their
//! stripes, until it has had so many that a copy of the cells is cheaper.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Mutex;

use crossbeam_utils::CachePadded;
use isofold_core::Result;
use isofold_core::internal::{Cells, Rule, Spills};
use isofold_kernel::internal::{BATCH, Batch};

use super::MOST_SCATTERS;
use crate::backend::host::Threads;
use crate::memory::{Buffer, HostElements};
use crate::tuning::{CELLS_PER_TERM_WORTH_A_COPY, MOST_COPIED_BYTES, SMALLEST_STRIPE, STRIPES};
use crate::unrounded::CellArray;
use crate::{MemoryKind, RunQueue, lock};

/// Runs some positions of the kernel.
pub(super) type Run<'a> = &'a (dyn Fn(Range<usize>, &[Batch<'_>]) -> Result<()> + Sync);

/// All scatters share them, each starting at a place of its own. A thread holds one at a time.
static LOCKS: [CachePadded<Mutex<()>>; 4 * STRIPES] =
    [const { CachePadded::new(Mutex::new(())) }; 4 * STRIPES];

/// The cells of one scatter, as all the threads see them.
#[derive(Clone, Copy)]
struct SharedCells<'a> {
    first: HostElements<u8>,
    len: usize,
    rule: &'static dyn Rule,
    spills: Option<&'a Mutex<Spills>>,
    /// A stripe has two to this power of cells.
    stripe_bits: u32,
    /// The number of threads that may take part.
    threads: usize,
}

impl SharedCells<'_> {
    fn stripes(&self) -> usize {
        self.len.div_ceil(1 << self.stripe_bits)
    }

    /// # Safety
    /// The cells are alive, and others reach them only through this function.
    unsafe fn with_stripe(
        &self,
        stripe: usize,
        spills: &mut Spills,
        work: impl FnOnce(Cells<'_, u8>),
    ) {
        let _lock = lock(&LOCKS[(self.first.at(0).addr() / 4096 + stripe) % LOCKS.len()]);
        let [start, end] = [stripe, stripe + 1].map(|edge| self.len.min(edge << self.stripe_bits));
        // SAFETY: the lock keeps others out of this stripe.
        work(unsafe { self.cells_at(self.first, start..end, spills) });
    }

    /// # Safety
    /// `first` starts as many cells as these, and nothing else reaches those in the range.
    unsafe fn cells_at<'c>(
        &self,
        first: HostElements<u8>,
        range: Range<usize>,
        spills: &'c mut Spills,
    ) -> Cells<'c, u8> {
        let bytes = self.rule.cell_bytes();
        // SAFETY: the range is inside the cells, and is ours.
        let cells = unsafe { first.part(range.start * bytes..range.end * bytes) };
        Cells { first: range.start, cells, spills }
    }
}

/// One thread's part in one scatter. It exists only while the contract of `scatter` holds.
struct Adder<'a> {
    queue: &'a RunQueue,
    shared: SharedCells<'a>,
    terms_so_far: usize,
    copy: Option<(Buffer, HostElements<u8>)>,
    spills: Spills,
}

impl Adder<'_> {
    fn add(&mut self, places: &[usize], terms: &[u64]) {
        let SharedCells { first, len, rule, threads, .. } = self.shared;
        let is_worth_a_copy = |terms: usize| terms * CELLS_PER_TERM_WORTH_A_COPY > len;
        let was_worth_a_copy = is_worth_a_copy(self.terms_so_far);
        self.terms_so_far += terms.len();
        if threads > 1 && !was_worth_a_copy && is_worth_a_copy(self.terms_so_far) {
            self.copy = self.empty_copy();
        }
        match self.copy.as_ref().map(|copy| copy.1).or((threads == 1).then_some(first)) {
            // SAFETY: no other thread has these cells.
            Some(own) => rule.add(
                unsafe { self.shared.cells_at(own, 0..len, &mut self.spills) },
                places,
                terms,
            ),
            None => self.add_by_stripes(places, terms),
        }
    }

    /// With no room for one, the stripes will do.
    #[cold]
    fn empty_copy(&self) -> Option<(Buffer, HostElements<u8>)> {
        let SharedCells { len, rule, threads, .. } = self.shared;
        let words = Some((len * rule.cell_bytes()).div_ceil(8))
            .filter(|&words| 8 * words <= MOST_COPIED_BYTES / threads)?;
        // SAFETY: the buffer is ours alone, and the fill writes all of it.
        let copy = unsafe {
            let copy = Buffer::uninit(self.queue.runner(), MemoryKind::Device, 8 * words).ok()?;
            self.queue.fill_words(copy.span(), rule.empty_word()).ok()?;
            copy
        };
        let first = HostElements::of(copy.span(), self.queue).ok()?;
        Some((copy, first))
    }

    /// Sorts the terms by stripe, so that each lock is taken once.
    fn add_by_stripes(&mut self, places: &[usize], terms: &[u64]) {
        let SharedCells { rule, stripe_bits, .. } = self.shared;
        let mut ends = [0_u16; STRIPES + 1];
        places.iter().for_each(|place| ends[(place >> stripe_bits) + 1] += 1);
        (1..STRIPES).for_each(|stripe| ends[stripe] += ends[stripe - 1]);
        let (mut sorted_places, mut sorted_terms) = ([0; BATCH], [0; BATCH]);
        for (place, &term) in places.iter().zip(terms) {
            let end = &mut ends[place >> stripe_bits];
            (sorted_places[usize::from(*end)], sorted_terms[usize::from(*end)]) =
                (place % (1 << stripe_bits), term);
            *end += 1;
        }
        let mut start = 0;
        for (stripe, end) in ends[..STRIPES].iter().map(|&end| usize::from(end)).enumerate() {
            if start < end {
                let add = |cells: Cells<'_, u8>| {
                    rule.add(cells, &sorted_places[start..end], &sorted_terms[start..end])
                };
                // SAFETY: with several threads, all go through the stripes.
                unsafe { self.shared.with_stripe(stripe, &mut self.spills, add) };
            }
            start = end;
        }
    }

    fn finish(&mut self) {
        let (shared, bytes) = (self.shared, self.shared.rule.cell_bytes());
        if let Some((_, copy)) = self.copy {
            // Threads start at different stripes, so that they do not wait for each other.
            let (stripes, start) = (shared.stripes(), copy.at(0).addr() / 4096);
            for stripe in (0..stripes).map(|turn| (start + turn) % stripes) {
                // SAFETY: with several threads, all go through the stripes. The copy is as long.
                unsafe {
                    shared.with_stripe(stripe, &mut self.spills, |cells| {
                        let first = cells.first * bytes;
                        let own = copy.shared_part(first..first + cells.cells.len());
                        shared.rule.merge(cells, own);
                    });
                }
            }
        }
        shared.spills.inspect(|spills| lock(spills).append(&mut self.spills));
    }
}

/// The inner result is the kernel's fault, if it has one.
///
/// # Safety
/// Nothing else reaches the arrays.
pub(super) unsafe fn scatter(
    queue: &RunQueue,
    threads: &Threads,
    arrays: &[CellArray<'_>],
    count: usize,
    cost: usize,
    run: Run<'_>,
) -> Result<Result<()>> {
    let mut all = [None; MOST_SCATTERS];
    for (shared, &CellArray { span, rule, spills, .. }) in all.iter_mut().zip(arrays) {
        let (first, len) = (HostElements::of(span, queue)?, span.len() / rule.cell_bytes());
        let stripe_bits = len.div_ceil(STRIPES).max(SMALLEST_STRIPE).next_power_of_two().ilog2();
        let threads = if threads.pay_off(count, cost) { threads.count() } else { 1 };
        *shared = Some(SharedCells { first, len, rule, spills, stripe_bits, threads });
    }
    Ok(threads.try_share(count, cost, &|each_run| {
        let new = |shared| {
            RefCell::new(Adder {
                queue,
                shared,
                terms_so_far: 0,
                copy: None,
                spills: Spills::default(),
            })
        };
        let adders = all.map(|shared| shared.map(new));
        let flushes = adders.each_ref().map(|adder| {
            move |places: &[usize], terms: &[u64]| {
                adder.iter().for_each(|adder| adder.borrow_mut().add(places, terms))
            }
        });
        // SAFETY: an adder does not reach its batch.
        let batches = flushes.each_ref().map(|flush| unsafe { Batch::new(flush) });
        each_run(&mut |positions| run(positions, &batches[..arrays.len()]));
        batches[..arrays.len()].iter().for_each(Batch::flush);
        adders.iter().flatten().for_each(|adder| adder.borrow_mut().finish());
    }))
}
