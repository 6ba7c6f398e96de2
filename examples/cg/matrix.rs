//! One rank's rows on its device, numbered so that work can overlap the ghost exchange.

use std::ops::Range;

use anyhow::Result;
use isofold::prelude::*;

use crate::rows::Rows;

/// A vector holds the interior rows, then the rows that need other ranks' elements, then copies of
/// those elements. An exact sum does not mind the order, so this numbering changes no bit.
pub(crate) struct Matrix {
    /// Compressed rows in that numbering. A row's entries stay in their global order.
    pub(crate) starts: NumArray<u32>,
    pub(crate) columns: NumArray<u32>,
    pub(crate) values: NumArray<f64>,
    pub(crate) interior: Range<usize>,
    pub(crate) border: Range<usize>,
    pub(crate) ghosts: Range<usize>,
    pub(crate) exchange: GhostExchange,
}

impl Matrix {
    pub(crate) fn new(world: &World, queue: &RunQueue, rows: Rows) -> Result<Self> {
        let is_own = |column: &u32| rows.owned.contains(&(*column as usize));
        let is_interior = |&row: &usize| rows.columns[rows.entries(row)].iter().all(is_own);
        let (mut order, border): (Vec<_>, Vec<_>) = rows.owned.clone().partition(is_interior);
        let interior = 0..order.len();
        order.extend(border);

        let mut ghosts: Vec<_> = rows.columns.iter().copied().filter(|id| !is_own(id)).collect();
        ghosts.sort_unstable();
        ghosts.dedup();

        let mut own_places = vec![0; order.len()];
        for (place, row) in (0..).zip(&order) {
            own_places[row - rows.owned.start] = place;
        }
        let place = |column: &u32| match ghosts.binary_search(column) {
            Ok(ghost) => (order.len() + ghost) as u32,
            Err(_) => own_places[*column as usize - rows.owned.start],
        };
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for &row in &order {
            columns.extend(rows.columns[rows.entries(row)].iter().map(place));
            values.extend_from_slice(&rows.values[rows.entries(row)]);
            starts.push(columns.len() as u32);
        }

        let owned_ids = order.iter().map(|&row| row as u64);
        Ok(Self {
            starts: NumArray::from_slice(queue, &starts)?,
            columns: NumArray::from_slice(queue, &columns)?,
            values: NumArray::from_slice(queue, &values)?,
            border: interior.end..order.len(),
            interior,
            ghosts: order.len()..order.len() + ghosts.len(),
            exchange: GhostExchange::new(world, owned_ids, ghosts.iter().map(|&id| id.into()))?,
        })
    }

    pub(crate) fn owned(&self) -> Range<usize> {
        0..self.border.end
    }
}
