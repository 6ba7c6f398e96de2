//! What reductions and scans share. Think of the ranks' arrays as the rows of a table: each result
//! comes from one column, so some rank has to see that column whole.

use std::mem::take;
use std::ops::Range;

use isofold_core::{Reduction, Result};

use super::buffers::{fit_with, segment};
use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::{Segment, Step, StepPattern};
use crate::tuning::GATHERED_TERMS_BYTES;
use crate::{Request, World};

pub(super) struct RankColumns<T: 'static> {
    pub(super) rank: usize,
    pub(super) size: usize,
    /// This rank's terms, and in the end its results.
    pub(super) values: Vec<T>,
    /// The caller's terms, where `values` began as a copy of them.
    original: Vec<T>,
    /// A row from each rank, of the columns that this rank works on.
    pub(super) table: Vec<T>,
    /// The columns that each rank works on, as parts of `values`.
    pub(super) slices: Vec<Segment>,
    /// The rows of `table`.
    pub(super) rows: Vec<Segment>,
    /// Empty between calls. Kept for its capacity.
    spare_rows: Vec<&'static [T]>,
}

impl<T> Default for RankColumns<T> {
    fn default() -> Self {
        Self {
            rank: 0,
            size: 0,
            values: Vec::new(),
            original: Vec::new(),
            table: Vec::new(),
            slices: Vec::new(),
            rows: Vec::new(),
            spare_rows: Vec::new(),
        }
    }
}

impl<T: Copy> RankColumns<T> {
    /// Whether the whole table is small enough for every rank to take it.
    pub(super) fn is_small(&self) -> bool {
        size_of_val(&self.values[..]).saturating_mul(self.size) <= GATHERED_TERMS_BYTES
    }

    /// Brings every column to every rank.
    pub(super) fn gather(&mut self) -> Result<Step<'_>> {
        fit_with(&mut self.table, self.values.len() * self.size, || self.values[0])?;
        Ok(Step::new(StepPattern::AllGather, &self.values, &mut self.table))
    }

    /// The columns that `rank` works on after [`transpose`](Self::transpose).
    pub(super) fn slice(&self, rank: usize) -> Range<usize> {
        let len = self.values.len();
        let edge = |rank: usize| len.min(rank * len.div_ceil(self.size));
        edge(rank)..edge(rank + 1)
    }

    /// Brings each rank its slice of the columns.
    pub(super) fn transpose(&mut self) -> Result<Step<'_>> {
        let width = self.slice(self.rank).len();
        fit_with(&mut self.table, width * self.size, || self.values[0])?;
        self.slices.clear();
        self.rows.clear();
        for rank in 0..self.size {
            self.slices.push(segment::<T>(rank, self.slice(rank)));
            self.rows.push(segment::<T>(rank, rank * width..(rank + 1) * width));
        }
        let pattern = StepPattern::Exchange { sends: &self.slices, receives: &self.rows };
        Ok(Step::new(pattern, &self.values, &mut self.table))
    }

    /// Reduces the first `rows` of the table into the `columns` of `values` that it holds.
    pub(super) fn reduce<O: Reduction<T, Output = T>>(
        &mut self,
        rows: usize,
        columns: Range<usize>,
    ) {
        if columns.is_empty() {
            return;
        }
        let mut list: Vec<&[T]> = take(&mut self.spare_rows);
        list.extend(self.table.chunks_exact(columns.len()).take(rows));
        O::reduce_columns(&list, &mut self.values[columns]);
        list.clear();
        // SAFETY: only a lifetime changes, and the vector holds no reference.
        self.spare_rows = unsafe { std::mem::transmute::<Vec<&[T]>, Vec<&'static [T]>>(list) };
    }
}

/// An operation that turns the ranks' arrays into an array of the same length on each.
pub(super) trait ColumnTask: Task + Default {
    type Term: Copy + 'static;

    fn columns(&mut self) -> &mut RankColumns<Self::Term>;

    fn first_step(&mut self) -> Result<Step<'_>>;

    /// Works on what the last step brought.
    fn conclude(&mut self);
}

/// Runs `K` on the caller's vector, or with `ONE` on a value in a vector that the task keeps. The
/// two are different tasks, so that neither takes the other's vector.
#[derive(Default)]
struct ColumnForm<K, const ONE: bool>(K);

impl<K: ColumnTask, const ONE: bool> Task for ColumnForm<K, ONE> {
    fn has_next_step(&self) -> bool {
        self.0.has_next_step()
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        self.0.next_step()
    }
}

impl<K: ColumnTask> Yields<Vec<K::Term>> for ColumnForm<K, false> {
    fn finish(&mut self) -> Vec<K::Term> {
        self.0.conclude();
        take(&mut self.0.columns().values)
    }
}

impl<K: ColumnTask> Yields<(Vec<K::Term>, Vec<K::Term>)> for ColumnForm<K, false> {
    fn finish(&mut self) -> (Vec<K::Term>, Vec<K::Term>) {
        (take(&mut self.0.columns().original), self.finish())
    }
}

impl<K: ColumnTask> Yields<K::Term> for ColumnForm<K, true> {
    fn finish(&mut self) -> K::Term {
        self.0.conclude();
        self.0.columns().values[0]
    }
}

impl World {
    #[inline]
    pub(super) fn start_on_array<K: ColumnTask>(
        &self,
        call: RankCall,
        values: Vec<K::Term>,
    ) -> Result<Request<Vec<K::Term>>> {
        self.start(
            call.with_len(values.len()),
            size_of_val(&values[..]),
            |ColumnForm(task): &mut ColumnForm<K, false>| {
                task.columns().values = values;
                self.first_step_of(task)
            },
        )
    }

    pub(super) fn start_on_copy<K: ColumnTask<Term = T>, T: Copy + 'static>(
        &self,
        call: RankCall,
        values: Vec<T>,
        mut copy: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        fit_with(&mut copy, values.len(), || values[0])?;
        copy.copy_from_slice(&values);
        self.start(
            call.with_len(copy.len()),
            size_of_val(&copy[..]),
            |ColumnForm(task): &mut ColumnForm<K, false>| {
                (task.columns().original, task.columns().values) = (values, copy);
                self.first_step_of(task)
            },
        )
    }

    #[inline]
    pub(super) fn start_on_one<K: ColumnTask>(
        &self,
        call: RankCall,
        value: &K::Term,
    ) -> Result<Request<K::Term>> {
        self.start(
            call.with_len(1),
            size_of_val(value),
            |ColumnForm(task): &mut ColumnForm<K, true>| {
                let values = &mut task.columns().values;
                values.clear();
                values.push(*value);
                self.first_step_of(task)
            },
        )
    }

    #[inline]
    fn first_step_of<'a, K: ColumnTask>(&self, task: &'a mut K) -> Result<Step<'a>> {
        let columns = task.columns();
        (columns.rank, columns.size) = (self.rank(), self.size());
        task.first_step()
    }
}
