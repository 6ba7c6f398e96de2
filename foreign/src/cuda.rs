//! Sums an array on the CUDA device that holds it.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use cudarc::driver::{result as driver, sys};
use isofold_accelerator::{DeviceId, Float, KernelStruct, NumArray, Reducer, Runner, kernel};
use isofold_core::internal::joined;
use isofold_core::{Error, ErrorKind, ExactSum, Result, Sum};

use crate::{Array, ForeignTerms, Keep, Real, invalid};

const MOST_AXES: usize = 4;

/// The reducers that no call is using, each with its device's ordinal.
static IDLE: Mutex<Vec<(usize, Reducer)>> = Mutex::new(Vec::new());

/// The sum of the terms and their number, after the work that is on `stream`. It waits for the result,
/// and leaves the thread's current context as it was.
///
/// # Safety
/// `stream` is null or a stream of the arrays' device.
pub unsafe fn sum(terms: &ForeignTerms<'_>, stream: *mut c_void) -> Result<(ExactSum, u64)> {
    let sum_by = match (terms.are_plain::<f32>(), terms.are_plain::<f64>()) {
        (true, _) => sum_by::<f32>,
        (_, true) => sum_by::<f64>,
        _ => return Err(unsupported("terms and weights are all 32-bit floats, or all 64-bit")),
    };
    // This loads the driver, or says why there is none.
    DeviceId::cuda(0).info()?;
    if terms.values.count() == 0 {
        return Ok((ExactSum::new(), 0));
    }
    let _context = KeptContext(driver::ctx::get_current().ok().flatten());
    let (ordinal, idle) =
        (ordinal_of(terms.values.address)?, || IDLE.lock().unwrap_or_else(PoisonError::into_inner));
    let found = idle().extract_if(.., |(device, _)| *device == ordinal).next();
    let mut reducer = match found {
        Some((_, reducer)) => reducer,
        None => Reducer::new(&Runner::new(DeviceId::cuda(ordinal))?.queue()?)?,
    };
    // SAFETY: the stream is the device's.
    let result = unsafe { sum_by(&mut reducer, terms, stream) };
    idle().push((ordinal, reducer));
    result
}

fn unsupported(rule: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("on a CUDA device, {rule}"))
}

struct KeptContext(Option<sys::CUcontext>);

impl Drop for KeptContext {
    fn drop(&mut self) {
        // SAFETY: the thread had this context, or none.
        let _ = unsafe { driver::ctx::set_current(self.0.unwrap_or_default()) };
    }
}

fn ordinal_of(address: usize) -> Result<usize> {
    let (mut ordinal, attribute) =
        (0_u32, sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    // SAFETY: the attribute has 32 bits, and the address is not followed.
    let status =
        unsafe { sys::cuPointerGetAttribute((&raw mut ordinal).cast(), attribute, address as u64) };
    let refused = |_| invalid(format!("{address:#x} is not in memory that CUDA has allocated"));
    status.result().map(|()| ordinal as usize).map_err(refused)
}

/// Where an array's items are among those from its lowest address on. Negative strides wrap.
#[derive(Clone, Copy, Default, KernelStruct)]
struct Strides {
    first: usize,
    strides: [usize; 4],
}

#[kernel]
fn place_of(places: Strides, [l, k, j, i]: [usize; 4]) -> usize {
    let strides = places.strides;
    places.first + l * strides[0] + k * strides[1] + j * strides[2] + i * strides[3]
}

#[derive(Clone, Copy, KernelStruct)]
struct Layouts {
    values: Strides,
    weights: Strides,
    mask: Strides,
    has_weights: bool,
    /// Zero if there is no mask.
    mask_bytes: usize,
    skips_nan: bool,
}

/// The term and 1, or `-0.0` and 0 where it is left out.
#[kernel]
fn term<T: Float>(
    index: [usize; 4],
    values: &[T],
    weights: &[T],
    mask: &[u8],
    form: Layouts,
) -> (T, u64) {
    let (mut value, mut is_kept) = (values[place_of(form.values, index)], form.mask_bytes == 0);
    for byte in 0..form.mask_bytes {
        is_kept |= mask[place_of(form.mask, index) + byte] != 0;
    }
    is_kept &= !(form.skips_nan && value.is_nan());
    if form.has_weights {
        value *= weights[place_of(form.weights, index)];
    }
    if is_kept { (value, 1) } else { (-0.0 as T, 0) }
}

/// # Safety
/// As for `sum`.
unsafe fn sum_by<T: Real + Float>(
    reducer: &mut Reducer,
    terms: &ForeignTerms<'_>,
    stream: *mut c_void,
) -> Result<(ExactSum, u64)> {
    let (values, weights) = (&terms.values, terms.weights.as_ref().map(|weights| &weights.array));
    let (mut mask, mut skips_nan) = (None, false);
    for (array, keep) in &terms.masks {
        match keep {
            Keep::NonZero if mask.is_none() => mask = Some(array),
            Keep::NotNan
                if (array.address, &array.strides) == (values.address, &values.strides) =>
            {
                skips_nan = true
            }
            _ => return Err(unsupported("a sum takes one mask")),
        }
    }
    let arrays = [values, weights.unwrap_or(values), mask.unwrap_or(values)];
    let mut order = Vec::from_iter(0..values.shape.len());
    order.sort_by_key(|&axis| !values.strides[axis].unsigned_abs());
    let axis =
        |&axis: &usize| (values.shape[axis], arrays.map(|array| array.strides[axis]).to_vec());
    let mut axes = joined(order.iter().map(axis));
    if axes.len() > MOST_AXES {
        return Err(unsupported("an array has up to 4 dimensions that are not contiguous"));
    }
    axes.resize(MOST_AXES, (1, vec![0; 3]));
    let strides = |array: usize| [3, 2, 1, 0].map(|axis| axes[axis].1[array]);

    // SAFETY: the stream is the device's, and the arrays are borrowed until the wait has ended.
    let ((x, of_values), (w, of_weights), (flags, of_mask)) = unsafe {
        (
            view::<T>(reducer, Some(values), strides(0), stream)?,
            view::<T>(reducer, weights, strides(1), stream)?,
            view::<u8>(reducer, mask, strides(2), stream)?,
        )
    };
    let is_dense = axes[1].0 == 1 && of_values.strides[3] == 1;
    if is_dense && terms.masks.is_empty() {
        let pending = match weights {
            None => Some(reducer.partial(Sum, .., &x)?),
            Some(_) if of_weights.strides[3] == 1 => Some(reducer.partial_dot(&x, &w)?),
            Some(_) => None,
        };
        if let Some(pending) = pending {
            return Ok((pending.wait()?.cast(), x.len() as u64));
        }
    }
    let form = Layouts {
        values: of_values,
        weights: of_weights,
        mask: of_mask,
        has_weights: weights.is_some(),
        mask_bytes: mask.map_or(0, |mask| mask.format.size()),
        skips_nan,
    };
    let domain = [3, 2, 1, 0].map(|axis| 0..axes[axis].0);
    let (sum, count) =
        reducer.partial((Sum, Sum), domain, term::<T>(&x, &w, &flags, form))?.wait()?;
    Ok((if count == 0 { ExactSum::new() } else { sum.cast() }, count))
}

/// The memory from an array's lowest item to its highest.
///
/// # Safety
/// The stream is the reducer's device's, and the view does not outlive the array.
unsafe fn view<T: Pod>(
    reducer: &Reducer,
    array: Option<&Array<'_>>,
    strides: [isize; 4],
    stream: *mut c_void,
) -> Result<(NumArray<T>, Strides)> {
    let Some(array) = array else {
        return Ok((NumArray::zeros(reducer.queue(), 0)?, Strides::default()));
    };
    let (addresses, size) = (array.addresses().expect("it was checked"), size_of::<T>());
    if strides.iter().any(|stride| !stride.unsigned_abs().is_multiple_of(size)) {
        return Err(unsupported("strides are whole numbers of items"));
    }
    let first = (array.address - addresses.start) / size;
    let (memory, len) = ((addresses.start as u64, 0), addresses.len() / size);
    // SAFETY: the driver checks both ends, and only the array's own items are read.
    let view = unsafe { NumArray::from_raw(reducer.queue(), memory, len, stream)? };
    Ok((view, Strides { first, strides: strides.map(|stride| (stride / size as isize) as usize) }))
}
