//! Where arrays of unrounded sums meet the collectives, without either knowing the other.

use super::spills::Spills;
use super::summand::Cell;
use crate::Result;
use crate::packable::ItemList;

/// An array of sums that are not rounded yet, which ranks can all-reduce, or accumulate from their
/// ghosts. An item is one entry of the first dimension.
///
/// [`ExactSums`](crate::ExactSums) and `ExactSumArray` implement it. Its methods are not for use or
/// for implementing outside isofold, and may change.
pub trait Unrounded: 'static {
    #[doc(hidden)]
    type Cell: Cell;

    /// What ranks must agree on, since several types have the same cells.
    #[doc(hidden)]
    type Term: 'static;

    /// The number of items, and of the cells in one. `grid` is as for `Packable::layout_on`.
    #[doc(hidden)]
    fn items_and_cells(&self, grid: &[usize]) -> (usize, usize);

    /// Copies the cells of the listed items, or of all.
    #[doc(hidden)]
    fn read(&self, list: Option<&ItemList>, cells: &mut [Self::Cell]) -> Result<()>;

    /// The list has no repeat, and each pair is below `LARGE`.
    #[doc(hidden)]
    fn write(&mut self, list: Option<&ItemList>, cells: &[Self::Cell]) -> Result<()>;

    #[doc(hidden)]
    fn spills(&mut self) -> &mut Spills;
}
