//! A result that may still be on its way.

use std::fmt;
use std::marker::PhantomData;

use isofold_core::internal::{Promised, Words};
use isofold_core::{Reduction, Result};

use super::result_buffer::ResultBuffer;
use crate::RunQueue;
use crate::queue::FaultWatch;

/// How far a fold has come when it returns.
pub(super) enum Folded<T, R: Reduction<T>> {
    /// Done, on the host.
    Output(R::Output),
    /// Done but for the rounding, on the host.
    Partial(R::Partial),
    /// On its way to the host.
    Queued((ResultBuffer, FaultWatch)),
}

impl<T, R: Reduction<T>> Folded<T, R> {
    pub(super) fn into_output(self, queue: &RunQueue) -> Pending<'static, R::Output> {
        let state = match self {
            Self::Output(output) => PendingState::Ready(output),
            Self::Partial(partial) => PendingState::Ready(R::finish(&partial)),
            Self::Queued(buffer) => {
                PendingState::Queued(buffer, |words| R::finish(&R::from_words(words)))
            }
        };
        Pending { queue: queue.clone(), state, unused: PhantomData }
    }

    pub(super) fn into_partial(self, queue: &RunQueue) -> Pending<'static, R::Partial> {
        let state = match self {
            Self::Output(_) => unreachable!("a fold finishes only when it may"),
            Self::Partial(partial) => PendingState::Ready(partial),
            Self::Queued(buffer) => PendingState::Queued(buffer, R::from_words),
        };
        Pending { queue: queue.clone(), state, unused: PhantomData }
    }
}

/// The result of a [`Reducer`](crate::Reducer)'s call.
///
/// It borrows nothing, and its lifetime may be `'static`. So the reducer may start any number of
/// others, and the arrays may be changed or dropped in the meantime. Dropping it does not block,
/// unless it is the last that holds its queue.
#[must_use = "a reduction's result comes from `wait`"]
pub struct Pending<'a, V> {
    state: PendingState<V>,
    queue: RunQueue,
    /// Released programs name the lifetime.
    unused: PhantomData<&'a ()>,
}

enum PendingState<V> {
    Ready(V),
    Queued((ResultBuffer, FaultWatch), fn(&mut dyn Words) -> V),
}

impl<V> Pending<'_, V> {
    /// Blocks until the result is there. It fails after a fault in its kernel, or in earlier work
    /// whose fault had not been reported when it was queued.
    #[doc(alias = "reducedValue")]
    pub fn wait(self) -> Result<V> {
        match self.state {
            PendingState::Ready(value) => self.queue.report_fault().map(|()| value),
            PendingState::Queued((buffer, watch), decode) => {
                let value = buffer.read(&self.queue, decode)?;
                self.queue.require_sound(&watch).map(|()| value)
            }
        }
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> Result<bool> {
        match &self.state {
            PendingState::Ready(_) => Ok(true),
            PendingState::Queued((buffer, _), _) => buffer.is_done(),
        }
    }
}

impl<V: 'static> Promised<V> for Pending<'static, V> {
    fn is_ready(&self) -> bool {
        // The wait meets the error again.
        self.is_done().unwrap_or(true)
    }

    fn take(self) -> Result<V> {
        self.wait()
    }
}

impl<V> fmt::Debug for Pending<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("queue", &self.queue).finish_non_exhaustive()
    }
}
