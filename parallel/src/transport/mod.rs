//! The back ends, behind one trait. They move and combine bytes, one step at a time.

mod combiner;
#[cfg(feature = "mpi")]
pub(crate) mod mpi;
mod step;
pub(crate) mod threads;

use std::any::Any;

use isofold_core::{Error, Result};

use crate::call::RankCall;
pub(crate) use combiner::Combiner;
pub(crate) use step::{ByteRange, Segment, Step, StepPattern};

/// A group's two orders of steps. Ranks pair their steps by position in a lane.
#[derive(Clone, Copy)]
pub(crate) enum StepLane {
    /// Steps that start when their operation is called.
    First,
    /// Steps that wait for an earlier one, in the order that their operations were called.
    Late,
}

/// Where a step runs. The engine numbers the slots and the groups, both from 0.
#[derive(Clone, Copy)]
pub(crate) struct StepRoute {
    pub(crate) slot: usize,
    pub(crate) group: usize,
    pub(crate) lane: StepLane,
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "threads compare every step"))]
    pub(crate) role: StepRole,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StepRole {
    Data,
    /// The first step in a checked world: a comparison of calls, or a message with its label.
    Check,
    /// It moves no data now, and starts again in the late lane once the ranks agree on it.
    Deferred,
}

pub(crate) enum StepStatus {
    Pending,
    Done,
    /// The step has ended without a result, and the group can still be used.
    Refused(Error),
}

/// One rank's connection to the others. After an `Err`, only `close` is called.
pub(crate) trait Transport: Any {
    fn is_mpi(&self) -> bool;

    /// For a step that is unsafe unless every rank starts the same one, a hash to compare.
    fn shape_to_agree_on(&self, _group: usize, _step: &Step<'_>) -> Option<u64> {
        None
    }

    /// Starts a step in a slot that has none.
    ///
    /// # Safety
    /// The memory that `step` borrows stays allocated and unused until `poll` reports the step's
    /// end. If it never does, that holds until `close` returns true. Unless it is deferred, a step
    /// with a [shape to agree on](Self::shape_to_agree_on) is the same on every rank.
    unsafe fn start(&mut self, route: StepRoute, step: &Step<'_>, call: &RankCall) -> Result<()>;

    /// Advances the slot's step without blocking.
    fn poll(&mut self, slot: usize, call: &RankCall) -> Result<StepStatus>;

    /// The ranks that the slot's step is known to wait for, by their numbers in the whole job.
    fn awaited_ranks(&self, _group: usize, _slot: usize) -> Vec<usize> {
        Vec::new()
    }

    /// Fails if another rank has ended the job, or cannot be followed.
    fn health(&mut self) -> Result<()>;

    /// Passes time until polling may be worth it again. `round` counts the fruitless rounds of
    /// polls before this one. With no `blocked_in`, the caller must not be put to sleep. It
    /// polls every open step between two calls that have one.
    fn idle(&mut self, round: u32, blocked_in: Option<&RankCall>) -> Result<()>;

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
