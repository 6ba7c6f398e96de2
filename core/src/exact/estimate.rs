//! A sum that is known to within some error, which is often enough to round it.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Ranges of positions, for one thread.
pub type Runs<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// Calls a job on one or more threads, with runs that together hold each position once.
pub type Share<'a> = &'a dyn Fn(&(dyn Fn(Runs<'_>) + Sync));

pub(super) trait Estimate: Copy + Send {
    type Values;

    /// The estimate of the terms of both.
    fn join(self, other: Self) -> Option<Self>;

    /// The correctly rounded sum of each component, if all are certain and none is zero.
    fn values(self) -> Option<Self::Values>;
}

/// The values of all the runs that `share` hands out.
pub(super) fn of_shared_runs<E: Estimate>(
    share: Share<'_>,
    of_run: impl Fn(Range<usize>) -> Option<E> + Sync,
) -> Option<E::Values> {
    let join = |a: Option<E>, b: Option<E>| a?.join(b?);
    // The outer `None` is for no runs, and the inner for a run that has no estimate.
    let all = Mutex::new(None);
    share(&|runs| {
        if let Some(mine) = runs.map(&of_run).reduce(join) {
            let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
            *all = Some(all.map_or(mine, |others| join(others, mine)));
        }
    });
    all.into_inner().ok()???.values()
}
