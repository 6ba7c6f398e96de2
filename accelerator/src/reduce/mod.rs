//! Reductions: what the caller sees, the fold on the host, and the fold on a device.

mod device;
mod dot;
mod host;
mod layout;
mod many;
mod pending;
mod result_buffer;
mod targets;
mod total;

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use isofold_core::internal::Unqualified;
use isofold_core::{Dot, Reduction, Result};
use isofold_profile::Activity;

pub(crate) use self::device::text;
use self::device::{FoldOperation, FoldScratch};
pub(crate) use self::layout::{GROUP_SUM_CODE, SUM_WORDS};
pub use self::many::Segments;
use self::pending::Folded;
pub use self::pending::Pending;
use crate::array::HostTargets;
use crate::backend::host::Threads;
use crate::program::ProgramKey;
use crate::queue::Label;
use crate::terms::{self, Algorithm, DeviceTerms, HostTerms, IntoTerms};
use crate::{ArrayView, RunQueue, Targets, Terms};

/// Folds arrays, and what kernels return, to the same bits on every device and thread count.
///
/// On OpenCL and CUDA a call returns once the work is queued, and only the accumulator comes back.
/// Any number of results may be in flight. After its first use of an operator and type, with as many
/// in flight, a reducer allocates nothing for them.
///
/// ```
/// # use isofold_accelerator::{NumArray, Reducer, Runner};
/// # use isofold_core::{Max, MinLoc, Sum};
/// let queue = Runner::host()?.queue()?;
/// let field = NumArray::from_slice(&queue, &[3.0, -1.0, 4.0, -1.0])?;
/// let mut reducer = Reducer::new(&queue)?;
/// assert_eq!(reducer.reduce((Sum, Max), .., &field)?.wait()?, (5.0, 4.0));
/// assert_eq!(reducer.reduce(MinLoc, 2.., field.ids_from(100))?.wait()?.id, 103);
/// assert_eq!(reducer.dot(&field, &field)?.wait()?, 27.0);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[doc(alias = "GenericReducer")]
pub struct Reducer {
    queue: RunQueue,
    scratch: FoldScratch,
}

impl Reducer {
    /// A reducer whose work goes on `queue`.
    pub fn new(queue: &RunQueue) -> Result<Self> {
        Ok(Self { queue: queue.clone(), scratch: FoldScratch::new(queue) })
    }

    /// The queue that the work goes on.
    pub fn queue(&self) -> &RunQueue {
        &self.queue
    }

    /// Reduces the terms in `domain` to a final value. A tuple of operators shares one pass.
    ///
    /// The domain of an array is a range of its elements in memory order (`..` for all), a box
    /// with a range for each of its dimensions, or an [`IndexList`](crate::IndexList).
    /// A reduction takes 2^48 terms at most.
    #[doc(alias = "applySum", alias = "applyMin", alias = "applyMax", alias = "applyWithIndex")]
    #[doc(alias = "applySumWithIndex", alias = "applyMinWithIndex", alias = "applyMaxWithIndex")]
    pub fn reduce<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<Pending<'static, R::Output>> {
        Ok(Fold::<_, R>::new(self).of(&domain, &terms.into_terms())?.into_output(&self.queue))
    }

    /// As [`reduce`](Self::reduce), but rounds on the device, and leaves the result there for later
    /// kernels. The host does not wait. Each of the [`Targets`] has one element.
    ///
    /// ```
    /// # use isofold_accelerator::{DeviceStorage, NumArray, Reducer, Runner, kernel};
    /// # use isofold_core::Sum;
    /// #[kernel]
    /// fn normalize(_i: usize, x: &mut f64, total: &f64) {
    ///     *x /= *total;
    /// }
    ///
    /// let queue = Runner::host()?.queue()?;
    /// let mut x = NumArray::from_slice(&queue, &[1.0, 3.0])?;
    /// let mut total = DeviceStorage::new(&queue)?;
    /// Reducer::new(&queue)?.reduce_into(&mut total, Sum, .., &x)?;
    /// queue.launch(0..2, normalize(&mut x, &total))?;
    /// assert_eq!(x.to_vec()?, [0.25, 0.75]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    #[doc(alias = "d_out")]
    pub fn reduce_into<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        targets: impl Targets<R::Output>,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        let (fold, terms) = (Fold::<_, R>::new(self), terms.into_terms());
        targets::require_fit(fold.queue, &targets, 1)?;
        terms::run(fold.queue, &terms.supply(&domain, fold.queue)?, FoldInto { fold, targets })
    }

    /// As [`reduce`](Self::reduce), but gives the partial, which merges with those of other ranks
    /// or other calls with no rounding.
    pub fn partial<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<Pending<'static, R::Partial>> {
        Ok(Fold::<_, R>::for_partial(self)
            .of(&domain, &terms.into_terms())?
            .into_partial(&self.queue))
    }

    /// The [`Sum`](isofold_core::Sum) of the products `a[i] * b[i]`, each rounded as that is.
    /// Unequal lengths are an error.
    pub fn dot<'a, 'b, T: Dot>(
        &mut self,
        a: impl Into<ArrayView<'a, T>>,
        b: impl Into<ArrayView<'b, T>>,
    ) -> Result<Pending<'static, T>> {
        Ok(Fold::new(self).of_products(a.into(), b.into())?.into_output(&self.queue))
    }

    /// As [`dot`](Self::dot), but gives the partial.
    pub fn partial_dot<'a, 'b, T: Dot>(
        &mut self,
        a: impl Into<ArrayView<'a, T>>,
        b: impl Into<ArrayView<'b, T>>,
    ) -> Result<Pending<'static, T::PartialSum>> {
        Ok(Fold::for_partial(self).of_products(a.into(), b.into())?.into_partial(&self.queue))
    }
}

impl fmt::Debug for Reducer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reducer").field("queue", &self.queue).finish_non_exhaustive()
    }
}

/// One reduction by `R` that waits for its terms, on the host or on a device.
struct Fold<'a, T, R> {
    queue: &'a RunQueue,
    scratch: &'a mut FoldScratch,
    /// Whether the final value will do, which is sometimes quicker to find than the partial.
    may_finish: bool,
    types: PhantomData<(T, R)>,
}

impl<'a, T, R> Fold<'a, T, R> {
    fn new(reducer: &'a mut Reducer) -> Self {
        let Reducer { queue, scratch } = reducer;
        Self { queue, scratch, may_finish: true, types: PhantomData }
    }

    fn for_partial(reducer: &'a mut Reducer) -> Self {
        Self { may_finish: false, ..Self::new(reducer) }
    }
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>> Fold<'_, T, R> {
    fn operation() -> FoldOperation {
        FoldOperation { key: ProgramKey::of::<(T, R)>(), parts: R::parts }
    }

    fn of<D>(self, domain: &D, terms: &impl Terms<D, Term = T>) -> Result<Folded<T, R>> {
        terms::run(self.queue, &terms.supply(domain, self.queue)?, self)
    }
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>> Algorithm<T> for Fold<'_, T, R> {
    type Output = Folded<T, R>;

    const ACTIVITY: Activity = Activity::Reduction;

    fn name() -> String {
        format!("{} of {}", Unqualified(type_name::<R>()), Unqualified(type_name::<T>()))
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<Folded<T, R>> {
        require_countable(terms.count())?;
        match terms.stored() {
            Some((values, ids)) => self.of_slice(threads, values, ids),
            None => self.of_computed(threads, terms),
        }
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<Folded<T, R>> {
        require_countable(terms.region().count)?;
        let launch = || self.scratch.launch(self.queue, Self::operation(), terms, label);
        self.queue.watching(launch).map(Folded::Queued)
    }
}

/// A fold whose result stays where it runs. The targets have one element each.
struct FoldInto<'a, T, R, A> {
    fold: Fold<'a, T, R>,
    targets: A,
}

impl<T, R, A> Algorithm<T> for FoldInto<'_, T, R, A>
where
    T: Copy + Send + Sync + 'static,
    R: Reduction<T>,
    A: Targets<R::Output>,
{
    type Output = ();

    const ACTIVITY: Activity = Activity::Reduction;

    fn name() -> String {
        Fold::<T, R>::name()
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        let (queue, targets) = (self.fold.queue, self.targets.on_host(self.fold.queue)?);
        let result = self.fold.on_host(threads, terms)?.into_output(queue).wait()?;
        // SAFETY: `self` holds the targets, which have this element.
        unsafe { targets.store(0, result) };
        Ok(())
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        require_countable(terms.region().count)?;
        let (Fold { queue, scratch, .. }, operation) = (self.fold, Fold::<T, R>::operation());
        scratch.launch_into(queue, operation, terms, &|visit| self.targets.arrays(visit), label)
    }
}

/// Past this a device's groups could overflow their accumulators. The host keeps to it too.
fn require_countable(count: usize) -> Result<()> {
    if count <= 1 << 48 {
        return Ok(());
    }
    Err(crate::invalid(format!("cannot reduce {count} terms; the limit is 2^48")))
}
