//! Many results in one call: of segments, along axes, and of rows times a vector.

mod device;
mod host;
mod segments;

use isofold_core::internal::Axes;
use isofold_core::{Dot, Reduction, Result, Sum, Summand};
use isofold_profile::Activity;

use self::device::ManyOutput;
use self::host::{IntoCells, IntoTargets, Sink};
pub use self::segments::Segments;
use super::{Fold, Reducer, require_countable, targets};
use crate::backend::host::Threads;
use crate::queue::Label;
use crate::terms::{
    self, Algorithm, DeviceTerms, Effect, HostTerms, IntoTerms, Region, RowProducts, Supply,
};
use crate::{ArrayView, ExactSumArray, RunQueue, Targets, Terms, invalid};

impl Reducer {
    /// Reduces each of the [`Segments`] of the terms into its element of the [`Targets`], on the
    /// device. An empty segment gives the operator's result for no terms. The host does not wait.
    ///
    /// A kernel that gives the terms has no output, since it may run more than once for an index.
    ///
    /// ```
    /// # use isofold_accelerator::{NumArray, Reducer, Runner, Segments};
    /// # use isofold_core::Sum;
    /// let queue = Runner::host()?.queue()?;
    /// let terms = NumArray::from_slice(&queue, &[1e100, 0.5, -1e100, 7.0])?;
    /// let (rows, mut sums) = (Segments::new(&queue, &[0, 3, 3, 4])?, NumArray::zeros(&queue, 3)?);
    /// Reducer::new(&queue)?.reduce_segments(&mut sums, Sum, &rows, .., &terms)?;
    /// assert_eq!(sums.to_vec()?, [0.5, 0.0, 7.0]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    pub fn reduce_segments<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        targets: impl Targets<R::Output>,
        _operator: R,
        segments: &Segments,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        let (fold, terms) = (Fold::<_, R>::new(self), terms.into_terms());
        let terms = terms.supply(&domain, fold.queue)?;
        fold.of_many(Rounded(targets), Grouping::Segments(segments), &terms)
    }

    /// Reduces a box along some of its `axes`, as NumPy's `axis` does. The [`Targets`] have an
    /// element for each index of the box's other axes, in row-major order. The rest is as for
    /// [`reduce_segments`](Self::reduce_segments).
    ///
    /// ```
    /// # use isofold_accelerator::{NumArray, Reducer, Runner};
    /// # use isofold_core::Max;
    /// let queue = Runner::host()?.queue()?;
    /// let field = NumArray::from_slice(&queue, &[1, 9, 3, 7, 5, 6])?.reshape([2, 3])?;
    /// let mut tops = NumArray::zeros(&queue, 2)?;
    /// Reducer::new(&queue)?.reduce_along(&mut tops, Max, &[0], [0..2, 1..3], &field)?;
    /// assert_eq!(tops.to_vec()?, [9, 6]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    #[doc(alias = "axis")]
    pub fn reduce_along<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        targets: impl Targets<R::Output>,
        _operator: R,
        axes: &[usize],
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        let (fold, terms) = (Fold::<_, R>::new(self), terms.into_terms());
        let terms = terms.supply(&domain, fold.queue)?;
        fold.of_many(Rounded(targets), Grouping::along(axes, terms.region())?, &terms)
    }

    /// The [`dot`](Self::dot) of each entry of the first dimension of `rows` with `vector`, into its
    /// element of the target, as GMRES needs. The host does not wait.
    #[doc(alias = "VecMDot", alias = "gemv")]
    pub fn reduce_dots<'a, 'b, T: Dot>(
        &mut self,
        target: impl Targets<T>,
        rows: impl Into<ArrayView<'a, T>>,
        vector: impl Into<ArrayView<'b, T>>,
    ) -> Result<()> {
        let terms = RowProducts::new(rows.into(), vector.into())?;
        Fold::<_, Sum>::new(self).of_many(
            Rounded(target),
            Grouping::of_rows(&terms.region)?,
            &terms,
        )
    }

    /// As [`reduce_segments`](Self::reduce_segments) by `Sum`, but adds to unrounded sums. With
    /// floats it waits for the device once.
    pub fn add_segments<D, S: Terms<D, Term: Summand>>(
        &mut self,
        sums: &mut ExactSumArray<S::Term>,
        segments: &Segments,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        let (fold, terms) = (Fold::new(self), terms.into_terms());
        let terms = terms.supply(&domain, fold.queue)?;
        fold.of_many(sums, Grouping::Segments(segments), &terms)
    }

    /// As [`reduce_along`](Self::reduce_along) by `Sum`, but adds to unrounded sums.
    pub fn add_along<D, S: Terms<D, Term: Summand>>(
        &mut self,
        sums: &mut ExactSumArray<S::Term>,
        axes: &[usize],
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<()> {
        let (fold, terms) = (Fold::new(self), terms.into_terms());
        let terms = terms.supply(&domain, fold.queue)?;
        fold.of_many(sums, Grouping::along(axes, terms.region())?, &terms)
    }

    /// As [`reduce_dots`](Self::reduce_dots), but adds to unrounded sums.
    pub fn add_dots<'a, 'b, T: Dot + Summand>(
        &mut self,
        sums: &mut ExactSumArray<T>,
        rows: impl Into<ArrayView<'a, T>>,
        vector: impl Into<ArrayView<'b, T>>,
    ) -> Result<()> {
        let terms = RowProducts::new(rows.into(), vector.into())?;
        Fold::new(self).of_many(sums, Grouping::of_rows(&terms.region)?, &terms)
    }
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>> Fold<'_, T, R> {
    fn of_many(
        self,
        outlet: impl Outlet<T, R>,
        grouping: Grouping<'_>,
        terms: &impl Supply<T>,
    ) -> Result<()> {
        let (fold, count) = (self, terms.region().count);
        require_countable(count)?;
        if let Grouping::Segments(segments) = grouping {
            segments.require_within(fold.queue, count)?;
        }
        outlet.require_fit(fold.queue, grouping.results())?;
        terms::run(fold.queue, terms, FoldMany { fold, grouping: &grouping, outlet })
    }
}

/// Which result each position belongs to.
#[expect(clippy::large_enum_variant, reason = "a call makes one, and allocates nothing")]
enum Grouping<'a> {
    Segments(&'a Segments),
    Axes {
        axes: Axes,
        /// Whether all results read the same memory at the same step, so are best taken together.
        shares_reads: bool,
    },
}

impl Grouping<'_> {
    fn along(axes: &[usize], region: &Region<'_>) -> Result<Self> {
        Ok(Self::Axes {
            axes: Axes::new(&region.extents[..region.rank], axes)?,
            shares_reads: false,
        })
    }

    fn of_rows(region: &Region<'_>) -> Result<Self> {
        Ok(Self::Axes { axes: Axes::new(&region.end[..2], &[1])?, shares_reads: true })
    }

    fn results(&self) -> usize {
        match self {
            Self::Segments(segments) => segments.len(),
            Self::Axes { axes, .. } => axes.kept.count(),
        }
    }
}

/// Where the results go. It is exclusive.
trait Outlet<T, R: Reduction<T>> {
    fn require_fit(&self, queue: &RunQueue, results: usize) -> Result<()>;

    fn on_host(&self, queue: &RunQueue) -> Result<impl Sink<T, R>>;

    fn on_device(&self, run: &mut dyn FnMut(ManyOutput<'_>) -> Result<()>) -> Result<()>;
}

struct Rounded<A>(A);

impl<T, R: Reduction<T>, A: Targets<R::Output>> Outlet<T, R> for Rounded<A> {
    fn require_fit(&self, queue: &RunQueue, results: usize) -> Result<()> {
        targets::require_fit(queue, &self.0, results)
    }

    fn on_host(&self, queue: &RunQueue) -> Result<impl Sink<T, R>> {
        self.0.on_host(queue).map(IntoTargets)
    }

    fn on_device(&self, run: &mut dyn FnMut(ManyOutput<'_>) -> Result<()>) -> Result<()> {
        run(ManyOutput::Targets(&|visit| self.0.arrays(visit)))
    }
}

impl<T: Summand> Outlet<T, Sum> for &mut ExactSumArray<T> {
    fn require_fit(&self, queue: &RunQueue, results: usize) -> Result<()> {
        self.cell_array().span.block_on(queue)?;
        match self.len() {
            len if len != results => {
                Err(invalid(format!("{len} sums cannot take {results} result(s)")))
            }
            _ => Ok(()),
        }
    }

    fn on_host(&self, queue: &RunQueue) -> Result<impl Sink<T, Sum>> {
        IntoCells::new(queue, self.cell_array())
    }

    fn on_device(&self, run: &mut dyn FnMut(ManyOutput<'_>) -> Result<()>) -> Result<()> {
        run(ManyOutput::Cells(self.cell_array()))
    }
}

/// The outlet has an element for each result, and the terms have no effect.
struct FoldMany<'a, T, R, O> {
    fold: Fold<'a, T, R>,
    grouping: &'a Grouping<'a>,
    outlet: O,
}

impl<T: Copy + Send + Sync + 'static, R: Reduction<T>, O: Outlet<T, R>> Algorithm<T>
    for FoldMany<'_, T, R, O>
{
    type Output = ();

    const ACTIVITY: Activity = Activity::Reduction;
    const EFFECT: Effect = Effect::None;

    fn name() -> String {
        format!("{} for many results", Fold::<T, R>::name())
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        let queue = self.fold.queue;
        // SAFETY: the grouping fits the terms, which have no effect, and the sink fits the grouping.
        unsafe { host::fold(queue, threads, self.grouping, terms, &self.outlet.on_host(queue)?) }
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        let (Fold { queue, scratch, .. }, operation) = (self.fold, Fold::<T, R>::operation());
        // SAFETY: as above.
        self.outlet.on_device(&mut |destination| unsafe {
            device::fold(queue, scratch, operation, self.grouping, terms, destination, &label)
        })
    }
}
