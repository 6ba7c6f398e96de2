//! Stable selections and partitions. A test's answers are kept as flags, and then the terms are moved.

mod device;
mod host;

use std::fmt;

use isofold_core::{Element, Result};
use isofold_profile::Activity;

use crate::backend::host::Threads;
use crate::launch::store;
use crate::queue::Label;
use crate::terms::{self, Algorithm, DeviceTerms, HostTerms, Indices, IntoTerms, Supply, TermType};
use crate::{
    ArrayView, ArrayViewMut, Domain, GenericDeviceStorage, IndexList, Kernel, NumArray, Reducer,
    RunQueue, Terms, invalid,
};

/// Picks the indices or the terms of a domain for which a kernel returns `true`, in their order.
///
/// The test runs once for each index, so it may have outputs, but no scatter. Each call waits for the
/// device, since the host needs the count.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner, Selector, kernel};
/// #[kernel]
/// fn is_negative(i: usize, x: &[f64]) -> bool {
///     x[i] < 0.0
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let x = NumArray::from_slice(&queue, &[3.0, -1.0, 4.0, -5.0])?;
/// let (mut selector, mut parted) = (Selector::new(&queue)?, NumArray::zeros(&queue, 4)?);
/// assert_eq!(selector.indices(0..4, is_negative(&x))?.indices(), [1, 3]);
/// assert_eq!(selector.partition(&mut parted, 0..4, &x, is_negative(&x))?, 2);
/// assert_eq!(parted.to_vec()?, [-1.0, -5.0, 3.0, 4.0]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[doc(
    alias = "DeviceSelect",
    alias = "DevicePartition",
    alias = "GenericFilterer",
    alias = "GenericPartitioner"
)]
pub struct Selector {
    reducer: Reducer,
    scratch: SelectScratch,
    /// The indices, until their number is known.
    indices: GenericDeviceStorage,
}

struct SelectScratch {
    flags: GenericDeviceStorage,
    /// How many each group of a device has selected.
    counts: GenericDeviceStorage,
}

impl Selector {
    /// A selector whose work goes on `queue`.
    pub fn new(queue: &RunQueue) -> Result<Self> {
        let [flags, counts, indices] = [(); 3].map(|()| GenericDeviceStorage::new(queue));
        Ok(Self {
            reducer: Reducer::new(queue)?,
            scratch: SelectScratch { flags, counts },
            indices,
        })
    }

    /// The queue that the work goes on.
    pub fn queue(&self) -> &RunQueue {
        self.reducer.queue()
    }

    /// The indices that pass the test, as a list that stays on the device. For a box of several
    /// dimensions, those are row-major positions in the box, and not places in an array.
    pub fn indices<D: Domain>(
        &mut self,
        domain: D,
        test: impl Kernel<Index = D::Index, Term = bool>,
    ) -> Result<IndexList> {
        self.lists(&domain, &test).map(|[passing]| passing)
    }

    /// As [`indices`](Self::indices), and then the indices that fail.
    pub fn partition_indices<D: Domain>(
        &mut self,
        domain: D,
        test: impl Kernel<Index = D::Index, Term = bool>,
    ) -> Result<(IndexList, IndexList)> {
        self.lists::<2, D>(&domain, &test).map(Into::into)
    }

    /// Copies the terms whose indices pass the test to the front of the target, and gives their
    /// number. The target has room for all the terms, and the rest of it stays as it is.
    pub fn select<'t, D: Domain, S: Terms<D, Term: Element>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        domain: D,
        terms: impl IntoTerms<D, S>,
        test: impl Kernel<Index = D::Index, Term = bool>,
    ) -> Result<usize> {
        self.compact(target.into(), &domain, &terms.into_terms(), &test, false)
    }

    /// As [`select`](Self::select), and copies the other terms after those, in their order too.
    pub fn partition<'t, D: Domain, S: Terms<D, Term: Element>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        domain: D,
        terms: impl IntoTerms<D, S>,
        test: impl Kernel<Index = D::Index, Term = bool>,
    ) -> Result<usize> {
        self.compact(target.into(), &domain, &terms.into_terms(), &test, true)
    }

    fn compact<D: Domain, T: Element>(
        &mut self,
        target: ArrayViewMut<'_, T>,
        domain: &D,
        terms: &impl Terms<D, Term = T>,
        test: &impl Kernel<Index = D::Index, Term = bool>,
        keeps_rest: bool,
    ) -> Result<usize> {
        let queue = self.reducer.queue();
        let (terms, test) = (terms.supply(domain, queue)?, test.supply(domain, queue)?);
        self.scratch.select(queue, target, &terms, &test, keeps_rest)
    }

    /// The indices that pass, and if `N` is 2 the others.
    fn lists<const N: usize, D: Domain>(
        &mut self,
        domain: &D,
        test: &impl Kernel<Index = D::Index, Term = bool>,
    ) -> Result<[IndexList; N]> {
        let queue = &self.reducer.queue().clone();
        let test = test.supply(domain, queue)?;
        let (region, mut all) = (*test.region(), self.indices.room(test.region().count)?);
        let passing =
            self.scratch.select(queue, (&mut all).into(), &Indices::of(region), &test, N == 2)?;
        let mut lists = [const { None }; N];
        for (list, part) in lists.iter_mut().zip([0..passing, passing..region.count]) {
            let mut indices = NumArray::zeros(queue, part.len())?;
            indices.copy_from(all.view().slice(part))?;
            // SAFETY: the domain repeats no index, and each was moved once.
            *list = Some(unsafe { IndexList::of_unique(&mut self.reducer, indices)? });
        }
        Ok(lists.map(|list| list.expect("there are two parts")))
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selector").field("queue", self.reducer.queue()).finish_non_exhaustive()
    }
}

impl SelectScratch {
    fn select<T: Element>(
        &mut self,
        queue: &RunQueue,
        target: ArrayViewMut<'_, T>,
        terms: &impl Supply<T>,
        test: &impl Supply<bool>,
        keeps_rest: bool,
    ) -> Result<usize> {
        let (count, len) = (terms.region().count, target.len());
        target.span().block_on(queue)?;
        if len < count {
            return Err(invalid(format!(
                "a target of {len} elements has no room for all {count} terms"
            )));
        }
        if let (1, shape @ [_, _, ..]) = (terms.region().rank, target.shape()) {
            return Err(invalid(format!(
                "a selection moves elements, and not the rows of a target of shape {shape:?}: \
                 give its `indices` to `take`"
            )));
        }
        let mut flags = self.flags.room::<u8>(count)?;
        store(queue, &mut flags, test)?;
        terms::run(
            queue,
            terms,
            Compact { queue, flags: flags.view(), counts: &mut self.counts, target, keeps_rest },
        )
    }
}

/// There is a flag of 0 or 1 for each term, and the target has room for all.
struct Compact<'a, 't, T> {
    queue: &'a RunQueue,
    flags: ArrayView<'a, u8>,
    counts: &'a mut GenericDeviceStorage,
    target: ArrayViewMut<'t, T>,
    keeps_rest: bool,
}

impl<T: Element> Algorithm<T> for Compact<'_, '_, T> {
    type Output = usize;

    const ACTIVITY: Activity = Activity::Copy;

    fn name() -> String {
        "select".into()
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<usize> {
        host::compact(self, threads, terms)
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<usize> {
        let Self { queue, flags, counts, target, keeps_rest } = self;
        let moves = device::Moves {
            term: TermType::of::<T>(),
            flags: flags.span(),
            target: target.span(),
            keeps_rest,
        };
        // SAFETY: the target is exclusive, and it and the flags fit the terms.
        unsafe { moves.run(queue, counts, terms, label) }
    }
}
