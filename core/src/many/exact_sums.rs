use std::borrow::Cow;
use std::fmt;

use bytemuck::cast_slice_mut;

use super::cells::{Adding, Cells, round};
use super::spills::{Spill, Spills};
use super::summand::{Addend, Cell, CellOf, Summand};
use super::{Strided, Unrounded};
use crate::Result;
use crate::element::components;
use crate::error::invalid;
use crate::packable::ItemList;
use crate::simd::in_standard_mode;

/// Many sums that have not been rounded, in the host's memory.
///
/// Each float takes 16 bytes, where an [`ExactSum`](crate::ExactSum) takes 560. One whose terms
/// span over some 15 decimal orders takes more, up to about 5 KiB.
///
/// ```
/// # use isofold_core::ExactSums;
/// let mut bins = ExactSums::<f64>::new(2);
/// for (bin, term) in [(1, 1e100), (0, 0.5), (1, 0.1), (1, -1e100)] {
///     bins.add(bin, term);
/// }
/// assert_eq!(bins.values(), [0.5, 0.1]);
/// ```
#[derive(Clone)]
pub struct ExactSums<T: Summand = f64> {
    cells: Vec<CellOf<T>>,
    spills: Spills,
}

impl<T: Summand> ExactSums<T> {
    /// So many sums of no terms.
    pub fn new(len: usize) -> Self {
        let cells = vec![Cell::EMPTY; len.saturating_mul(T::COMPONENTS)];
        Self { cells, spills: Spills::default() }
    }

    /// The number of sums.
    pub fn len(&self) -> usize {
        self.cells.len() / T::COMPONENTS
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Adds a term to one sum.
    ///
    /// # Panics
    /// If there is no such sum.
    #[inline]
    #[track_caller]
    pub fn add(&mut self, index: usize, term: T) {
        assert!(index < self.len(), "there is no sum {index} among {}", self.len());
        in_standard_mode(term, |term| {
            for (cell, number) in (index * T::COMPONENTS..).zip(components(&term)) {
                number
                    .add_to(&mut self.cells[cell], |lost| self.spills.push(Spill::new(cell, lost)));
            }
        });
    }

    /// Adds the sums along these axes, as [`Strided::sum_along`] orders them.
    pub fn add_along(&mut self, axes: &[usize], terms: &Strided<'_, T>) -> Result<()> {
        let len = self.len();
        terms.field().fold_along(axes, len, &mut Adding::new(self.all())).map(drop)
    }

    /// Adds the terms of each of as many other sums.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.len() != other.len() {
            let message = format!("cannot merge {} sums into {}", other.len(), self.len());
            return Err(invalid(message));
        }
        self.all().absorb_all(&other.cells);
        self.spills.append(&mut other.spills.clone());
        Ok(())
    }

    /// Takes all the terms out.
    pub fn clear(&mut self) {
        self.cells.fill(Cell::EMPTY);
        self.spills = Spills::default();
    }

    /// Each sum so far, rounded once. A sum of no terms is `+0.0`.
    pub fn values(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len()];
        self.round_into(&mut values).expect("the lengths are equal");
        values
    }

    /// Sets as many elements to the [`values`](Self::values).
    pub fn round_into(&self, target: &mut [T]) -> Result<()> {
        let (sums, elements) = (self.len(), target.len());
        if sums != elements {
            return Err(invalid(format!("cannot round {sums} sums into {elements} elements")));
        }
        round::<T::Component>(0, &self.cells, &self.spills.in_order(), cast_slice_mut(target));
        Ok(())
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&[CellOf<T>], Cow<'_, [Spill]>) {
        (&self.cells, self.spills.in_order())
    }

    #[doc(hidden)]
    pub fn all(&mut self) -> Cells<'_, CellOf<T>> {
        Cells { first: 0, cells: &mut self.cells, spills: &mut self.spills }
    }
}

impl<T: Summand> Unrounded for ExactSums<T> {
    type Cell = CellOf<T>;
    type Term = T;

    fn items_and_cells(&self, _: &[usize]) -> (usize, usize) {
        (self.len(), T::COMPONENTS)
    }

    fn read(&self, list: Option<&ItemList>, cells: &mut [Self::Cell]) -> Result<()> {
        match list {
            None => cells.copy_from_slice(&self.cells),
            Some(list) => {
                for (item, &index) in cells.chunks_exact_mut(T::COMPONENTS).zip(list.indices()) {
                    item.copy_from_slice(&self.cells[index * T::COMPONENTS..][..T::COMPONENTS]);
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, list: Option<&ItemList>, cells: &[Self::Cell]) -> Result<()> {
        match list {
            None => self.cells.copy_from_slice(cells),
            Some(list) => {
                for (item, &index) in cells.chunks_exact(T::COMPONENTS).zip(list.indices()) {
                    self.cells[index * T::COMPONENTS..][..T::COMPONENTS].copy_from_slice(item);
                }
            }
        }
        Ok(())
    }

    fn spills(&mut self) -> &mut Spills {
        &mut self.spills
    }
}

impl<T: Summand> fmt::Debug for ExactSums<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ExactSums").field(&self.values()).finish()
    }
}
