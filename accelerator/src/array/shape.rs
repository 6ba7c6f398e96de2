use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use isofold_core::Result;

use crate::invalid;
use crate::terms::MOST_DIMENSIONS;

/// The extents of an array, made from a length or from an array of 1 to 4 of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ArrayExtents")]
pub struct Shape {
    extents: [usize; MOST_DIMENSIONS],
    dimensions: usize,
}

impl From<usize> for Shape {
    fn from(len: usize) -> Self {
        [len].into()
    }
}

impl<const N: usize> From<[usize; N]> for Shape {
    fn from(given: [usize; N]) -> Self {
        const { assert!(1 <= N && N <= MOST_DIMENSIONS, "an array has 1 to 4 dimensions") };
        let mut extents = [1; MOST_DIMENSIONS];
        extents[..N].copy_from_slice(&given);
        Self { extents, dimensions: N }
    }
}

impl Shape {
    /// The extents, the slowest first.
    pub fn extents(&self) -> &[usize] {
        &self.extents[..self.dimensions]
    }

    /// The extent of the first dimension.
    pub(crate) fn items(&self) -> usize {
        self.extents[0]
    }

    /// The elements in one entry of the first dimension.
    pub(crate) fn item_len(&self) -> usize {
        self.extents[1..].iter().product()
    }

    /// The items and the elements of one: the cells of `grid` if the shape starts with that, or else rows.
    pub(crate) fn items_on(&self, grid: &[usize]) -> (usize, usize) {
        let leading = if self.extents().starts_with(grid) { grid.len().max(1) } else { 1 };
        (self.extents[..leading].iter().product(), self.extents[leading..].iter().product())
    }

    pub(crate) fn len(&self) -> usize {
        self.items() * self.item_len()
    }

    pub(crate) fn with_items(mut self, items: usize) -> Self {
        self.extents[0] = items;
        self
    }

    /// The size of an array of `T`. Once this passes, no product of extents overflows.
    pub(crate) fn bytes<T>(&self) -> Result<usize> {
        let mut factors = self.extents.into_iter().map(|extent| extent.max(1));
        match factors.try_fold(size_of::<T>(), usize::checked_mul) {
            Some(bound) if isize::try_from(bound).is_ok() => Ok(self.len() * size_of::<T>()),
            _ => Err(invalid(format!(
                "the size of an array of shape {self:?} with elements of {} bytes overflows",
                size_of::<T>()
            ))),
        }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.extents())
    }
}

/// `range` with both ends spelled out, if it lies within `0..len`.
pub(crate) fn range_within(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        return Ok(start..end);
    }
    Err(invalid(format!("the range {start}..{end} does not fit a length of {len}")))
}
