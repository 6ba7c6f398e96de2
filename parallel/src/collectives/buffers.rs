//! Receive buffers, and the task of an operation that only moves data, in one step.

use std::mem::take;
use std::ops::Range;

use isofold_core::{Error, ErrorKind, Pod, Result};

use crate::engine::{Task, Yields};
use crate::transport::{Segment, Step, StepPattern};

#[cold]
fn out_of_memory<T>(len: usize) -> Error {
    Error::new(
        ErrorKind::OutOfMemory,
        format!("cannot allocate a buffer of {len} items of {} bytes", size_of::<T>()),
    )
}

/// Gives `buffer` the length `len`, with any contents. They are never uninitialized, since a rank
/// that disagrees may send less than expected.
#[inline]
pub(crate) fn fit<T: Pod>(buffer: &mut Vec<T>, len: usize) -> Result<()> {
    if len > buffer.capacity() {
        *buffer = Vec::new();
        *buffer = bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))?;
    } else {
        buffer.resize(len, T::zeroed());
    }
    Ok(())
}

/// The first `len` items of a buffer that never shrinks, and so is not cleared again each time.
pub(crate) fn at_least<T: Pod>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    fit(buffer, len.max(buffer.len()))?;
    Ok(&mut buffer[..len])
}

/// [`fit`] for a type that has no zero.
pub(super) fn fit_with<T: Copy>(
    buffer: &mut Vec<T>,
    len: usize,
    filler: impl FnOnce() -> T,
) -> Result<()> {
    if len > buffer.len() {
        buffer.try_reserve_exact(len - buffer.len()).map_err(|_| out_of_memory::<T>(len))?;
        buffer.resize(len, filler());
    }
    buffer.truncate(len);
    Ok(())
}

/// The `items` of a buffer of `T` that go to or come from `peer`.
pub(crate) fn segment<T>(peer: usize, items: Range<usize>) -> Segment {
    Segment { peer, offset: items.start * size_of::<T>(), bytes: items.len() * size_of::<T>() }
}

pub(crate) struct Buffers<T> {
    pub(crate) send: Vec<T>,
    pub(crate) receive: Vec<T>,
    pub(crate) sends: Vec<Segment>,
    pub(crate) receives: Vec<Segment>,
    /// Whether `receive` is a result on this rank, for operations where it may not be.
    pub(super) is_root: bool,
}

impl<T> Default for Buffers<T> {
    fn default() -> Self {
        Self {
            send: Vec::new(),
            receive: Vec::new(),
            sends: Vec::new(),
            receives: Vec::new(),
            is_root: false,
        }
    }
}

impl<T: Pod> Buffers<T> {
    /// Takes both buffers, gives `receive` the length `len`, and makes the step.
    #[inline]
    pub(super) fn step(
        &mut self,
        pattern: StepPattern<'static>,
        send: Vec<T>,
        receive: Vec<T>,
        len: usize,
    ) -> Result<Step<'_>> {
        (self.send, self.receive) = (send, receive);
        fit(&mut self.receive, len)?;
        Ok(Step::new(pattern, &self.send, &mut self.receive))
    }

    /// The step that `sends` and `receives` describe.
    pub(crate) fn exchange(&mut self) -> Step<'_> {
        let pattern = StepPattern::Exchange { sends: &self.sends, receives: &self.receives };
        Step::new(pattern, &self.send, &mut self.receive)
    }
}

impl<T: Pod> Task for Buffers<T> {}

impl<T: Pod> Yields<(Vec<T>, Vec<T>)> for Buffers<T> {
    fn finish(&mut self) -> (Vec<T>, Vec<T>) {
        (take(&mut self.send), take(&mut self.receive))
    }
}

impl<T: Pod> Yields<Vec<T>> for Buffers<T> {
    fn finish(&mut self) -> Vec<T> {
        self.send = Vec::new();
        take(&mut self.receive)
    }
}

impl<T: Pod> Yields<Option<Vec<T>>> for Buffers<T> {
    fn finish(&mut self) -> Option<Vec<T>> {
        let received: Vec<T> = self.finish();
        self.is_root.then_some(received)
    }
}
