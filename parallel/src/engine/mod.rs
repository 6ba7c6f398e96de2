//! Owns one rank's open operations, in all its worlds, and drives them.

mod agreement;
mod check;
mod overdue;
mod progress;
mod slot;
mod task;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use isofold_core::{Error, ErrorKind, Result};

use crate::Statistics;
use crate::call::RankCall;
use crate::transport::{Step, StepLane, StepRoute, Transport, entry};
use crate::tuning::POLLS_PER_START;
use overdue::Watchdog;
use slot::{OperationSlot, SlotState};
use task::NextStep;
pub(crate) use task::{Task, Yields};

/// A rank's place in a world.
#[derive(Clone, Copy, Default)]
pub(crate) struct Membership {
    /// The number of the world in the engine, and of its group in the transport.
    pub(crate) world: usize,
    pub(crate) rank: usize,
    pub(crate) size: usize,
    /// Whether calls are compared by message.
    pub(crate) checked: bool,
}

#[derive(Default)]
struct WorldState {
    /// One for its handles together, and one for each open operation. 0 marks a vacant entry.
    users: usize,
    /// The slots with a late step still to start, in the order of their calls.
    late: VecDeque<usize>,
    /// How many agreements have started in the late lane.
    agreements: u64,
    statistics: Statistics,
}

pub(crate) struct Engine {
    transport: Box<dyn Transport>,
    worlds: Vec<WorldState>,
    slots: Vec<OperationSlot>,
    /// Lowest first, so that each round of a loop finds the scratch that the last one left.
    free: BinaryHeap<Reverse<usize>>,
    /// The open slots, in the order of their next polls. One that has ended leaves at its turn.
    open: VecDeque<usize>,
    /// How many of them have had their tickets dropped.
    abandoned: usize,
    watchdog: Option<Watchdog>,
    /// Once set, no step is started or polled, and open operations keep their buffers.
    fatal: Option<Error>,
    /// The first failure of an operation whose ticket was dropped.
    unreported: Option<Error>,
    closed: bool,
}

impl Engine {
    pub(crate) fn new(transport: impl Transport + 'static) -> Self {
        Self {
            transport: Box::new(transport),
            worlds: Vec::new(),
            slots: Vec::new(),
            free: BinaryHeap::new(),
            open: VecDeque::new(),
            abandoned: 0,
            watchdog: None,
            fatal: None,
            unreported: None,
            closed: false,
        }
    }

    pub(crate) fn is_mpi(&self) -> bool {
        self.transport.is_mpi()
    }

    /// The error that stopped this rank, if it has met one.
    pub(crate) fn fatal(&self) -> Option<&Error> {
        self.fatal.as_ref()
    }

    #[inline]
    fn usable(&self) -> Result<()> {
        self.fatal.as_ref().map_or(Ok(()), |fatal| Err(fatal.clone()))
    }

    #[inline]
    fn or_stop<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result {
            self.stop(error);
        }
        result
    }

    #[cold]
    fn stop(&mut self, error: &Error) {
        self.fatal = Some(error.clone());
    }

    /// Numbers a new world, and has `connect` make the transport's group of that number.
    pub(crate) fn add_world<T>(
        &mut self,
        connect: impl FnOnce(&mut dyn Transport, usize) -> Result<T>,
    ) -> Result<T> {
        self.usable()?;
        let vacant =
            self.worlds.iter().position(|world| world.users == 0).unwrap_or(self.worlds.len());
        let connected = connect(self.transport.as_mut(), vacant)?;
        *entry(&mut self.worlds, vacant) = WorldState { users: 1, ..WorldState::default() };
        Ok(connected)
    }

    #[inline]
    pub(crate) fn release_world(&mut self, world: usize) {
        self.worlds[world].users -= 1;
        if self.worlds[world].users == 0 && self.fatal.is_none() {
            self.transport.release(world);
        }
    }

    #[inline]
    pub(crate) fn statistics(&mut self, world: usize) -> &mut Statistics {
        &mut self.worlds[world].statistics
    }

    #[inline]
    pub(crate) fn call(&self, slot: usize) -> &RankCall {
        &self.slots[slot].call
    }

    /// Starts the operation that `prepare` sets up in a task, and returns its slot.
    #[inline]
    pub(crate) fn start<K: Task + Default>(
        &mut self,
        member: &Membership,
        call: &RankCall,
        prepare: impl FnOnce(&mut K) -> Result<Step<'_>>,
    ) -> Result<usize> {
        let index = self.claim_slot(call)?;
        let task = self.slots[index].select::<K>();
        // SAFETY: the step borrows from the task's heap buffers. Its slot keeps the task, and
        // leaves it alone until the step has ended.
        match prepare(task).map(|step| unsafe { step.detach() }) {
            Ok(step) => {
                let first = NextStep { step, is_last: !task.has_next_step() };
                // A check takes the first lane, and then needs a step to go on with.
                let is_skipped = task.starts_late() && !member.checked;
                self.start_first_step(index, member, first, is_skipped).map(|()| index)
            }
            Err(error) => {
                self.discard(index);
                Err(error)
            }
        }
    }

    #[inline]
    fn claim_slot(&mut self, call: &RankCall) -> Result<usize> {
        self.usable()?;
        let health = self.transport.health();
        self.or_stop(health)?;
        // A wait that ends at once polls nothing else, so the slowest rank would never free these.
        if self.abandoned > 0 {
            self.round(None, POLLS_PER_START)?;
        }
        if let Some(Reverse(index)) = self.free.pop() {
            self.slots[index].call = *call;
            return Ok(index);
        }
        self.slots.push(OperationSlot::new(*call));
        self.free.reserve(self.slots.len());
        self.open.reserve(self.slots.len() - self.open.len());
        Ok(self.slots.len() - 1)
    }

    fn start_first_step(
        &mut self,
        index: usize,
        member: &Membership,
        first: NextStep<'static>,
        is_skipped: bool,
    ) -> Result<()> {
        let slot = &mut self.slots[index];
        // SAFETY: the engine leaves a running slot alone until its step has ended.
        let (step, role) = unsafe { slot.open(member, self.transport.as_ref(), first) };
        let world = &mut self.worlds[member.world];
        world.users += 1;
        if slot.has_next_step {
            world.late.push_back(index);
        }
        if !std::mem::replace(&mut slot.is_listed, true) {
            self.open.push_back(index);
        }
        if is_skipped {
            slot.state = SlotState::Queued;
            return self.round(Some(index), 0).map(drop);
        }
        let route = StepRoute { slot: index, group: member.world, lane: StepLane::First, role };
        // SAFETY: an open slot is freed only when its step has ended, or as `close` allows. A step
        // that needs an agreement is deferred, and a check's own is the same on every rank.
        let started = unsafe { self.transport.start(route, &step, &slot.call) };
        self.or_stop(started)
    }

    #[inline]
    pub(crate) fn is_open(&self, slot: usize) -> bool {
        self.slots[slot].is_open()
    }

    /// Whether [`take`](Self::take) will give a result, for an operation that has ended.
    pub(crate) fn succeeds(&mut self, slot: usize) -> bool {
        self.slots[slot].complete()
    }

    /// Takes the result of an operation that has ended, and frees its slot.
    pub(crate) fn take<K: Yields<R>, R>(&mut self, index: usize) -> Result<R> {
        let slot = &mut self.slots[index];
        match std::mem::replace(&mut slot.state, SlotState::Done) {
            SlotState::Done => {
                let task = slot.current::<K>();
                let completed = task.complete();
                let result = task.finish();
                self.free.push(Reverse(index));
                completed.map(|()| result)
            }
            SlotState::Failed(error) => {
                self.discard(index);
                Err(error)
            }
            SlotState::Running | SlotState::Queued => unreachable!("the caller has waited"),
        }
    }

    /// Lets an operation run on without a ticket.
    pub(crate) fn abandon(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.abandoned = true;
        if slot.is_open() {
            self.abandoned += 1;
            return;
        }
        if let SlotState::Failed(error) = std::mem::replace(&mut slot.state, SlotState::Done) {
            self.unreported.get_or_insert(error);
        }
        self.discard(index);
    }

    fn discard(&mut self, index: usize) {
        self.slots[index].discard_task();
        self.free.push(Reverse(index));
    }

    /// Completes every open operation, and reports any failure that no ticket has.
    pub(crate) fn finish_all(&mut self) -> Result<()> {
        self.usable()?;
        self.finish_open(None)?;
        let forgotten = self.slots.iter().find_map(|slot| match &slot.state {
            SlotState::Failed(error) => Some(error.clone()),
            _ => None,
        });
        self.unreported.take().or(forgotten).map_or(Ok(()), Err)
    }

    /// Disconnects from the other ranks. Results that are ready can still be taken.
    pub(crate) fn close(&mut self) {
        if std::mem::replace(&mut self.closed, true) {
            return;
        }
        self.fatal
            .get_or_insert_with(|| Error::new(ErrorKind::Launch, "this world's launch has ended"));
        if !self.transport.close() {
            self.slots
                .iter_mut()
                .filter(|slot| slot.is_open())
                .for_each(OperationSlot::leak_buffers);
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if !self.closed && !std::thread::panicking() {
            let _ = self.finish_open(None);
        }
        self.close();
    }
}
