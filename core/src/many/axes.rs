//! Reductions along some axes of a box, whose positions are in row-major order.

use std::ops::Range;

use super::columns::{Columns, Tile, capacity};
use super::results::Results;
use super::segments;
use super::source::{Reader, Source};
use crate::error::invalid;
use crate::reduction::Merging;
use crate::simd::in_standard_mode;
use crate::tuning::{NARROW_ROW_TERMS, ROWS_AT_ONCE, SHORTEST_FOLDED_RUN};
use crate::{Reduction, Result};

/// As many as NumPy has.
pub(super) const MOST_AXES: usize = 64;

/// A box's kept axes, or its reduced ones. Neighbours are joined, and an extent of 1 is left out.
#[derive(Clone, Copy)]
pub struct Group {
    /// The extent and the stride of each, the fastest first.
    axes: [(usize, usize); MOST_AXES / 2],
    len: usize,
    count: usize,
}

impl Group {
    const NONE: Self = Self { axes: [(1, 0); MOST_AXES / 2], len: 0, count: 1 };

    /// The number of its indices.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The extent and the stride of an axis, counted from the fastest. Past the last, it has one index.
    pub fn axis(&self, axis: usize) -> (usize, usize) {
        self.axes[axis]
    }

    fn push(&mut self, extent: usize, stride: usize) {
        match self.axes[..self.len].last_mut() {
            Some((inner, step)) if *inner * *step == stride => *inner *= extent,
            _ => {
                self.axes[self.len] = (extent, stride);
                self.len += 1;
            }
        }
    }

    /// What an index, in row-major order, adds to a position.
    #[inline]
    fn offset(&self, mut index: usize) -> usize {
        let Some((&(_, slowest), faster)) = self.axes[..self.len].split_last() else { return 0 };
        let mut offset = 0;
        for &(extent, stride) in faster {
            offset += index % extent * stride;
            index /= extent;
        }
        offset + index * slowest
    }
}

/// How a box's positions fall to results. A position is the offset of a result in `kept`, plus that
/// of one of its terms in `reduced`.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "as above")]
pub struct Axes {
    pub kept: Group,
    pub reduced: Group,
}

/// The order in which terms are read.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// One result after another, in runs of this length.
    Runs(usize),
    /// Many results at a time, in rows that have runs of this length.
    Columns(usize),
}

impl Axes {
    /// `axes` are those to reduce. The product of the extents, less any zeros, fits a `usize`.
    pub fn new(extents: &[usize], axes: &[usize]) -> Result<Self> {
        let is_reduced = chosen(extents.len(), axes)?;
        let (mut groups, mut stride) = ([Group::NONE; 2], 1);
        for (axis, &extent) in extents.iter().enumerate().rev() {
            let group = &mut groups[usize::from(is_reduced(axis))];
            group.count = group.count.saturating_mul(extent);
            if extent > 1 && !extents.contains(&0) {
                group.push(extent, stride);
                stride *= extent;
            }
        }
        Ok(Self { kept: groups[0], reduced: groups[1] })
    }

    /// Whether neighbouring positions belong to different results.
    pub fn keeps_the_fastest(&self) -> bool {
        self.kept.axis(0).1 == 1
    }

    fn order<T, R: Reduction<T>>(&self) -> Order {
        let run = self.reduced.axis(0).0;
        let is_short = run < SHORTEST_FOLDED_RUN.min(capacity::<T, R>());
        match self.reduced.len {
            0 => Order::Runs(1),
            _ if self.keeps_the_fastest() => Order::Columns(1),
            2.. if is_short && R::MERGING != Merging::InOrder => Order::Columns(run),
            _ => Order::Runs(run),
        }
    }

    /// The number of steps that a result's terms can be cut in.
    pub fn steps<T, R: Reduction<T>>(&self) -> usize {
        match self.order::<T, R>() {
            Order::Runs(_) => self.reduced.count,
            Order::Columns(run) => self.reduced.count / run,
        }
    }

    /// Reduces, for each result in `wanted`, the terms of some steps.
    pub fn fold<T, R: Reduction<T>>(
        &self,
        source: &dyn Source<T>,
        wanted: Range<usize>,
        steps: Range<usize>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        let terms = self.reduced.count;
        match self.order::<T, R>() {
            Order::Runs(run) if terms == 0 || run == terms && steps.len() == terms => {
                segments::fold(source, |result| result * terms, wanted, results)
            }
            Order::Runs(run) => in_standard_mode(wanted, |wanted| {
                self.fold_runs(source, run, wanted, steps, results)
            }),
            Order::Columns(run) => in_standard_mode(wanted, |wanted| {
                self.fold_columns(source, run, wanted, steps, results)
            }),
        }
    }

    fn fold_runs<T, R: Reduction<T>>(
        &self,
        source: &dyn Source<T>,
        run: usize,
        wanted: Range<usize>,
        terms: Range<usize>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        let mut reader = Reader::new::<R>(source);
        for result in wanted {
            let (mut partial, base) = (R::identity(), self.kept.offset(result));
            for part in cut(terms.clone(), run, usize::MAX) {
                let first = base + self.reduced.offset(part.start);
                reader.fold::<R>(&mut partial, first..first + part.len())?;
            }
            results.of_partial(result, &partial);
        }
        Ok(())
    }

    #[inline(never)]
    fn fold_columns<T, R: Reduction<T>>(
        &self,
        source: &dyn Source<T>,
        run: usize,
        wanted: Range<usize>,
        rows: Range<usize>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        let (mut columns, most) = (Columns::new::<R>(source), capacity::<T, R>());
        let (width, adjacent_rows) =
            (self.kept.axis(0).0, self.reduced.axis(usize::from(run > 1)).0);
        for part in cut(wanted, width, most / run) {
            let (base, len) = (self.kept.offset(part.start), part.len() * run);
            // Narrow rows that follow each other are taken several at a time, as one.
            let repeats = match part.len() == width && R::MERGING != Merging::InOrder {
                true => (NARROW_ROW_TERMS.min(most) / len)
                    .min(adjacent_rows.min(rows.len() / ROWS_AT_ONCE)),
                false => 1,
            };
            let repeats = repeats.max(1);
            let tile = Tile { results: part, run, repeats, rows: rows.len() / repeats };
            let mut rows = cut(rows.clone(), adjacent_rows, tile.repeats).map(|rows| {
                let first = base + self.reduced.offset(rows.start * run);
                first..first + rows.len() * len
            });
            columns.fold(&tile, &mut rows, results)?;
        }
        Ok(())
    }
}

/// Whether each axis is among `axes`, if those are distinct and exist.
pub(super) fn chosen(dimensions: usize, axes: &[usize]) -> Result<impl Fn(usize) -> bool + use<>> {
    let refuse = |message| Err(invalid(message));
    if dimensions > MOST_AXES {
        return refuse(format!("there are {dimensions} dimensions, and the limit is {MOST_AXES}"));
    }
    let mut set = 0_u64;
    for &axis in axes {
        if axis >= dimensions {
            return refuse(format!("there is no axis {axis} in {dimensions} dimension(s)"));
        } else if set >> axis & 1 == 1 {
            return refuse(format!("axis {axis} is given twice"));
        }
        set |= 1 << axis;
    }
    Ok(move |axis: usize| set >> axis & 1 == 1)
}

/// The range in parts of at most `longest`, none of which spans a multiple of `period`.
fn cut(
    mut range: Range<usize>,
    period: usize,
    longest: usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut left = period - range.start % period;
    std::iter::from_fn(move || {
        let len = range.len().min(left).min(longest);
        range.start += len;
        left = if left == len { period } else { left - len };
        (len > 0).then_some(range.start - len..range.start)
    })
}
