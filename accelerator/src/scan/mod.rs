//! Scans: the result of an operator for each prefix of the terms.

mod device;
mod host;

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use isofold_core::internal::{Unqualified, with_start_words};
use isofold_core::{Reduction, Result, Summand};
use isofold_profile::Activity;

use self::device::DeviceScan;
use crate::backend::host::Threads;
use crate::queue::Label;
use crate::terms::{self, Algorithm, DeviceTerms, Effect, HostTerms, IntoTerms, Supply, TermType};
use crate::{ArrayViewMut, GenericDeviceStorage, RunQueue, Scattering, Terms, invalid};

/// Finds the running `Sum`, `Min` or `Max` of arrays, and of what kernels return.
///
/// Each prefix of floats is its true sum, rounded once. The host does not wait, and after its first
/// use of a type and a size a scanner allocates nothing. A kernel that gives the terms has no output,
/// since it may run more than once for an index.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner, Scanner};
/// # use isofold_core::Sum;
/// let queue = Runner::host()?.queue()?;
/// let terms = NumArray::from_slice(&queue, &[0.5, 1e100, -1e100])?;
/// let mut sums = NumArray::zeros(&queue, 3)?;
/// Scanner::new(&queue)?.inclusive(&mut sums, Sum, .., &terms)?;
/// assert_eq!(sums.to_vec()?, [0.5, 1e100, 0.5]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[doc(alias = "DeviceScan", alias = "parallel_scan", alias = "cumsum")]
pub struct Scanner {
    queue: RunQueue,
    /// The partial of each group's or thread's terms.
    carries: GenericDeviceStorage,
    start: GenericDeviceStorage,
}

impl Scanner {
    /// A scanner whose work goes on `queue`.
    pub fn new(queue: &RunQueue) -> Result<Self> {
        let [carries, start] = [(); 2].map(|()| GenericDeviceStorage::new(queue));
        Ok(Self { queue: queue.clone(), carries, start })
    }

    /// The queue that the work goes on.
    pub fn queue(&self) -> &RunQueue {
        &self.queue
    }

    /// Sets element `p` of the target to the result for the domain's terms up to and including
    /// position `p`. The target has an element for each term.
    pub fn inclusive<'t, D, S: Terms<D, Term: Summand>, R: Scanning<S::Term>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        self.scan::<_, _, R>(target.into(), false, None, &domain, &terms.into_terms())
    }

    /// As [`inclusive`](Self::inclusive), without each position's own term. A target with one more
    /// element also gets the total, so counts become offsets.
    ///
    /// ```
    /// # use isofold_accelerator::{NumArray, Runner, Scanner};
    /// # use isofold_core::Sum;
    /// let queue = Runner::host()?.queue()?;
    /// let (counts, mut offsets) = (NumArray::from_slice(&queue, &[2, 0, 3])?, NumArray::zeros(&queue, 4)?);
    /// Scanner::new(&queue)?.exclusive(&mut offsets, Sum, .., &counts)?;
    /// assert_eq!(offsets.to_vec()?, [0, 2, 2, 5]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    pub fn exclusive<'t, D, S: Terms<D, Term: Summand>, R: Scanning<S::Term>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        self.scan::<_, _, R>(target.into(), true, None, &domain, &terms.into_terms())
    }

    /// As [`inclusive`](Self::inclusive), after the terms of a partial, such as those of the lower
    /// ranks. On a device it waits while the partial is copied there.
    pub fn inclusive_from<'t, D, S: Terms<D, Term: Summand>, R: Scanning<S::Term>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        _operator: R,
        start: R::Partial,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        self.scan::<_, _, R>(target.into(), false, Some(start), &domain, &terms.into_terms())
    }

    /// As [`exclusive`](Self::exclusive), after the terms of a partial.
    pub fn exclusive_from<'t, D, S: Terms<D, Term: Summand>, R: Scanning<S::Term>>(
        &mut self,
        target: impl Into<ArrayViewMut<'t, S::Term>>,
        _operator: R,
        start: R::Partial,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        self.scan::<_, _, R>(target.into(), true, Some(start), &domain, &terms.into_terms())
    }

    fn scan<T: Summand, D, R: Scanning<T>>(
        &mut self,
        target: ArrayViewMut<'_, T>,
        is_exclusive: bool,
        start: Option<R::Partial>,
        domain: &D,
        terms: &impl Terms<D, Term = T>,
    ) -> Result<()> {
        let Self { queue, carries, start: start_words } = self;
        let (terms, len) = (terms.supply(domain, queue)?, target.len());
        let count = terms.region().count;
        if len != count && !(is_exclusive && len == count + 1) {
            let more = if is_exclusive { ", or one more for the total" } else { "" };
            return Err(invalid(format!(
                "a scan of {count} terms needs a target of as many elements{more}, and not {len}"
            )));
        }
        let scan = Scan::<T, R> {
            queue,
            carries,
            start_words,
            target,
            is_exclusive,
            start,
            operator: PhantomData,
        };
        terms::run(queue, &terms, scan)
    }
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scanner").field("queue", &self.queue).finish_non_exhaustive()
    }
}

/// The operators of a [`Scanner`]: `Sum`, `Min` and `Max`.
#[diagnostic::on_unimplemented(message = "a scan is by `Sum`, `Min` or `Max`, and not `{Self}`")]
pub trait Scanning<T>: Scattering + Reduction<T, Output = T> {}

#[diagnostic::do_not_recommend]
impl<T, R: Scattering + Reduction<T, Output = T>> Scanning<T> for R {}

/// The target has an element for each term, or if the scan is exclusive perhaps one more.
struct Scan<'a, 't, T, R: Reduction<T>> {
    queue: &'a RunQueue,
    carries: &'a mut GenericDeviceStorage,
    start_words: &'a mut GenericDeviceStorage,
    target: ArrayViewMut<'t, T>,
    /// An exclusive scan is the start's result, and then an inclusive scan.
    is_exclusive: bool,
    start: Option<R::Partial>,
    operator: PhantomData<R>,
}

impl<T: Summand, R: Scanning<T>> Algorithm<T> for Scan<'_, '_, T, R> {
    type Output = ();

    const ACTIVITY: Activity = Activity::Reduction;
    const EFFECT: Effect = Effect::None;

    fn name() -> String {
        format!("scan by {} of {}", Unqualified(type_name::<R>()), Unqualified(type_name::<T>()))
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        host::scan(self, threads, terms)
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        let start = self.start.map(|start| {
            with_start_words::<T, R, _>(start, |words| {
                self.start_words.room(words.len())?.copy_from_slice(words)
            })
        });
        let scan = DeviceScan {
            term: TermType::of::<T>(),
            operator: R::OPERATOR,
            identity: with_start_words::<T, R, _>(R::identity(), |words| words[0]),
            start: start.transpose()?.map(|()| self.start_words.span()),
            target: self.target.span(),
            len: self.target.len(),
            is_exclusive: self.is_exclusive,
        };
        // SAFETY: the target is exclusive, and fits the terms, which have no effect.
        unsafe { scan.run(self.queue, self.carries, terms, label) }
    }
}
