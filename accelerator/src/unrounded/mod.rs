//! Arrays of sums that are not rounded yet.

mod round;
mod spill_list;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use isofold_core::internal::{Cell, CellOf, ItemList, Operator, Rule, Spills, rule_of};
use isofold_core::{Result, Summand, Unrounded};

pub(crate) use self::round::round;
pub(crate) use self::spill_list::{add_in_parts, spill_code};
use crate::memory::Span;
use crate::{ArrayViewMut, NumArray, RunQueue, Shape, invalid, lock};

/// An array on a device whose elements are sums that have not been rounded.
///
/// Any number of [scatters](crate::Scatter), segments and axes add to it. `World::all_reduce_sums`
/// and `GhostExchange::accumulate` bring in the terms of other ranks, and
/// [`round_into`](Self::round_into) then rounds each sum once.
///
/// A float takes 16 bytes. One whose terms span over some 15 decimal orders takes up to about
/// 5 KiB more of the host's memory, and as much again for each thread that is adding to it.
///
/// ```
/// # use isofold_accelerator::{NumArray, ExactSumArray, Runner, Scatter, kernel};
/// #[kernel]
/// fn deposit(i: usize, charge: Scatter<f64>, cell: &[u32], q: f64) {
///     charge.add(cell[i] as usize, q);
/// }
///
/// let queue = Runner::host()?.queue()?;
/// let cell = NumArray::from_slice(&queue, &[1_u32, 1])?;
/// let (mut sums, mut charge) = (ExactSumArray::new(&queue, 2)?, NumArray::zeros(&queue, 2)?);
/// for q in [1e100, 0.25, -1e100] {
///     queue.launch(0..2, deposit(&mut sums, &cell, q))?;
/// }
/// sums.round_into(&mut charge)?;
/// assert_eq!(charge.to_vec()?, [0.0, 0.5]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
pub struct ExactSumArray<T: Summand = f64> {
    /// A row for each entry of the first dimension.
    cells: NumArray<CellOf<T>>,
    shape: Shape,
    /// The lock lets a kernel's call, which holds the exclusive borrow, add to them.
    spills: Mutex<Spills>,
}

impl<T: Summand> ExactSumArray<T> {
    /// Sums of no terms. The shape is a length, or 1 to 4 extents.
    pub fn new(queue: &RunQueue, shape: impl Into<Shape>) -> Result<Self> {
        let shape = shape.into();
        shape.bytes::<T>()?;
        let cells = NumArray::zeros(queue, [shape.items(), shape.item_len() * T::COMPONENTS])?;
        let mut sums = Self { cells, shape, spills: Mutex::default() };
        sums.clear().map(|()| sums)
    }

    /// The extents, the slowest first.
    pub fn shape(&self) -> &[usize] {
        self.shape.extents()
    }

    /// The number of sums.
    pub fn len(&self) -> usize {
        self.shape.len()
    }

    /// Whether there are no sums.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The queue that the array was made on.
    pub fn queue(&self) -> &RunQueue {
        self.cells.queue()
    }

    /// Takes all the terms out.
    pub fn clear(&mut self) -> Result<()> {
        self.cells.fill(Cell::EMPTY)?;
        self.spills = Mutex::default();
        Ok(())
    }

    /// Each sum so far, rounded once, in a new array of this shape. A sum of no terms is `+0.0`.
    pub fn values(&self) -> Result<NumArray<T>> {
        let mut values = NumArray::zeros(self.queue(), self.shape)?;
        self.round_into(&mut values).map(|()| values)
    }

    /// Sets as many elements to the [`values`](Self::values).
    pub fn round_into<'t>(&self, target: impl Into<ArrayViewMut<'t, T>>) -> Result<()> {
        let (target, cells) = (target.into(), self.cell_array());
        if target.len() != self.len() {
            return Err(invalid(format!(
                "cannot round {} sums into {} elements",
                self.len(),
                target.len()
            )));
        }
        // SAFETY: the target is exclusive, and has a number for each cell.
        unsafe {
            match cells.rule.has_pairs() {
                true => round(
                    self.queue(),
                    cells.rule,
                    cells.span,
                    &lock(&self.spills),
                    target.span(),
                    false,
                ),
                false => self.queue().copy_bytes(target.span(), cells.span),
            }
        }
    }

    /// The items of the list's kind, and the bytes of one.
    fn layout(&self, list: &ItemList) -> (usize, usize) {
        let (items, cells) = self.items_and_cells(list.grid());
        (items, cells * size_of::<CellOf<T>>())
    }

    pub(crate) fn cell_array(&self) -> CellArray<'_> {
        let (span, rule) = (self.cells.view().span(), rule_of::<T::Component>(Operator::Sum));
        CellArray { span, rule, spills: Some(&self.spills), is_empty: false }
    }
}

impl<T: Summand> Unrounded for ExactSumArray<T> {
    type Cell = CellOf<T>;
    type Term = T;

    fn items_and_cells(&self, grid: &[usize]) -> (usize, usize) {
        let (items, item_len) = self.shape.items_on(grid);
        (items, item_len * T::COMPONENTS)
    }

    fn read(&self, list: Option<&ItemList>, cells: &mut [Self::Cell]) -> Result<()> {
        match list {
            Some(list) => self.cells.pack_as(self.layout(list), list, cast_slice_mut(cells)),
            None => self.cells.copy_to_slice(cells),
        }
    }

    fn write(&mut self, list: Option<&ItemList>, cells: &[Self::Cell]) -> Result<()> {
        match list {
            Some(list) => self.cells.unpack_as(self.layout(list), list, cast_slice(cells)),
            None => self.cells.copy_from_slice(cells),
        }
    }

    fn spills(&mut self) -> &mut Spills {
        self.spills.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Summand> fmt::Debug for ExactSumArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExactSumArray").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// The cells that an algorithm adds to, without their type.
#[derive(Clone, Copy)]
pub(crate) struct CellArray<'a> {
    pub(crate) span: Span<'a>,
    pub(crate) rule: &'static dyn Rule,
    /// Set if the cells are pairs.
    pub(crate) spills: Option<&'a Mutex<Spills>>,
    /// Whether they are known to have no terms.
    pub(crate) is_empty: bool,
}
