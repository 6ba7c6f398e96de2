//! A result that may still be on its way.

use std::fmt;

use isofold_core::internal::Words;
use isofold_core::{Reduction, Result};

use super::Reducer;
use super::layout::ResultSize;

/// How far a fold has come when it returns.
pub(super) enum Folded<T, R: Reduction<T>> {
    /// Done, on the host.
    Output(R::Output),
    /// Done but for the rounding, on the host.
    Partial(R::Partial),
    /// On its way to the reducer's scratch.
    Queued(ResultSize),
}

impl<T, R: Reduction<T>> Folded<T, R> {
    pub(super) fn into_output(self, reducer: &Reducer) -> Pending<'_, R::Output> {
        let state = match self {
            Self::Output(output) => State::Ready(output),
            Self::Partial(partial) => State::Ready(R::finish(&partial)),
            Self::Queued(size) => State::Queued(size, |words| R::finish(&R::from_words(words))),
        };
        Pending { reducer, state }
    }

    pub(super) fn into_partial(self, reducer: &Reducer) -> Pending<'_, R::Partial> {
        let state = match self {
            Self::Output(_) => unreachable!("a fold finishes only when it may"),
            Self::Partial(partial) => State::Ready(partial),
            Self::Queued(size) => State::Queued(size, R::from_words),
        };
        Pending { reducer, state }
    }
}

/// The result of a [`Reducer`]'s call. It borrows the reducer alone, so the arrays may be changed
/// or dropped in the meantime. Dropping it does not block.
#[must_use = "a reduction's result comes from `wait`"]
pub struct Pending<'a, V> {
    reducer: &'a Reducer,
    state: State<V>,
}

enum State<V> {
    Ready(V),
    Queued(ResultSize, fn(&mut dyn Words) -> V),
}

impl<V> Pending<'_, V> {
    /// Blocks until the result is there, and reports a fault as [`RunQueue::barrier`] does.
    ///
    /// [`RunQueue::barrier`]: crate::RunQueue::barrier
    #[doc(alias = "reducedValue")]
    pub fn wait(self) -> Result<V> {
        let Reducer { queue, scratch } = self.reducer;
        let value = match self.state {
            State::Ready(value) => value,
            State::Queued(size, decode) => scratch.read(queue, size, decode)?,
        };
        queue.report_fault().map(|()| value)
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> Result<bool> {
        match self.state {
            State::Ready(_) => Ok(true),
            State::Queued(..) => self.reducer.scratch.is_done(),
        }
    }
}

impl<V> fmt::Debug for Pending<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("queue", &self.reducer.queue).finish_non_exhaustive()
    }
}
