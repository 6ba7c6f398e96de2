//! Sums of any view of a slice, in place.

pub(crate) mod field;
pub(crate) mod layout;
mod placed;
pub(crate) mod walk;

use self::field::Field;
use self::layout::Layout;
use super::axes::chosen;
use super::results::Finishing;
use super::summand::Summand;
use crate::Result;
use crate::error::invalid;
use crate::reduction::SumOf;

/// A view of a slice in up to 64 dimensions: a section, a transpose, a reversal or a broadcast.
///
/// Its sums read the slice in place, in the order of its memory, on the calling thread.
///
/// ```
/// # use isofold_core::Strided;
/// // The 2 x 2 interior of a 4 x 4 field.
/// let field: Vec<f64> = (0..16).map(f64::from).collect();
/// let interior = Strided::with_strides(&field, 5, &[2, 2], &[4, 1])?;
/// assert_eq!(interior.sum(), 5.0 + 6.0 + 9.0 + 10.0);
///
/// let wet = interior.masked(Strided::new(&[true, true, false, true], &[2, 2])?)?;
/// let mut columns = [0.0; 2];
/// wet.sum_along(&mut columns, &[0])?;
/// assert_eq!(columns, [5.0, 16.0]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Strided<'a, T> {
    values: Layout<'a, T>,
    mask: Option<Layout<'a, bool>>,
}

impl<'a, T> Strided<'a, T> {
    /// All of `items`, in row-major order. A shape with another number of them is an error.
    pub fn new(items: &'a [T], shape: &[usize]) -> Result<Self> {
        let (mut strides, mut count) = (vec![0; shape.len()], 1_usize);
        for (stride, &extent) in strides.iter_mut().zip(shape).rev() {
            (*stride, count) = (count.cast_signed(), count.saturating_mul(extent));
        }
        if count != items.len() {
            return Err(invalid(format!("{} items cannot take the shape {shape:?}", items.len())));
        }
        Self::with_strides(items, 0, shape, &strides)
    }

    /// The view whose index `[i, j]` is `items[first + i * strides[0] + j * strides[1]]`, and so on.
    /// A stride may be negative or zero. A view that leaves `items` is an error.
    pub fn with_strides(
        items: &'a [T],
        first: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        drop(chosen(shape.len(), &[])?);
        let count = shape
            .iter()
            .try_fold(1_isize, |count, &extent| count.checked_mul(extent.max(1).try_into().ok()?));
        let reach = |pick: fn(i128, i128) -> i128| {
            let steps = shape
                .iter()
                .zip(strides)
                .map(|(&extent, &stride)| (extent as i128 - 1) * stride as i128);
            steps.fold(first as i128, |end, step| end + pick(step, 0))
        };
        let problem = match count {
            _ if shape.len() != strides.len() => "it needs a stride for each extent".to_owned(),
            None => "it has 2^63 items or more".to_owned(),
            _ if !shape.contains(&0)
                && (reach(i128::min) < 0 || reach(i128::max) >= items.len() as i128) =>
            {
                format!("from item {first} it leaves a slice of {}", items.len())
            }
            _ => {
                let in_bytes = |stride: &isize| stride.wrapping_mul(size_of::<T>() as isize);
                let (first, strides) = (
                    items.as_ptr().wrapping_add(first),
                    Vec::from_iter(strides.iter().map(in_bytes)),
                );
                // SAFETY: the shape is within the limits, and each index leads into the slice.
                let values = unsafe { Layout::from_raw(first, shape, &strides) };
                return Ok(Self { values, mask: None });
            }
        };
        Err(invalid(format!(
            "no view has the shape {shape:?} and the strides {strides:?}: {problem}"
        )))
    }

    /// Only the items whose `mask` is true. The others count as no term, even if they are NaN.
    /// The shapes must be equal, and neither view masked already.
    pub fn masked(self, mask: Strided<'a, bool>) -> Result<Self> {
        if mask.values.shape != self.values.shape {
            let (mask, shape) = (mask.values.shape, self.values.shape);
            return Err(invalid(format!(
                "a mask of shape {mask:?} does not fit the shape {shape:?}"
            )));
        } else if self.mask.is_some() || mask.mask.is_some() {
            return Err(invalid("a view takes one mask".to_owned()));
        }
        Ok(Self { mask: Some(mask.values), ..self })
    }
}

impl<T: Summand> Strided<'_, T> {
    /// The [`Sum`](crate::Sum) of all its items.
    pub fn sum(&self) -> T {
        self.partial().total()
    }

    /// The same, not rounded yet.
    pub fn partial(&self) -> T::PartialSum {
        self.field().partial()
    }

    /// Sets `sums` to the sums along these axes, in the row-major order of the other axes.
    /// An axis that is not there or is repeated, or another number of sums, is an error.
    pub fn sum_along(&self, sums: &mut [T], axes: &[usize]) -> Result<()> {
        let len = sums.len();
        self.field()
            .fold_along(axes, len, &mut Finishing(|result, sum| sums[result] = sum))
            .map(drop)
    }

    pub(super) fn field(&self) -> Field<'_, T> {
        let mut field = Field::of(&self.values);
        self.mask.iter().for_each(|mask| field.keep_flagged(mask));
        field
    }
}
