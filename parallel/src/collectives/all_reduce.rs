use std::any::TypeId;

use isofold_core::internal::Merging;
use isofold_core::{Reduction, Result};

use super::buffers::fit_with;
use super::columns::{ColumnTask, RankColumns};
use crate::call::RankCall;
use crate::engine::Task;
use crate::transport::{Combiner, Step, StepPattern};
use crate::tuning::{ALL_TO_ALL_RANKS, ALL_TO_ALL_SLICE_BYTES, PARTIAL_CHUNK_BYTES};
use crate::{OperationKind, Request, World};

impl World {
    /// Reduces each element of `values` over the ranks, and gives the same vector back with the
    /// results. All must have the same length.
    ///
    /// Every rank gets the same bits. A float `Sum` is the true sum over the ranks, rounded once.
    ///
    /// ```
    /// # use isofold_core::{Result, Sum};
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let term = [1e100, 1.0, -1e100][world.rank()];
    /// let sums = world.all_reduce(Sum, vec![term, 0.5])?.wait()?;
    /// assert_eq!(sums, [1.0, 1.5]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias("allReduce", "reduce"))]
    #[track_caller]
    pub fn all_reduce<T, O>(&self, operator: O, values: Vec<T>) -> Result<Request<Vec<T>>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        self.all_reduce_as(RankCall::new(OperationKind::AllReduce), operator, values)
    }

    /// [`all_reduce`](Self::all_reduce) into `results`, which is resized to fit. Yields
    /// `(values, results)`, with `values` as they were.
    #[track_caller]
    pub fn all_reduce_into<T, O>(
        &self,
        operator: O,
        values: Vec<T>,
        results: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        self.all_reduce_into_as(RankCall::new(OperationKind::AllReduce), operator, values, results)
    }

    /// [`all_reduce`](Self::all_reduce) of one value: a number, a partial, or a tuple of them in
    /// one message. It allocates nothing after its first use.
    ///
    /// For a sum that does not depend on the number of ranks, send the `ExactSum` of the local
    /// terms and not its value.
    ///
    /// ```
    /// # use isofold_core::{ExactSum, Min, Result, Sum};
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let energy: ExactSum<f64> = [0.1, 0.2].into_iter().collect();
    /// let step = 1.0 + world.rank() as f64;
    /// let (energy, step) = world.all_reduce_one((Sum, Min), (energy, step))?.wait()?;
    /// assert_eq!((energy.value(), step), (0.9, 1.0));
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    #[inline]
    pub fn all_reduce_one<T, O>(&self, operator: O, value: T) -> Result<Request<T>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        let _ = operator;
        self.start_on_one::<AllReduce<T, O>>(
            RankCall::new(OperationKind::AllReduce).reducing::<T, O>(),
            &value,
        )
    }

    #[inline]
    pub(crate) fn all_reduce_as<T, O>(
        &self,
        call: RankCall,
        _: O,
        values: Vec<T>,
    ) -> Result<Request<Vec<T>>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        self.start_on_array::<AllReduce<T, O>>(call.reducing::<T, O>(), values)
    }

    pub(super) fn all_reduce_into_as<T, O>(
        &self,
        call: RankCall,
        _: O,
        values: Vec<T>,
        results: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        self.start_on_copy::<AllReduce<T, O>, T>(call.reducing::<T, O>(), values, results)
    }
}

/// What the latest step brings.
#[derive(Clone, Copy)]
enum ReduceStage {
    Results,
    AllColumns,
    OwnColumns,
    /// The merged partials of the chunk that starts here.
    Partials {
        start: usize,
    },
}

struct AllReduce<T: 'static, O: Reduction<T>> {
    columns: RankColumns<T>,
    partials: Vec<O::Partial>,
    stage: ReduceStage,
}

impl<T, O: Reduction<T>> Default for AllReduce<T, O> {
    fn default() -> Self {
        Self { columns: RankColumns::default(), partials: Vec::new(), stage: ReduceStage::Results }
    }
}

impl<T: Copy, O: Reduction<T, Output = T>> AllReduce<T, O> {
    fn first_stage(&self) -> ReduceStage {
        let RankColumns { size, values, .. } = &self.columns;
        let few_long_messages = (*size <= ALL_TO_ALL_RANKS && values.len() > 1)
            || size_of_val(&values[..]) / size >= ALL_TO_ALL_SLICE_BYTES;
        match O::MERGING {
            // One rank's terms meet no merge, but their NaNs must still become canonical.
            _ if *size == 1 => ReduceStage::AllColumns,
            Merging::Associative => ReduceStage::Results,
            _ if self.columns.is_small() => ReduceStage::AllColumns,
            Merging::Exact if !few_long_messages => ReduceStage::Partials { start: 0 },
            _ if values.len() == 1 => ReduceStage::AllColumns,
            _ => ReduceStage::OwnColumns,
        }
    }

    fn merge_chunk(&mut self, start: usize) -> Result<Step<'_>> {
        let terms = &self.columns.values[start..];
        let len = terms.len().min((PARTIAL_CHUNK_BYTES / size_of::<O::Partial>()).max(1));
        fit_with(&mut self.partials, len, O::identity)?;
        for (partial, term) in self.partials.iter_mut().zip(terms) {
            *partial = O::identity();
            O::add(partial, term, 0);
        }
        self.stage = ReduceStage::Partials { start };
        Ok(Step::in_place(StepPattern::AllReduce(Combiner::of::<T, O>()), &mut self.partials))
    }
}

impl<T: Copy, O: Reduction<T, Output = T>> ColumnTask for AllReduce<T, O> {
    type Term = T;

    fn columns(&mut self) -> &mut RankColumns<T> {
        &mut self.columns
    }

    #[inline]
    fn first_step(&mut self) -> Result<Step<'_>> {
        self.stage = self.first_stage();
        match self.stage {
            ReduceStage::Results => {
                assert_eq!(TypeId::of::<O::Partial>(), TypeId::of::<T>());
                Ok(Step::in_place(
                    StepPattern::AllReduce(Combiner::of::<T, O>()),
                    &mut self.columns.values,
                ))
            }
            ReduceStage::AllColumns => self.columns.gather(),
            ReduceStage::OwnColumns => self.columns.transpose(),
            ReduceStage::Partials { start } => self.merge_chunk(start),
        }
    }

    fn conclude(&mut self) {
        let columns = &mut self.columns;
        match self.stage {
            ReduceStage::Results => {}
            ReduceStage::AllColumns => columns.reduce::<O>(columns.size, 0..columns.values.len()),
            ReduceStage::OwnColumns => {
                columns.reduce::<O>(columns.size, columns.slice(columns.rank))
            }
            ReduceStage::Partials { start } => {
                for (value, partial) in columns.values[start..].iter_mut().zip(&self.partials) {
                    *value = O::finish(partial);
                }
            }
        }
    }
}

impl<T: Copy, O: Reduction<T, Output = T>> Task for AllReduce<T, O> {
    fn has_next_step(&self) -> bool {
        match self.stage {
            ReduceStage::Results | ReduceStage::AllColumns => false,
            ReduceStage::OwnColumns => true,
            ReduceStage::Partials { start } => {
                start + self.partials.len() < self.columns.values.len()
            }
        }
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        self.conclude();
        if let ReduceStage::Partials { start } = self.stage {
            return self.merge_chunk(start + self.partials.len());
        }
        self.stage = ReduceStage::Results;
        Ok(Step::in_place(
            StepPattern::AllGatherVariable(&self.columns.slices),
            &mut self.columns.values,
        ))
    }
}
