//! Polling, late steps and waiting.

use isofold_core::{ErrorKind, Result};

use super::Engine;
use super::slot::SlotState;
use super::task::NextStep;
use crate::transport::{StepLane, StepRole, StepRoute, StepStatus};
use crate::tuning::POLLS_PER_ROUND;

impl Engine {
    /// Blocks until the operation in slot `index` has ended.
    #[inline]
    pub(crate) fn wait_for(&mut self, index: usize) -> Result<()> {
        self.block_on(Some(index), POLLS_PER_ROUND, |engine| engine.is_open(index).then_some(index))
    }

    /// Blocks until `blocker`, which names a slot that is in the way, names none. Each round polls
    /// every operation, so it suits a `blocker` that looks at many.
    pub(crate) fn wait_until(&mut self, blocker: impl Fn(&Self) -> Option<usize>) -> Result<()> {
        self.block_on(None, usize::MAX, blocker)
    }

    /// Completes the open operations of one world, or of all.
    pub(crate) fn finish_open(&mut self, world: Option<usize>) -> Result<()> {
        for index in 0..self.slots.len() {
            if world.is_none_or(|world| self.slots[index].world == world) {
                self.wait_for(index)?;
            }
        }
        Ok(())
    }

    /// One round, for a caller that polls in a loop of its own. If nothing moves, it lets the
    /// transport yield, so that the loop does not starve the other ranks.
    pub(crate) fn poll_once(&mut self, wanted: Option<usize>) -> Result<()> {
        if self.round(wanted, POLLS_PER_ROUND)? || self.open.is_empty() {
            let health = self.transport.health();
            return self.or_stop(health);
        }
        wanted.into_iter().for_each(|index| self.report_if_overdue(index));
        let idled = self.transport.idle(0, None);
        self.or_stop(idled)
    }

    #[inline]
    fn block_on(
        &mut self,
        wanted: Option<usize>,
        polls: usize,
        blocker: impl Fn(&Self) -> Option<usize>,
    ) -> Result<()> {
        let (mut fruitless_rounds, mut polled) = (0_u32, 0_usize);
        while let Some(index) = blocker(self) {
            if self.round(wanted, polls)? {
                (fruitless_rounds, polled) = (0, 0);
                continue;
            }
            self.report_if_overdue(index);
            // A rank may sleep only after it has polled every open operation in vain.
            polled = polled.saturating_add(polls);
            let may_sleep = polled >= self.open.len() && !self.awaits_a_device();
            if may_sleep {
                polled = 0;
            }
            let blocked_in = may_sleep.then(|| &self.slots[index].call);
            let idled = self.transport.idle(fruitless_rounds, blocked_in);
            self.or_stop(idled)?;
            fruitless_rounds = fruitless_rounds.saturating_add(1);
        }
        Ok(())
    }

    /// Whether a late step has its turn, and has not started. No other rank would wake this one.
    fn awaits_a_device(&self) -> bool {
        let mut fronts = self.worlds.iter().filter_map(|world| world.late.front());
        fronts.any(|&front| matches!(self.slots[front].state, SlotState::Queued))
    }

    /// Advances `wanted` and, unless that ends it, the next `polls` open operations in turn.
    /// Returns whether any step ended or started.
    #[inline]
    pub(super) fn round(&mut self, wanted: Option<usize>, polls: usize) -> Result<bool> {
        self.usable()?;
        let mut moved = false;
        let result = self.advance_in_turn(wanted, polls, &mut moved);
        self.or_stop(result).map(|()| moved)
    }

    #[inline]
    fn advance_in_turn(
        &mut self,
        wanted: Option<usize>,
        mut polls: usize,
        moved: &mut bool,
    ) -> Result<()> {
        if let Some(index) = wanted {
            self.advance(index, moved)?;
            if !self.is_open(index) {
                return Ok(());
            }
        }
        for _ in 0..self.open.len() {
            if polls == 0 {
                break;
            }
            let index = self.open.pop_front().expect("the loop counts the entries");
            if !self.is_open(index) {
                self.slots[index].is_listed = false;
                continue;
            }
            self.open.push_back(index);
            polls -= 1;
            if wanted != Some(index) {
                self.advance(index, moved)?;
            }
        }
        Ok(())
    }

    /// Advances an operation, and those ahead of it in the late lane if it waits for them.
    #[inline]
    fn advance(&mut self, index: usize, moved: &mut bool) -> Result<()> {
        self.advance_alone(index, moved)?;
        while let SlotState::Queued = self.slots[index].state {
            let world = self.slots[index].world;
            let front = *self.worlds[world].late.front().expect("a queued slot is in the lane");
            self.advance_alone(front, moved)?;
            if self.worlds[world].late.front() == Some(&front) {
                break;
            }
        }
        Ok(())
    }

    fn advance_alone(&mut self, index: usize, moved: &mut bool) -> Result<()> {
        loop {
            let slot = &mut self.slots[index];
            if let SlotState::Running = slot.state {
                match self.transport.poll(index, &slot.call)? {
                    StepStatus::Pending => return Ok(()),
                    StepStatus::Done if slot.has_next_step => slot.state = SlotState::Queued,
                    StepStatus::Done => self.end(index, SlotState::Done),
                    StepStatus::Refused(error) => self.end(index, SlotState::Failed(error)),
                }
            } else if slot.is_open()
                && self.worlds[slot.world].late.front() == Some(&index)
                && slot.is_ready()
            {
                self.start_late_step(index)?;
            } else {
                return Ok(());
            }
            *moved = true;
        }
    }

    fn start_late_step(&mut self, index: usize) -> Result<()> {
        let slot = &mut self.slots[index];
        let world = &mut self.worlds[slot.world];
        // SAFETY: a queued slot has no open step, and a running one is left alone.
        let next = unsafe { slot.next_step(self.transport.as_ref(), &mut world.agreements) };
        let NextStep { step, is_last } = match next {
            Ok(next) => next,
            // Every rank finds a mismatch, so their late lanes stay in step.
            Err(error) if error.kind() == ErrorKind::Mismatch => {
                self.end(index, SlotState::Failed(error));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        (slot.state, slot.has_next_step) = (SlotState::Running, !is_last);
        if is_last {
            world.late.pop_front();
        }
        let route = StepRoute {
            slot: index,
            group: slot.world,
            lane: StepLane::Late,
            role: StepRole::Data,
        };
        // SAFETY: an open slot is freed only when its step has ended, or as `close` allows.
        // `next_step` holds a step back until the ranks agree on it.
        unsafe { self.transport.start(route, &step, &slot.call) }
    }

    fn end(&mut self, index: usize, state: SlotState) {
        let slot = &mut self.slots[index];
        slot.state = state;
        let (world, abandoned) = (slot.world, slot.abandoned);
        if slot.has_next_step {
            self.worlds[world].late.retain(|&queued| queued != index);
        }
        self.release_world(world);
        if abandoned {
            self.abandoned -= 1;
            self.abandon(index);
        }
    }
}
