//! Arrays over memory that someone else owns.

use std::ffi::c_void;

use bytemuck::Pod;
use isofold_core::Result;

use super::move_code::MoveUnit;
use super::{NumArray, Shape};
use crate::memory::Buffer;
use crate::{RunQueue, invalid};

impl<T: Pod> NumArray<T> {
    /// A view of another library's array, such as Kokkos's, OpenACC's or CuPy's, with no copy.
    ///
    /// | back end | `memory` | `stream` |
    /// |---|---|---|
    /// | CUDA | a device pointer, and an offset in bytes | the owner's `CUstream`; null is the default stream |
    /// | OpenCL | a `cl_mem` of this queue's context, and an offset | the owner's `cl_command_queue`; with null, a drop blocks |
    /// | host | an address with exposed provenance, and an offset | not used |
    ///
    /// Work on the array follows all that is on `stream` now. When the array is dropped, `stream`
    /// is held back until that work is done. Neither blocks the caller, so make the view anew each
    /// time that the owner has had a turn. A column-major array has its extents in reverse.
    ///
    /// It cannot be resized. An address that is misaligned, or that the driver does not find on
    /// this device, is an error.
    ///
    /// ```
    /// # use isofold_accelerator::{NumArray, Runner};
    /// let mut theirs = vec![0.0_f64; 6];
    /// let memory = (theirs.as_mut_ptr().expose_provenance() as u64, 0);
    /// let (queue, stream) = (Runner::host()?.queue()?, std::ptr::null_mut());
    /// // SAFETY: the vector has these elements, and is not used until the array is dropped.
    /// let mut view = unsafe { NumArray::<f64>::from_raw(&queue, memory, [3, 2], stream)? };
    /// view.slice_mut(1..2).fill(7.0)?;
    /// drop(view);
    /// assert_eq!(theirs, [0.0, 0.0, 7.0, 7.0, 0.0, 0.0]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    ///
    /// # Safety
    /// The memory holds the elements side by side, and they are initialized. It and the stream stay
    /// alive until the array is dropped, and the memory until the stream has reached that point.
    /// Meanwhile nothing else writes the elements, and nothing else reads them if this array writes.
    #[doc(alias = "Unmanaged", alias = "from_dlpack", alias = "use_device")]
    pub unsafe fn from_raw(
        queue: &RunQueue,
        memory: (u64, usize),
        shape: impl Into<Shape>,
        stream: *mut c_void,
    ) -> Result<Self> {
        let (shape, (handle, offset)) = (shape.into(), memory);
        let bytes = shape.bytes::<T>()?;
        // Devices move an element as the widest integers that make it up.
        let alignment = match queue.host_threads() {
            Some(_) => align_of::<T>(),
            None => align_of::<T>().max(MoveUnit::of(size_of::<T>()).bytes()),
        };
        let problem = match handle.checked_add(offset as u64) {
            _ if bytes == 0 => None,
            _ if handle == 0 => Some("it is null".to_owned()),
            Some(start) if start.checked_add(bytes as u64).is_some() => {
                let is_aligned = match queue.language() {
                    Some(crate::Language::OpenCl) => offset.is_multiple_of(alignment),
                    _ => start.is_multiple_of(alignment as u64),
                };
                (!is_aligned).then(|| format!("it is not aligned to {alignment} bytes"))
            }
            _ => Some("its end overflows".to_owned()),
        };
        if let Some(problem) = problem {
            return Err(invalid(format!(
                "no array can start at {handle:#x} + {offset}: {problem}"
            )));
        }
        // SAFETY: this function has the same contract, and the end does not overflow.
        Ok(Self::on(queue, unsafe { Buffer::foreign(queue, memory, bytes, stream)? }, shape))
    }
}
