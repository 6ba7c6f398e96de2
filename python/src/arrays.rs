//! NumPy's arrays, read in place.

use isofold_foreign::{Array, ForeignTerms, Format, Keep};
use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::raised;

pub(crate) type NumPyArray<'py> = Bound<'py, PyUntypedArray>;

pub(crate) fn format_of(dtype: &Bound<'_, PyArrayDescr>) -> PyResult<Format> {
    Ok(match (dtype.kind(), dtype.itemsize()) {
        (b'f', 8) => Format::F64,
        (b'f', 4) => Format::F32,
        (b'f', 2) => Format::F16,
        (b'i', 8) => Format::I64,
        (b'i', 4) => Format::I32,
        (b'i', 2) => Format::I16,
        (b'i', 1) => Format::I8,
        (b'u', 8) => Format::U64,
        (b'u', 4) => Format::U32,
        (b'u', 2) => Format::U16,
        (b'u', 1) => Format::U8,
        (b'b', 1) => Format::Bool,
        _ => return Err(PyTypeError::new_err(format!("{dtype} cannot be summed exactly"))),
    })
}

pub(crate) fn view<'a>(array: &'a NumPyArray<'_>) -> PyResult<Array<'a>> {
    let dtype = array.dtype();
    // SAFETY: NumPy keeps these items while the array is held. As for its own functions, no other thread
    // may write them meanwhile.
    let items = unsafe {
        let first = (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast();
        Array::from_raw("a", first, format_of(&dtype)?, array.shape(), array.strides())
    };
    Ok(items.map_err(raised)?.swapped(dtype.is_native_byteorder() == Some(false)))
}

/// An `isofold._terms.Terms`, whose arrays are of the type `A`.
#[derive(FromPyObject)]
pub(crate) struct Operands<'py, A> {
    pub(crate) values: A,
    weights: Option<A>,
    product: Bound<'py, PyArrayDescr>,
    is_negated: bool,
    kept: Vec<A>,
    hidden: Vec<A>,
    numbers: Vec<A>,
}

impl<A> Operands<'_, A> {
    pub(crate) fn terms<'a>(
        &'a self,
        view: impl Fn(&'a A) -> PyResult<Array<'a>>,
    ) -> PyResult<ForeignTerms<'a>> {
        let mut terms = ForeignTerms::new(view(&self.values)?);
        if let Some(weights) = &self.weights {
            terms
                .weigh(view(weights)?, format_of(&self.product)?, self.is_negated)
                .map_err(raised)?;
        }
        for (masks, keep) in
            [(&self.kept, Keep::NonZero), (&self.hidden, Keep::Zero), (&self.numbers, Keep::NotNan)]
        {
            for mask in masks {
                terms.mask(view(mask)?, keep).map_err(raised)?;
            }
        }
        Ok(terms)
    }
}

pub(crate) type OnHost<'py> = Operands<'py, NumPyArray<'py>>;
