//! One rank's rows of a sparse matrix, on the host and in global numbering.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use isofold::World;

use crate::common::share;

/// The most rows of a matrix, and the most entries on one rank. Narrow indices read faster.
pub(crate) const MOST_INDICES: usize = u32::MAX as usize;

/// The cube of this is the last below `MOST_INDICES`.
pub(crate) const MOST_POISSON_SIDE: i64 = 1625;

/// Compressed rows, each by ascending column.
pub(crate) struct Rows {
    /// The number of rows on all ranks.
    pub(crate) order: usize,
    pub(crate) owned: Range<usize>,
    /// Where each row's entries start, and where the last row's end.
    pub(crate) starts: Vec<u32>,
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl Rows {
    /// The matrix of a cubic grid: 6 on the diagonal, and -1 for each neighbour inside the grid.
    pub(crate) fn poisson(world: &World, side: usize) -> Result<Self> {
        let order = side.pow(3);
        let owned = share(order, world.rank(), world.size());
        let room = 7 * owned.len();
        ensure!(
            room <= MOST_INDICES,
            "a rank would hold {room} entries, and the limit is {MOST_INDICES}; use more ranks"
        );
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        (values.try_reserve_exact(room).and(columns.try_reserve_exact(room)))
            .with_context(|| format!("a rank has no room for {room} entries"))?;

        let strides = [1, side, side * side];
        for row in owned.clone() {
            let lower = strides.iter().rev().filter(|&stride| row / stride % side > 0);
            let upper = strides.iter().filter(|&stride| row / stride % side < side - 1);
            let (lower, upper) =
                (lower.map(|stride| row - stride), upper.map(|stride| row + stride));
            for column in lower.chain([row]).chain(upper) {
                columns.push(column as u32);
                values.push(if column == row { 6.0 } else { -1.0 });
            }
            starts.push(columns.len() as u32);
        }
        Ok(Self { order, owned, starts, columns, values })
    }

    /// Where the entries of one of the owned rows are.
    pub(crate) fn entries(&self, row: usize) -> Range<usize> {
        let place = row - self.owned.start;
        self.starts[place] as usize..self.starts[place + 1] as usize
    }
}
