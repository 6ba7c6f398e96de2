//! Sums of arrays, rounded or not.

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec};
use isofold_core::{ExactSum, ExactSums, PARTIAL_WORDS};
use isofold_foreign::{ForeignTerms, Format, add_along, add_at, empty_sums, invalid};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{NumPyArray, OnHost, view};
use crate::device::{self, OnDevice};
use crate::reader::SumReader;
use crate::{detached, raised};

/// The sum of all the floats, or of their products with others of their type, in that type.
#[pyfunction]
#[pyo3(signature = (values, weights=None))]
pub(crate) fn total(
    py: Python<'_>,
    values: NumPyArray<'_>,
    weights: Option<NumPyArray<'_>>,
) -> PyResult<f64> {
    let items = view(&values)?;
    let (format, mut terms) = (items.format(), ForeignTerms::new(items));
    if let Some(weights) = &weights {
        terms.weigh(view(weights)?, format, false).map_err(raised)?;
    }
    detached(py, values.len(), || {
        Ok(if format == Format::F32 { terms.sum::<f32>().into() } else { terms.sum() })
    })
}

/// A contiguous array of results.
#[derive(FromPyObject)]
pub(crate) enum FloatResults<'py> {
    Double(Bound<'py, PyArray1<f64>>),
    Single(Bound<'py, PyArray1<f32>>),
}

/// Evaluates the body with `$slice` as the results, of either type.
macro_rules! with_slice {
    ($floats:expr, $slice:ident => $body:expr) => {
        with_slice!($floats, $slice, $body, Double Single)
    };
    ($floats:expr, $slice:ident, $body:expr, $($kind:ident)*) => {
        match $floats {$(
            FloatResults::$kind(array) => {
                let mut array = array.try_readwrite()?;
                let $slice = array.as_slice_mut()?;
                $body
            }
        )*}
    };
}

pub(crate) use with_slice;

#[pyfunction]
pub(crate) fn sum_along(
    py: Python<'_>,
    sums: FloatResults<'_>,
    axes: Vec<usize>,
    operands: OnHost<'_>,
) -> PyResult<()> {
    let terms = operands.terms(view)?;
    with_slice!(sums, sums => detached(py, operands.values.len().max(sums.len()), || isofold_foreign::sum_along(sums, &axes, &terms)))
}

/// Sums that are not rounded yet, of 16 bytes each on ordinary data.
#[pyclass(module = "isofold._native")]
pub(crate) struct Sums(pub(crate) ExactSums);

/// One divisor for all the sums, or one for each.
#[derive(FromPyObject)]
enum Divisors<'py> {
    Sums(PyRef<'py, Sums>),
    Counts(PyReadonlyArray1<'py, u64>),
}

#[pymethods]
impl Sums {
    #[new]
    fn new(len: usize) -> PyResult<Self> {
        empty_sums(len).map(Self).map_err(raised)
    }

    /// Under a mask, it gives the number of each sum's terms.
    fn add_along<'py>(
        &mut self,
        py: Python<'py>,
        axes: Vec<usize>,
        operands: OnHost<'_>,
    ) -> PyResult<Option<Bound<'py, PyArray1<u64>>>> {
        let terms = operands.terms(view)?;
        let counts = detached(py, operands.values.len(), || add_along(&mut self.0, &axes, &terms))?;
        Ok(counts.map(|counts| counts.into_pyarray(py)))
    }

    fn add_at(
        &mut self,
        py: Python<'_>,
        indices: NumPyArray<'_>,
        values: NumPyArray<'_>,
    ) -> PyResult<()> {
        let (places, terms) = (view(&indices)?, ForeignTerms::new(view(&values)?));
        detached(py, indices.len(), || add_at(&mut self.0, 0, &places, &terms))
    }

    /// Adds all the terms to the first sum, and gives their number.
    fn add_on_device(
        &mut self,
        py: Python<'_>,
        operands: OnDevice<'_>,
        stream: usize,
    ) -> PyResult<u64> {
        let (sum, count) = device::sum(py, &operands, stream)?;
        self.0.all().add_exact(0, &sum);
        Ok(count)
    }

    /// The shorter of the two has no terms for the last sums.
    fn __add__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let (long, short) =
            if self.0.len() < other.0.len() { (&other.0, &self.0) } else { (&self.0, &other.0) };
        detached(py, long.len(), || {
            let (mut both, (cells, spills)) = (long.clone(), short.parts());
            both.all().absorb_all(cells);
            spills.iter().for_each(|&spill| both.all().spills.push(spill));
            Ok(Self(both))
        })
    }

    /// Each sum, over its divisor, rounded to nearest or to odd.
    #[pyo3(signature = (to_odd, divisors=None))]
    fn values<'py>(
        &self,
        py: Python<'py>,
        to_odd: bool,
        divisors: Option<Divisors<'_>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (counts, sums) = match &divisors {
            Some(Divisors::Counts(counts)) => (Some(counts.as_slice()?), None),
            Some(Divisors::Sums(sums)) => (None, Some(&sums.0)),
            None => (None, None),
        };
        let values = detached(py, self.0.len(), || {
            let (own, divisors) = (
                SumReader::of(&self.0),
                counts.map(SumReader::of_counts).or(sums.map(SumReader::of)),
            );
            Ok(match divisors {
                Some(divisors) => own.over(&divisors, to_odd),
                None if to_odd => own.rounded_to_odd(),
                None => self.0.values(),
            })
        })?;
        Ok(values.into_pyarray(py))
    }

    /// Of the first sum.
    fn to_words(&self) -> [i64; PARTIAL_WORDS] {
        SumReader::of(&self.0).exact(0).to_words()
    }

    #[staticmethod]
    fn from_words(words: Vec<i64>) -> PyResult<Self> {
        let refused = |_| {
            invalid(format!("a partial has {PARTIAL_WORDS} words, and these are {}", words.len()))
        };
        let sum = words[..].try_into().map_err(refused).and_then(ExactSum::from_words);
        let mut sums = ExactSums::new(1);
        sums.all().add_exact(0, &sum.map_err(raised)?);
        Ok(Self(sums))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __sizeof__(&self) -> usize {
        size_of_val(self.0.parts().0) + size_of_val(&*self.0.parts().1)
    }

    fn __getnewargs__(&self) -> (usize,) {
        (self.0.len(),)
    }

    /// For another process of the same job. It is no stored format.
    fn __getstate__<'py>(&self, py: Python<'py>) -> [Bound<'py, PyBytes>; 2] {
        let (cells, spills) = self.0.parts();
        [cast_slice(cells), cast_slice(&spills)].map(|bytes| PyBytes::new(py, bytes))
    }

    fn __setstate__(&mut self, state: [Bound<'_, PyBytes>; 2]) {
        let ([cells, spills], all) = (state, self.0.all());
        cast_slice_mut(all.cells).copy_from_slice(cells.as_bytes());
        pod_collect_to_vec(spills.as_bytes()).into_iter().for_each(|spill| all.spills.push(spill));
    }
}
