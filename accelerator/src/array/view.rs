use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use bytemuck::Pod;
use isofold_core::{Error, ErrorKind, Result};

use super::{NumArray, ReadGuard, Shape, WriteGuard, range_within};
use crate::memory::Span;
use crate::{RunQueue, invalid};

/// A borrowed [`NumArray`], or a range of its first dimension, to read.
#[derive(Clone, Copy)]
#[doc(alias = "MDSpan", alias = "SmallSpan")]
pub struct ArrayView<'a, T> {
    queue: &'a RunQueue,
    span: Span<'a>,
    shape: Shape,
    element: PhantomData<&'a [T]>,
}

impl<'a, T: Pod> ArrayView<'a, T> {
    pub(crate) fn new(queue: &'a RunQueue, span: Span<'a>, shape: Shape) -> Self {
        debug_assert_eq!(span.len(), shape.len() * size_of::<T>());
        Self { queue, span, shape, element: PhantomData }
    }

    /// The extents, the slowest first.
    pub fn shape(&self) -> &[usize] {
        self.shape.extents()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A range of the first dimension. Panics if it does not fit, as a slice does.
    #[track_caller]
    pub fn slice(self, items: impl RangeBounds<usize>) -> Self {
        let items = match range_within(items, self.shape.items()) {
            Ok(items) => items,
            Err(error) => panic!("{error}"),
        };
        let item_len = self.shape.item_len();
        let elements = self.elements(items.start * item_len..items.end * item_len);
        Self { shape: self.shape.with_items(items.len()), ..elements }
    }

    /// Waits for the work that writes the array, and copies the elements to a slice as long.
    pub fn copy_to_slice(&self, values: &mut [T]) -> Result<()> {
        require_equal_lengths(values.len(), self.len())?;
        // SAFETY: the slice is as long, and any bytes make a `Pod` value.
        unsafe { self.queue.download(values.as_mut_ptr().cast(), self.span) }
    }

    /// Waits for the work that writes the array, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::try_zeroed_vec(self.len()).map_err(|()| {
            let message = format!("the host has no room for a copy of {} bytes", self.span.len());
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        self.copy_to_slice(&mut values)?;
        Ok(values)
    }

    /// Waits for the work that writes the array, and lends the elements to the host.
    pub fn read(self) -> Result<ReadGuard<'a, T>> {
        ReadGuard::new(self)
    }

    pub(crate) fn span(&self) -> Span<'a> {
        self.span
    }

    pub(crate) fn queue(&self) -> &'a RunQueue {
        self.queue
    }

    pub(crate) fn extents(&self) -> Shape {
        self.shape
    }

    /// A range of the elements in memory order, with one dimension.
    pub(crate) fn elements(self, range: Range<usize>) -> Self {
        let bytes = range.start * size_of::<T>()..range.end * size_of::<T>();
        Self::new(self.queue, self.span.slice(bytes), range.len().into())
    }

    /// The elements, for native code on the host back end.
    pub(crate) fn on_host(&self, queue: &RunQueue) -> Result<&'a [T]> {
        let first = self.span.host_ptr(queue)?;
        // SAFETY: the host has no work in flight, and the view's borrow keeps writers out.
        Ok(unsafe { std::slice::from_raw_parts(first.cast(), self.len()) })
    }
}

impl<'a, T: Pod> From<&'a NumArray<T>> for ArrayView<'a, T> {
    fn from(array: &'a NumArray<T>) -> Self {
        array.view()
    }
}

impl<'a, T: Pod> From<&'a ArrayViewMut<'_, T>> for ArrayView<'a, T> {
    fn from(view: &'a ArrayViewMut<'_, T>) -> Self {
        view.view()
    }
}

impl<T> fmt::Debug for ArrayView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArrayView").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// A borrowed [`NumArray`], or a range of its first dimension, to write.
#[derive(Debug)]
pub struct ArrayViewMut<'a, T>(pub(super) ArrayView<'a, T>, PhantomData<&'a mut [T]>);

impl<'a, T: Pod> ArrayViewMut<'a, T> {
    /// # Safety
    /// Nothing else reaches the view's whole buffer for `'a`.
    pub(crate) unsafe fn new(view: ArrayView<'a, T>) -> Self {
        Self(view, PhantomData)
    }

    /// The extents, the slowest first.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same elements, to read.
    pub fn view(&self) -> ArrayView<'_, T> {
        self.0
    }

    /// A range of the first dimension. Panics if it does not fit, as a slice does.
    #[track_caller]
    pub fn slice_mut(&mut self, items: impl RangeBounds<usize>) -> ArrayViewMut<'_, T> {
        ArrayViewMut(self.0.slice(items), PhantomData)
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.0.queue.fill(self, value)
    }

    /// Copies as many elements from an array or view of the same device.
    pub fn copy_from<'s>(&mut self, source: impl Into<ArrayView<'s, T>>) -> Result<()> {
        self.0.queue.copy(self, source)
    }

    /// Copies as many elements from the host, and is done with them when it returns.
    pub fn copy_from_slice(&mut self, values: &[T]) -> Result<()> {
        require_equal_lengths(self.len(), values.len())?;
        // SAFETY: this view is exclusive, and the lengths are equal.
        unsafe { self.0.queue.upload(self.0.span, bytemuck::cast_slice(values)) }
    }

    /// Waits for all work that uses the array, and lends the elements to the host to change.
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        WriteGuard::new(self.into())
    }

    pub(crate) fn span(&self) -> Span<'a> {
        self.0.span
    }
}

impl<'a, T: Pod> From<&'a mut NumArray<T>> for ArrayViewMut<'a, T> {
    fn from(array: &'a mut NumArray<T>) -> Self {
        array.view_mut()
    }
}

impl<'a, T: Pod> From<&'a mut ArrayViewMut<'_, T>> for ArrayViewMut<'a, T> {
    fn from(view: &'a mut ArrayViewMut<'_, T>) -> Self {
        Self(view.0, PhantomData)
    }
}

pub(super) fn require_equal_lengths(target: usize, source: usize) -> Result<()> {
    if target == source {
        return Ok(());
    }
    Err(invalid(format!("cannot copy {source} elements into {target}: the lengths must be equal")))
}
