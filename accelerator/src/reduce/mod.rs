//! Reductions: what the caller sees, the fold on the host, and the fold on a device.

mod device;
mod dot;
mod host;
mod layout;
mod pending;

use std::fmt;
use std::marker::PhantomData;

use isofold_core::{Dot, Reduction, Result};

use self::device::Scratch;
pub(crate) use self::device::text;
use self::pending::Folded;
pub use self::pending::Pending;
use crate::backend::host::Threads;
use crate::program::ProgramKey;
use crate::terms::{self, Algorithm, DeviceTerms, HostTerms, IntoTerms};
use crate::{ArrayView, RunQueue, Terms};

/// Folds arrays, and what kernels return, to the same bits on every device and thread count.
///
/// On OpenCL and CUDA a call returns once the work is queued, and only the accumulator comes back.
/// After its first use of an operator and type, a reducer allocates nothing for them.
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
    scratch: Scratch,
}

impl Reducer {
    /// A reducer whose work goes on `queue`.
    pub fn new(queue: &RunQueue) -> Result<Self> {
        Ok(Self { queue: queue.clone(), scratch: Scratch::new(queue) })
    }

    /// The queue that the work goes on.
    pub fn queue(&self) -> &RunQueue {
        &self.queue
    }

    /// Reduces the terms in `domain` to a final value. A tuple of operators shares one pass.
    ///
    /// The domain of an array is a range of its elements in memory order (`..` for all), a box
    /// with a range for each of its dimensions, or an [`IndexList`](crate::IndexList). A reduction takes 2^48 terms at most.
    #[doc(alias = "applySum", alias = "applyMin", alias = "applyMax", alias = "applyWithIndex")]
    #[doc(alias = "applySumWithIndex", alias = "applyMinWithIndex", alias = "applyMaxWithIndex")]
    pub fn reduce<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<Pending<'_, R::Output>> {
        Ok(Fold::<_, R>::new(self, true).of(&domain, &terms.into_terms())?.into_output(self))
    }

    /// As [`reduce`](Self::reduce), but gives the partial, which merges with those of other ranks
    /// or other calls with no rounding.
    pub fn partial<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        _operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<Pending<'_, R::Partial>> {
        Ok(Fold::<_, R>::new(self, false).of(&domain, &terms.into_terms())?.into_partial(self))
    }

    /// The [`Sum`](isofold_core::Sum) of the products `a[i] * b[i]`, each rounded as that is.
    /// Unequal lengths are an error.
    pub fn dot<'a, 'b, T: Dot>(
        &mut self,
        a: impl Into<ArrayView<'a, T>>,
        b: impl Into<ArrayView<'b, T>>,
    ) -> Result<Pending<'_, T>> {
        Ok(Fold::new(self, true).of_products(a.into(), b.into())?.into_output(self))
    }

    /// As [`dot`](Self::dot), but gives the partial.
    pub fn partial_dot<'a, 'b, T: Dot>(
        &mut self,
        a: impl Into<ArrayView<'a, T>>,
        b: impl Into<ArrayView<'b, T>>,
    ) -> Result<Pending<'_, T::PartialSum>> {
        Ok(Fold::new(self, false).of_products(a.into(), b.into())?.into_partial(self))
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
    scratch: &'a mut Scratch,
    /// Whether the final value will do, which is sometimes quicker to find than the partial.
    may_finish: bool,
    types: PhantomData<(T, R)>,
}

impl<'a, T, R> Fold<'a, T, R> {
    fn new(reducer: &'a mut Reducer, may_finish: bool) -> Self {
        let Reducer { queue, scratch } = reducer;
        Self { queue, scratch, may_finish, types: PhantomData }
    }
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>> Fold<'_, T, R> {
    fn of<D>(self, domain: &D, terms: &impl Terms<D, Term = T>) -> Result<Folded<T, R>> {
        terms::run(self.queue, &terms.supply(domain, self.queue)?, self)
    }
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>> Algorithm<T> for Fold<'_, T, R> {
    type Output = Folded<T, R>;

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<Folded<T, R>> {
        require_countable(terms.count())?;
        match terms.stored() {
            Some((values, ids)) => self.of_slice(threads, values, ids),
            None => self.of_computed(threads, terms),
        }
    }

    fn on_device(self, terms: &dyn DeviceTerms) -> Result<Folded<T, R>> {
        require_countable(terms.region().count)?;
        let key = ProgramKey::of::<(T, R)>();
        self.scratch.launch(self.queue, key, R::parts, terms).map(Folded::Queued)
    }
}

/// Past this a device's groups could overflow their accumulators. The host keeps to it too.
fn require_countable(count: usize) -> Result<()> {
    if count <= 1 << 48 {
        return Ok(());
    }
    Err(crate::invalid(format!("cannot reduce {count} terms; the limit is 2^48")))
}
