//! Typed arrays and what moves their elements.

mod boxes;
mod foreign;
mod guard;
mod index_list;
mod migration;
mod move_code;
mod moves;
mod packing;
mod shape;
mod targets;
mod view;

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;
use isofold_core::Result;

pub use guard::{ReadGuard, WriteGuard};
pub use index_list::IndexList;
pub(crate) use moves::Direction;
pub(crate) use packing::with_item_size;
pub use shape::Shape;
pub(crate) use shape::range_within;
pub(crate) use targets::HostTargets;
pub use targets::Targets;
pub use view::{ArrayView, ArrayViewMut};

use crate::memory::Buffer;
use crate::tuning::HOST_ALIGNMENT;
use crate::{MemoryKind, RunQueue, invalid};

/// A row-major array of 1 to 4 dimensions that a device can work on.
///
/// It owns its memory, and may be dropped with work in flight. Its own methods use the queue that
/// it was made on; any other queue of the same device may use it too, with no further care.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner};
/// let queue = Runner::host()?.queue()?;
/// let mut table = NumArray::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?.reshape([3, 2])?;
/// table.slice_mut(1..2).fill(0)?;
/// table.write()?[0] = 9;
/// assert_eq!(*table.read()?, [9, 2, 0, 0, 5, 6]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
pub struct NumArray<T> {
    buffer: Buffer,
    queue: RunQueue,
    shape: Shape,
    element: PhantomData<T>,
}

impl<T: Pod> NumArray<T> {
    /// An array of zeros in device memory. The shape is a length, or 1 to 4 extents.
    pub fn zeros(queue: &RunQueue, shape: impl Into<Shape>) -> Result<Self> {
        Self::zeros_in(queue, shape, MemoryKind::Device)
    }

    /// An array of zeros in the given kind of memory. A kind that the device lacks is an error.
    pub fn zeros_in(queue: &RunQueue, shape: impl Into<Shape>, kind: MemoryKind) -> Result<Self> {
        let shape = shape.into();
        Ok(Self::on(queue, Buffer::zeroed(queue, kind, shape.bytes::<T>()?)?, shape))
    }

    /// A copy of `values` in device memory, with one dimension.
    pub fn from_slice(queue: &RunQueue, values: &[T]) -> Result<Self> {
        Self::from_slice_in(queue, values, MemoryKind::Device)
    }

    /// A copy of `values` in the given kind of memory, with one dimension.
    pub fn from_slice_in(queue: &RunQueue, values: &[T], kind: MemoryKind) -> Result<Self> {
        let buffer = Buffer::from_bytes(queue, kind, bytemuck::cast_slice(values))?;
        Ok(Self::on(queue, buffer, values.len().into()))
    }

    fn on(queue: &RunQueue, buffer: Buffer, shape: Shape) -> Self {
        const {
            assert!(size_of::<T>() > 0, "an array's elements must have a size");
            assert!(align_of::<T>() <= HOST_ALIGNMENT, "arrays are aligned to 64 bytes at most");
        }
        Self { buffer, queue: queue.clone(), shape, element: PhantomData }
    }

    /// The same elements in another shape with as many of them.
    pub fn reshape(mut self, shape: impl Into<Shape>) -> Result<Self> {
        let shape = shape.into();
        if shape.bytes::<T>()? != self.buffer.len() {
            let len = self.len();
            return Err(invalid(format!("{len} elements cannot take the shape {shape:?}")));
        }
        self.shape = shape;
        Ok(self)
    }

    /// Sets the extent of the first dimension. What fits is kept and what is new is zero. After an
    /// error the array is as it was.
    pub fn resize(&mut self, items: usize) -> Result<()> {
        let shape = self.shape.with_items(items);
        self.buffer.resize(&self.queue, shape.bytes::<T>()?)?;
        self.shape = shape;
        Ok(())
    }

    /// A copy with the same queue, shape and kind of memory.
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: the buffer is new and as long as this one, and the copy writes all of it.
        unsafe {
            let buffer = Buffer::uninit(self.queue.runner(), self.kind(), self.buffer.len())?;
            self.queue.copy_bytes(buffer.span(), self.buffer.span())?;
            Ok(Self::on(&self.queue, buffer, self.shape))
        }
    }

    /// A new array of the listed entries of the first dimension, as [`RunQueue::take`] gives them.
    pub fn taken(&self, list: &IndexList) -> Result<Self> {
        let mut taken =
            Self::zeros_in(&self.queue, self.shape.with_items(list.len()), self.kind())?;
        self.queue.take(&mut taken, self, list).map(|()| taken)
    }

    /// The extents, the slowest first.
    #[doc(alias = "extents")]
    pub fn shape(&self) -> &[usize] {
        self.shape.extents()
    }

    /// The number of elements.
    #[doc(alias = "totalNbElement")]
    pub fn len(&self) -> usize {
        self.shape.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The kind of memory that holds the elements.
    #[doc(alias = "memoryResource")]
    pub fn kind(&self) -> MemoryKind {
        self.buffer.kind()
    }

    /// The queue that the array was made on.
    pub fn queue(&self) -> &RunQueue {
        &self.queue
    }

    /// The whole array, to read.
    #[doc(alias = "viewIn")]
    pub fn view(&self) -> ArrayView<'_, T> {
        ArrayView::new(&self.queue, self.buffer.span(), self.shape)
    }

    /// The whole array, to write.
    #[doc(alias = "viewOut", alias = "viewInOut")]
    pub fn view_mut(&mut self) -> ArrayViewMut<'_, T> {
        // SAFETY: the view holds the exclusive borrow.
        unsafe { ArrayViewMut::new(self.view()) }
    }

    /// A range of the first dimension, to read. Panics if it does not fit, as a slice does.
    #[track_caller]
    pub fn slice(&self, items: impl RangeBounds<usize>) -> ArrayView<'_, T> {
        self.view().slice(items)
    }

    /// A range of the first dimension, to write. Panics if it does not fit, as a slice does.
    #[track_caller]
    pub fn slice_mut(&mut self, items: impl RangeBounds<usize>) -> ArrayViewMut<'_, T> {
        // SAFETY: the view holds the exclusive borrow.
        unsafe { ArrayViewMut::new(self.slice(items)) }
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.view_mut().fill(value)
    }

    /// Copies as many elements from an array or view of the same device.
    pub fn copy_from<'s>(&mut self, source: impl Into<ArrayView<'s, T>>) -> Result<()> {
        self.view_mut().copy_from(source)
    }

    /// Copies as many elements from the host, and is done with them when it returns.
    pub fn copy_from_slice(&mut self, values: &[T]) -> Result<()> {
        self.view_mut().copy_from_slice(values)
    }

    /// Waits for the work that writes the array, and copies it to a slice as long.
    pub fn copy_to_slice(&self, values: &mut [T]) -> Result<()> {
        self.view().copy_to_slice(values)
    }

    /// Waits for the work that writes the array, and copies it to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// Waits for the work that writes the array, and lends its elements to the host.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        self.view().read()
    }

    /// Waits for all work that uses the array, and lends its elements to the host to change.
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        WriteGuard::new(self.view_mut())
    }
}

impl<T> fmt::Debug for NumArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NumArray")
            .field("shape", &self.shape)
            .field("kind", &self.buffer.kind())
            .field("device", &self.queue.device().info.id())
            .finish()
    }
}
