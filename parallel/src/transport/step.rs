//! One round of communication, described in bytes.

use std::marker::PhantomData;
use std::ops::Range;

use super::Combiner;

/// A run of bytes that some [`Step`] borrows.
#[derive(Clone, Copy)]
pub(crate) struct ByteRange {
    pub(crate) start: *mut u8,
    pub(crate) bytes: usize,
}

impl ByteRange {
    const EMPTY: Self = Self { start: std::ptr::dangling_mut(), bytes: 0 };

    fn of<T: Copy>(values: *const [T]) -> Self {
        Self { start: values.cast_mut().cast(), bytes: values.len() * size_of::<T>() }
    }

    /// Panics unless the part lies inside.
    #[inline]
    pub(crate) fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(bytes <= self.bytes && offset <= self.bytes - bytes);
        Self { start: self.start.wrapping_add(offset), bytes }
    }

    /// Cuts it into pieces of at most `limit` bytes, none of them empty.
    #[cfg(feature = "mpi")]
    #[inline]
    pub(crate) fn pieces(self, limit: usize) -> impl Iterator<Item = Self> {
        let offsets = std::iter::successors(Some(0), move |offset| Some(offset + limit));
        let offsets = offsets.take_while(move |&offset| offset < self.bytes);
        offsets.map(move |offset| self.part(offset, limit.min(self.bytes - offset)))
    }

    /// Panics unless the lengths are equal.
    ///
    /// # Safety
    /// Both ranges are alive and apart, and no other thread writes this one or uses `target`.
    pub(crate) unsafe fn copy_to(self, target: Self) {
        assert_eq!(self.bytes, target.bytes);
        // SAFETY: both ranges are alive, apart and of this length.
        unsafe { std::ptr::copy_nonoverlapping(self.start, target.start, self.bytes) }
    }
}

/// The bytes of a buffer that go to or come from one rank.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Segment {
    pub(crate) peer: usize,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

/// Who sends what to whom. Lists of segments ascend by peer, and name a peer once at most.
#[derive(Clone, Copy)]
pub(crate) enum StepPattern<'a> {
    Barrier,
    /// In place, in `receive`.
    Broadcast {
        root: usize,
    },
    Gather {
        root: usize,
    },
    Scatter {
        root: usize,
    },
    AllGather,
    AllToAll,
    /// In place, in `receive`. Every rank gives the same list, with a segment for each rank.
    AllGatherVariable(&'a [Segment]),
    /// A rank knows only its own lists. An empty segment is the same as none.
    Exchange {
        sends: &'a [Segment],
        receives: &'a [Segment],
    },
    /// In place, in `receive`.
    AllReduce(&'static Combiner),
    Send {
        to: usize,
        tag: u32,
    },
    Receive {
        from: usize,
        tag: u32,
    },
}

/// A pattern, with the buffers that it reads and writes.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) pattern: StepPattern<'a>,
    pub(crate) send: ByteRange,
    pub(crate) receive: ByteRange,
    buffers: PhantomData<&'a mut [u8]>,
}

impl<'a> Step<'a> {
    /// `T` holds only numbers, so whatever bytes arrive make a value.
    #[inline]
    pub(crate) fn new<T: Copy>(
        pattern: StepPattern<'a>,
        send: &'a [T],
        receive: &'a mut [T],
    ) -> Self {
        Self {
            pattern,
            send: ByteRange::of(send),
            receive: ByteRange::of(receive),
            buffers: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn in_place<T: Copy>(pattern: StepPattern<'a>, values: &'a mut [T]) -> Self {
        Self::new(pattern, &[], values)
    }

    /// # Safety
    /// The result is not used once the borrowed memory has been moved, freed or used otherwise.
    #[inline]
    pub(crate) unsafe fn detach(self) -> Step<'static> {
        // SAFETY: only the lifetime changes, and the result is not used past the old one.
        unsafe { std::mem::transmute::<Step<'a>, Step<'static>>(self) }
    }

    pub(crate) fn is_collective(&self) -> bool {
        !matches!(self.pattern, StepPattern::Send { .. } | StepPattern::Receive { .. })
    }

    /// The ranks that may have something for rank `me`, in a step that only moves data.
    pub(crate) fn sources(&self, me: usize, size: usize) -> Range<usize> {
        match self.pattern {
            StepPattern::Barrier => 0..0,
            StepPattern::Gather { root } if root != me => 0..0,
            StepPattern::Broadcast { root } | StepPattern::Scatter { root } => root..root + 1,
            _ => 0..size,
        }
    }

    /// What rank `me` of `size` sends to rank `to`.
    pub(crate) fn outgoing(&self, me: usize, size: usize, to: usize) -> ByteRange {
        match self.pattern {
            StepPattern::Broadcast { root } if me == root && to != root => self.receive,
            StepPattern::Gather { root } if to == root => self.send,
            StepPattern::Scatter { root } if me == root => block(self.send, to, size),
            StepPattern::AllGather => self.send,
            StepPattern::AllToAll => block(self.send, to, size),
            StepPattern::AllGatherVariable(parts) if to != me => segment(self.receive, parts, me),
            StepPattern::Exchange { sends, .. } => segment(self.send, sends, to),
            _ => ByteRange::EMPTY,
        }
    }

    /// Where rank `me` of `size` puts what comes from rank `from`.
    pub(crate) fn incoming(&self, me: usize, size: usize, from: usize) -> ByteRange {
        match self.pattern {
            StepPattern::Broadcast { root } if from == root && me != root => self.receive,
            StepPattern::Gather { root } if me == root => block(self.receive, from, size),
            StepPattern::Scatter { root } if from == root => self.receive,
            StepPattern::AllGather | StepPattern::AllToAll => block(self.receive, from, size),
            StepPattern::AllGatherVariable(parts) if from != me => {
                segment(self.receive, parts, from)
            }
            StepPattern::Exchange { receives, .. } => segment(self.receive, receives, from),
            _ => ByteRange::EMPTY,
        }
    }
}

fn block(buffer: ByteRange, rank: usize, size: usize) -> ByteRange {
    let bytes = buffer.bytes / size;
    buffer.part(rank * bytes, bytes)
}

fn segment(buffer: ByteRange, segments: &[Segment], peer: usize) -> ByteRange {
    match segments.binary_search_by_key(&peer, |segment| segment.peer) {
        Ok(found) => buffer.part(segments[found].offset, segments[found].bytes),
        Err(_) => ByteRange::EMPTY,
    }
}
