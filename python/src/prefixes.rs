//! Running sums along an axis.

use std::mem::MaybeUninit;

use bytemuck::cast;
use isofold_core::internal::{Field, LARGE, Pair, Room, Source, scan};
use isofold_core::{ExactSum, Result, Sum};
use isofold_foreign::{ForeignTerms, Real};
use numpy::PyArrayMethods;
use pyo3::prelude::*;

use crate::arrays::{OnHost, view};
use crate::detached;
use crate::reader::SumReader;
use crate::rounding::Leading;
use crate::sums::{FloatResults, Sums, with_slice};

/// The terms that are read at a time.
const BLOCK: usize = 1024;
/// A shorter line is quicker one term at a time than by the core's scan.
const TERMS_WORTH_A_SCAN: usize = 64;

/// Sets the prefixes along the last axis of the terms, or along all as one. A line starts from its own one
/// of `starts`. With `to_odd`, the prefixes are `f64`.
#[pyfunction]
pub(crate) fn cumsum(
    py: Python<'_>,
    prefixes: FloatResults<'_>,
    operands: OnHost<'_>,
    line: usize,
    to_odd: bool,
    starts: Option<PyRef<'_, Sums>>,
) -> PyResult<()> {
    let (terms, starts) =
        (operands.terms(view)?, starts.as_ref().map(|sums| SumReader::of(&sums.0)));
    let lines = Lines { order: (0..terms.shape().len()).collect(), len: line, starts, terms };
    with_slice!(prefixes, prefixes => detached(py, prefixes.len(), || lines.scan(prefixes, to_odd)))
}

struct Lines<'a> {
    terms: ForeignTerms<'a>,
    order: Vec<usize>,
    len: usize,
    starts: Option<SumReader<'a>>,
}

impl Lines<'_> {
    fn scan<T: Real>(&self, prefixes: &mut [T], to_odd: bool) -> Result<()> {
        let (parts, is_long) = (self.terms.parts(), self.len >= TERMS_WORTH_A_SCAN && !to_odd);
        match (self.terms.field::<T>(), &parts[..], bytemuck::try_cast_slice_mut(prefixes)) {
            (Some(field), ..) if is_long => self.by_blocks(&field, prefixes),
            (_, [field], Ok(doubles)) if is_long && size_of::<T>() == 8 => {
                self.by_blocks(field, doubles)
            }
            (.., Ok(doubles)) if size_of::<T>() == 8 => {
                self.one_by_one(&parts, doubles, |sum| sum.rounded(to_odd))
            }
            _ => self.one_by_one(&parts, bytemuck::cast_slice_mut(prefixes), |sum| {
                sum.rounded(true) as f32
            }),
        }
    }

    fn start(&self, line: usize) -> Option<ExactSum> {
        self.starts.as_ref().map(|starts| starts.exact(line))
    }

    fn by_blocks<T: Real>(&self, field: &Field<'_, T>, prefixes: &mut [T]) -> Result<()> {
        let (walk, mut room) = (field.walk(&self.order), Room::<{ 8 * BLOCK }>::new());
        for (line, prefixes) in prefixes.chunks_mut(self.len).enumerate() {
            let (mut sum, mut done) = (self.start(line).unwrap_or_default().cast(), 0);
            while done < self.len {
                let terms =
                    walk.lend(line * self.len + done..(line + 1) * self.len, room.slots())?;
                scan::<T, Sum>(&mut sum, terms, &mut prefixes[done..][..terms.len()]);
                done += terms.len();
            }
        }
        Ok(())
    }

    fn one_by_one<T>(
        &self,
        parts: &[Field<'_, f64>],
        prefixes: &mut [T],
        round: impl Fn(Leading) -> T,
    ) -> Result<()> {
        let walks = Vec::from_iter(parts.iter().map(|part| part.walk(&self.order)));
        let mut rooms = vec![[MaybeUninit::uninit(); BLOCK]; walks.len()];
        let (mut sum, mut line, mut left) = (RunningSum::after(None), 0, 0);
        for (first, prefixes) in (0..).step_by(BLOCK).zip(prefixes.chunks_mut(BLOCK)) {
            let lent = walks
                .iter()
                .zip(&mut rooms)
                .map(|(walk, room)| walk.lend(first..first + prefixes.len(), room));
            let parts = lent.collect::<Result<Vec<_>>>()?;
            for (place, prefix) in prefixes.iter_mut().enumerate() {
                if left == 0 {
                    sum = RunningSum::after(self.start(line));
                    (line, left) = (line + 1, self.len);
                }
                parts.iter().for_each(|terms| sum.add(terms[place]));
                (*prefix, left) = (round(sum.leading()), left - 1);
            }
        }
        Ok(())
    }
}

/// A sum as two floats, for as long as those hold it.
struct RunningSum {
    pair: Pair,
    whole: Option<Box<ExactSum>>,
}

impl RunningSum {
    fn after(start: Option<ExactSum>) -> Self {
        Self { pair: Pair::EMPTY, whole: start.map(Box::new) }
    }

    #[inline]
    fn add(&mut self, term: f64) {
        match (&mut self.whole, self.pair.plus(term)) {
            (Some(whole), _) => whole.add(term),
            (None, (pair, 0.0)) if cast::<_, [f64; 2]>(pair)[0].abs() < LARGE => self.pair = pair,
            (None, _) => {
                let [high, low] = cast(self.pair);
                self.whole = Some(Box::new(ExactSum::from_iter([high, low, term])));
            }
        }
    }

    #[inline]
    fn leading(&self) -> Leading {
        self.whole
            .as_deref()
            .map_or_else(|| Leading::of_pair(cast(self.pair)), |&whole| Leading::of_sum(whole))
    }
}
