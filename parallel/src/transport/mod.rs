//! The back ends, behind one trait. They move and combine bytes, one step at a time.

mod combiner;
#[cfg(feature = "mpi")]
pub(crate) mod mpi;
mod step;
pub(crate) mod threads;

use std::any::Any;

use isofold_core::{Error, Result};

use crate::call::Call;
pub(crate) use combiner::Combiner;
pub(crate) use step::{ByteRange, Pattern, Segment, Step};

/// A group's two orders of steps. Ranks pair their steps by position in a lane.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    /// Steps that start when their operation is called.
    First,
    /// Steps that wait for an earlier one, in the order that their operations were called.
    Late,
}

/// Where a step runs. The engine numbers the slots and the groups, both from 0.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub(crate) slot: usize,
    pub(crate) group: usize,
    pub(crate) lane: Lane,
    /// Whether a send must tell its receive what it holds.
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "threads always do"))]
    pub(crate) labelled: bool,
}

pub(crate) enum Progress {
    Pending,
    Done,
    /// The step has ended without a result, and the group can still be used.
    Refused(Error),
}

/// One rank's connection to the others. After an `Err`, only `close` is called.
pub(crate) trait Transport: Any {
    fn is_mpi(&self) -> bool;

    /// Starts a step in a slot that has none.
    ///
    /// # Safety
    /// The memory that `step` borrows stays allocated and unused until `poll` reports the step's
    /// end. If it never does, that holds until `close` returns true.
    unsafe fn start(&mut self, route: Route, step: &Step<'_>, call: &Call) -> Result<()>;

    /// Advances the slot's step without blocking.
    fn poll(&mut self, slot: usize, call: &Call) -> Result<Progress>;

    /// Fails if another rank has ended the job.
    fn health(&self) -> Result<()>;

    /// Passes time until polling may be worth it again. `round` counts the fruitless rounds of
    /// polls before this one. With no `blocked_in`, the caller must not be put to sleep.
    fn idle(&mut self, round: u32, blocked_in: Option<&Call>) -> Result<()>;

    /// Makes group `child` of the `members` of `parent`, among which this rank is `rank`. Every
    /// rank of `parent` has reached this call, or needs no help to reach it.
    fn split(&mut self, parent: usize, child: usize, members: &[usize], rank: usize) -> Result<()>;

    /// Frees a group that has no open step.
    fn release(&mut self, group: usize);

    /// Frees everything. Returns whether the memory of unfinished steps may now be freed too.
    fn close(&mut self) -> bool;
}

/// The entry `index` of a table that grows on demand.
pub(crate) fn entry<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}
