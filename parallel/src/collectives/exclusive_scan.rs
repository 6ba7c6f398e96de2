use std::marker::PhantomData;

use isofold_core::{Reduction, Result};

use super::columns::{ColumnTask, RankColumns};
use crate::call::RankCall;
use crate::engine::Task;
use crate::transport::{Step, StepPattern};
use crate::{OperationKind, Request, World};

impl World {
    /// Reduces each element of `values` over the ranks below this one, and gives the same vector
    /// back with the results. Rank 0 gets the result of no terms. All must have the same length.
    #[doc(alias("scan", "exscan"))]
    #[track_caller]
    pub fn exclusive_scan<T, O>(&self, operator: O, values: Vec<T>) -> Result<Request<Vec<T>>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        let _ = operator;
        self.start_on_array::<ExclusiveScan<T, O>>(
            RankCall::new(OperationKind::ExclusiveScan).reducing::<T, O>(),
            values,
        )
    }

    /// [`exclusive_scan`](Self::exclusive_scan) of one value.
    ///
    /// ```
    /// # use isofold_core::{Result, Sum};
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let owned = [4_u64, 2, 5][world.rank()];
    /// let first_id = world.exclusive_scan_one(Sum, owned)?.wait()?;
    /// assert_eq!(first_id, [0, 4, 6][world.rank()]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn exclusive_scan_one<T, O>(&self, operator: O, value: T) -> Result<Request<T>>
    where
        T: Copy + 'static,
        O: Reduction<T, Output = T>,
    {
        let _ = operator;
        self.start_on_one::<ExclusiveScan<T, O>>(
            RankCall::new(OperationKind::ExclusiveScan).reducing::<T, O>(),
            &value,
        )
    }
}

/// What the latest step brings.
enum ScanStage {
    Results,
    AllColumns,
    OwnColumns,
}

struct ExclusiveScan<T: 'static, O> {
    columns: RankColumns<T>,
    stage: ScanStage,
    operator: PhantomData<O>,
}

impl<T, O> Default for ExclusiveScan<T, O> {
    fn default() -> Self {
        Self { columns: RankColumns::default(), stage: ScanStage::Results, operator: PhantomData }
    }
}

impl<T: Copy, O: Reduction<T, Output = T>> ColumnTask for ExclusiveScan<T, O> {
    type Term = T;

    fn columns(&mut self) -> &mut RankColumns<T> {
        &mut self.columns
    }

    fn first_step(&mut self) -> Result<Step<'_>> {
        if self.columns.is_small() || self.columns.values.len() == 1 {
            self.stage = ScanStage::AllColumns;
            self.columns.gather()
        } else {
            self.stage = ScanStage::OwnColumns;
            self.columns.transpose()
        }
    }

    fn conclude(&mut self) {
        if let ScanStage::AllColumns = self.stage {
            self.columns.reduce::<O>(self.columns.rank, 0..self.columns.values.len());
        }
    }
}

impl<T: Copy, O: Reduction<T, Output = T>> Task for ExclusiveScan<T, O> {
    fn has_next_step(&self) -> bool {
        matches!(self.stage, ScanStage::OwnColumns)
    }

    /// Scans this rank's columns in place, and sends each row back to where it came from.
    fn next_step(&mut self) -> Result<Step<'_>> {
        let RankColumns { size, values, table, slices, rows, .. } = &mut self.columns;
        let width = table.len() / *size;
        for column in 0..width {
            let mut below = O::identity();
            for cell in table[column..].iter_mut().step_by(width) {
                let term = std::mem::replace(cell, O::finish(&below));
                O::add(&mut below, &term, 0);
            }
        }
        self.stage = ScanStage::Results;
        Ok(Step::new(StepPattern::Exchange { sends: rows, receives: slices }, table, values))
    }
}
