//! Copy, fill, take and put.

use bytemuck::Pod;
use isofold_core::Result;
use isofold_profile::Activity;

use super::move_code::{Fill, Move, MoveUnit};
use super::view::require_equal_lengths;
use super::{ArrayView, ArrayViewMut, IndexList};
use crate::memory::{HostElements, Span};
use crate::queue::Label;
use crate::terms::Region;
use crate::tuning::LARGEST_FILL_ARGUMENT;
use crate::{MemoryKind, RunQueue, invalid, launch};

/// Which side of a move the list indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Take,
    Put,
}

impl Direction {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Take => "take",
            Self::Put => "put",
        }
    }

    fn label(self, queue: &RunQueue, bytes: usize) -> Label {
        queue.label(Activity::Copy, || (self.name(), bytes))
    }
}

impl RunQueue {
    /// Copies `source` to `target`, which has as many elements. Their kinds of memory may differ.
    #[doc(alias = "copyMemory")]
    pub fn copy<'t, 's, T: Pod>(
        &self,
        target: impl Into<ArrayViewMut<'t, T>>,
        source: impl Into<ArrayView<'s, T>>,
    ) -> Result<()> {
        let (target, source) = (target.into(), source.into());
        require_equal_lengths(target.len(), source.len())?;
        // SAFETY: the target is exclusive, and the lengths are equal.
        unsafe { self.copy_bytes(target.span(), source.span()) }
    }

    /// Sets every element of `target` to `value`.
    pub fn fill<'t, T: Pod>(&self, target: impl Into<ArrayViewMut<'t, T>>, value: T) -> Result<()> {
        let mut target = target.into();
        let (span, pattern) = (target.span(), bytemuck::bytes_of(&value));
        if pattern.iter().all(|&byte| byte == 0) {
            // SAFETY: the target is exclusive.
            return unsafe { self.zero_bytes(span) };
        }
        let label = self.label(Activity::Copy, || ("fill", span.len()));
        if let Some(threads) = self.host_threads() {
            let _timer = label.time_on_host();
            let elements = HostElements::<T>::of(span, self)?;
            return threads.for_each_run(target.len(), size_of::<T>(), |run| {
                // SAFETY: the target is exclusive, and runs lie inside it and do not overlap.
                unsafe { elements.part(run) }.fill(bytemuck::pod_read_unaligned(pattern));
                Ok(())
            });
        }
        let in_host_memory =
            span.block_on(self)?.is_some_and(|block| block.kind() == MemoryKind::Host);
        if in_host_memory || pattern.len() > LARGEST_FILL_ARGUMENT {
            return target.write().map(|mut elements| elements.fill(value));
        }
        let unit = MoveUnit::of(pattern.len());
        let region = Region::of_range(span.len() / unit.bytes());
        launch::on_device(self, &Fill { target: span, pattern, unit, region }, label)
    }

    /// Sets each 8 bytes of `target`.
    ///
    /// # Safety
    /// The caller has the target to itself.
    pub(crate) unsafe fn fill_words(&self, target: Span<'_>, word: u64) -> Result<()> {
        let words = ArrayView::new(self, target, (target.len() / size_of::<u64>()).into());
        // SAFETY: the target is exclusive.
        self.fill(unsafe { ArrayViewMut::new(words) }, word)
    }

    /// Gathers along the first dimension: `target[i] = source[list[i]]`.
    #[doc(alias = "copyFromIndexes", alias = "gather")]
    pub fn take<'t, 's, T: Pod>(
        &self,
        target: impl Into<ArrayViewMut<'t, T>>,
        source: impl Into<ArrayView<'s, T>>,
        list: &IndexList,
    ) -> Result<()> {
        self.move_listed(Direction::Take, target.into(), source.into(), list)
    }

    /// Scatters along the first dimension: `target[list[i]] = source[i]`. A list that repeats an
    /// index is an error.
    #[doc(alias = "copyToIndexes", alias = "scatter")]
    pub fn put<'t, 's, T: Pod>(
        &self,
        target: impl Into<ArrayViewMut<'t, T>>,
        source: impl Into<ArrayView<'s, T>>,
        list: &IndexList,
    ) -> Result<()> {
        self.move_listed(Direction::Put, target.into(), source.into(), list)
    }

    fn move_listed<T: Pod>(
        &self,
        direction: Direction,
        target: ArrayViewMut<'_, T>,
        source: ArrayView<'_, T>,
        list: &IndexList,
    ) -> Result<()> {
        let (indexed, packed) = match direction {
            Direction::Take => (source.extents(), target.view().extents()),
            Direction::Put => (target.view().extents(), source.extents()),
        };
        list.require_within(indexed.items())?;
        if direction == Direction::Put {
            list.require_unique()?;
        }
        if list.len().checked_mul(indexed.item_len()) != Some(packed.len()) {
            return Err(invalid(format!(
                "{} items of an array of shape {indexed:?} do not match one of shape {packed:?}",
                list.len()
            )));
        }
        let item_bytes = indexed.item_len() * size_of::<T>();
        let (target, source) = (target.span(), source.span());
        let Some(threads) = self.host_threads() else {
            // SAFETY: the target is exclusive, and the list and sizes are checked above.
            return unsafe {
                self.launch_move(
                    direction,
                    target,
                    source,
                    list.span(),
                    [size_of::<T>(), item_bytes],
                )
            };
        };
        list.span().block_on(self)?;
        let _timer = direction.label(self, list.len() * item_bytes).time_on_host();
        let (target, source) =
            (HostElements::<T>::of(target, self)?, HostElements::<T>::of(source, self)?);
        let (indices, item_len) = (list.indices(), indexed.item_len());
        threads.for_each_run(list.len(), 2 * item_bytes + size_of::<usize>(), |run| {
            // Copies, which no store can change, stay in registers.
            let (target, source, item_len) = (target, source, item_len);
            for (position, &index) in run.clone().zip(&indices[run]) {
                let (to, from) = if direction == Direction::Take {
                    (position, index)
                } else {
                    (index, position)
                };
                // SAFETY: the target is exclusive, and the list and sizes are checked above.
                unsafe {
                    let (to, from) = (target.at(to * item_len), source.at(from * item_len));
                    if item_len == 1 {
                        to.write(from.read())
                    } else {
                        to.copy_from_nonoverlapping(from, item_len)
                    }
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// The target is exclusive, the list fits the indexed side, and a put's list has no repeat.
    pub(crate) unsafe fn launch_move(
        &self,
        direction: Direction,
        target: Span<'_>,
        source: Span<'_>,
        list: Span<'_>,
        [element_bytes, item_bytes]: [usize; 2],
    ) -> Result<()> {
        let (unit, items) = (MoveUnit::of(element_bytes), list.len() / size_of::<usize>());
        let region = match item_bytes / unit.bytes() {
            1 => Region::of_range(items),
            width => Region::of_box(&[0..items, 0..width])?,
        };
        let label = direction.label(self, items * item_bytes);
        launch::on_device(self, &Move { direction, target, source, list, unit, region }, label)
    }
}
