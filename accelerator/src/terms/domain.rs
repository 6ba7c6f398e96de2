//! The indices that a launch or a reduction runs over.

use std::fmt;
use std::ops::Range;

use isofold_core::Result;

use crate::{IndexList, RunQueue, invalid};

pub(crate) const MOST_DIMENSIONS: usize = 3;

/// An index of any rank, with zeros after its last dimension.
pub(crate) type Point = [usize; MOST_DIMENSIONS];

/// The type of a kernel's first parameter.
#[diagnostic::on_unimplemented(message = "a kernel's index has 1 to 3 dimensions, unlike `{Self}`")]
pub trait Index: Copy + 'static {
    const RANK: usize;

    fn at(point: Point) -> Self;
}

impl Index for usize {
    const RANK: usize = 1;

    #[inline(always)]
    fn at(point: Point) -> Self {
        point[0]
    }
}

/// What a kernel runs over. Its indices are absolute.
///
/// | Domain | The kernel's index |
/// |---|---|
/// | `2..n` | `usize` |
/// | `[1..ny - 1, 1..nx - 1]`, a box of up to 3 dimensions, the last being the fastest | `[usize; 2]` |
/// | [`&IndexList`](IndexList) | `usize` |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a domain",
    note = "a domain is a `Range<usize>`, an array of up to 3 of them, or an `&IndexList`"
)]
#[doc(alias = "makeLoopRanges", alias = "ItemGroup")]
pub trait Domain {
    /// The type of the kernel's first parameter.
    type Index;

    #[doc(hidden)]
    const LISTED: bool = false;

    /// No other crate can name its result, which seals the trait.
    #[doc(hidden)]
    fn region(&self) -> Result<Region<'_>>;
}

impl Domain for Range<usize> {
    type Index = usize;

    fn region(&self) -> Result<Region<'_>> {
        Region::of_box(std::slice::from_ref(self))
    }
}

macro_rules! boxes {
    ($($rank:literal: $($dimension:literal)*;)*) => {$(
        impl Index for [usize; $rank] {
            const RANK: usize = $rank;

            #[inline(always)]
            fn at(point: Point) -> Self {
                [$(point[$dimension]),*]
            }
        }

        impl Domain for [Range<usize>; $rank] {
            type Index = [usize; $rank];

            fn region(&self) -> Result<Region<'_>> {
                Region::of_box(self)
            }
        }
    )*};
}

boxes! {
    1: 0;
    2: 0 1;
    3: 0 1 2;
}

impl Domain for &IndexList {
    type Index = usize;

    const LISTED: bool = true;

    fn region(&self) -> Result<Region<'_>> {
        self.require_unique()?;
        let Some(end) = self.ends().map_or(Some(0), |(_, largest)| largest.checked_add(1)) else {
            return Err(invalid(format!(
                "the index list holds {}, which is too large",
                usize::MAX
            )));
        };
        Ok(Region {
            rank: 1,
            start: [self.ends().map_or(0, |(smallest, _)| smallest), 0, 0],
            end: [end, 0, 0],
            count: self.len(),
            list: Some(self),
        })
    }
}

/// Any domain: a box, or the listed indices inside one.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) rank: usize,
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) count: usize,
    pub(crate) list: Option<&'a IndexList>,
}

impl<'a> Region<'a> {
    /// The range from 0 to the length of an array.
    pub(crate) fn of_range(len: usize) -> Self {
        Self { rank: 1, start: Point::default(), end: [len, 0, 0], count: len, list: None }
    }

    pub(crate) fn of_box(ranges: &[Range<usize>]) -> Result<Self> {
        let (mut start, mut end) = <(Point, Point)>::default();
        for (dimension, range) in ranges.iter().enumerate() {
            (start[dimension], end[dimension]) = (range.start, range.end.max(range.start));
        }
        let count = match ranges.iter().any(Range::is_empty) {
            true => Some(0),
            false => (ranges.iter()).try_fold(1, |count, range| range.len().checked_mul(count)),
        };
        match count.filter(|&count| isize::try_from(count).is_ok()) {
            Some(count) => Ok(Self { rank: ranges.len(), start, end, count, list: None }),
            None => Err(invalid(format!("the domain {ranges:?} has 2^63 indices or more"))),
        }
    }

    /// The index at a row-major position of the box.
    pub(crate) fn point(&self, mut position: usize) -> Point {
        let mut point = self.start;
        for dimension in (1..self.rank).rev() {
            let extent = self.extent(dimension);
            point[dimension] += position % extent;
            position /= extent;
        }
        point[0] += position;
        point
    }

    /// The list's indices, for native code on a host queue.
    pub(crate) fn listed_on_host(&self, queue: &RunQueue) -> Result<Option<&'a [usize]>> {
        self.list.map(|list| list.span().block_on(queue).map(|_| list.indices())).transpose()
    }

    pub(crate) fn extent(&self, dimension: usize) -> usize {
        self.end[dimension] - self.start[dimension]
    }

    /// The first index of the row after that of `point`.
    #[inline(always)]
    pub(crate) fn next_row(&self, [a, b, _]: Point, rank: usize) -> Point {
        let [_, second, third] = self.start;
        match rank {
            3 if b + 1 < self.end[1] => [a, b + 1, third],
            _ => [a + 1, second, third],
        }
    }
}

impl fmt::Display for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges: Vec<_> = (0..self.rank).map(|n| self.start[n]..self.end[n]).collect();
        match (self.list, &ranges[..]) {
            (Some(_), _) => write!(f, "the index list, which holds {},", self.end[0] - 1),
            (None, [range]) => write!(f, "the range {range:?}"),
            (None, _) => write!(f, "the box {ranges:?}"),
        }
    }
}
