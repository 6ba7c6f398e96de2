//! Polling, late steps and waiting.

use isofold_core::{ErrorKind, Result};

use super::Engine;
use super::slot::State;
use crate::transport::{Lane, Progress, Route};

impl Engine {
    /// Advances every open operation as far as it can go without blocking. Returns whether any
    /// step ended or started.
    pub(crate) fn progress(&mut self) -> Result<bool> {
        self.usable()?;
        let mut moved = false;
        let mut result = Ok(());
        let mut kept = 0;
        // In the order of the calls, so one pass serves a whole queue of late steps.
        for position in 0..self.open.len() {
            let index = self.open[position];
            if result.is_ok() {
                result = self.advance(index, &mut moved);
            }
            if self.slots[index].is_open() {
                self.open[kept] = index;
                kept += 1;
            }
        }
        self.open.truncate(kept);
        self.or_stop(result).map(|()| moved)
    }

    /// For a caller that polls in a loop of its own, which must not starve the other ranks.
    pub(crate) fn progress_politely(&mut self) -> Result<()> {
        if self.progress()? || self.open.is_empty() {
            let health = self.transport.health();
            return self.or_stop(health);
        }
        let idled = self.transport.idle(0, None);
        self.or_stop(idled)
    }

    /// Drives all operations until `blocker`, which names a slot that is in the way, names none.
    #[inline]
    pub(crate) fn block_on(&mut self, blocker: impl Fn(&Self) -> Option<usize>) -> Result<()> {
        let mut round = 0;
        while let Some(index) = blocker(self) {
            if self.progress()? {
                round = 0;
            } else {
                let idled = self.transport.idle(round, Some(&self.slots[index].call));
                self.or_stop(idled)?;
                round = round.saturating_add(1);
            }
        }
        Ok(())
    }

    /// Completes the open operations of one world, or of all.
    pub(crate) fn finish_open(&mut self, world: Option<usize>) -> Result<()> {
        self.block_on(|engine| {
            let mut open = engine.open.iter().copied();
            open.find(|&index| world.is_none_or(|world| engine.slots[index].world == world))
        })
    }

    fn advance(&mut self, index: usize, moved: &mut bool) -> Result<()> {
        loop {
            let slot = &mut self.slots[index];
            if let State::Running = slot.state {
                match self.transport.poll(index, &slot.call)? {
                    Progress::Pending => return Ok(()),
                    Progress::Done if slot.has_next_step => slot.state = State::Queued,
                    Progress::Done => self.end(index, State::Done),
                    Progress::Refused(error) => self.end(index, State::Failed(error)),
                }
            } else if slot.is_open() && self.worlds[slot.world].late.front() == Some(&index) {
                self.start_late_step(index)?;
            } else {
                return Ok(());
            }
            *moved = true;
        }
    }

    fn start_late_step(&mut self, index: usize) -> Result<()> {
        let slot = &mut self.slots[index];
        // SAFETY: a queued slot has no open step, and a running one is left alone.
        let (step, has_next_step) = match unsafe { slot.next_step() } {
            Ok(next) => next,
            // Every rank finds a mismatch, so their late lanes stay in step.
            Err(error) if error.kind() == ErrorKind::Mismatch => {
                self.end(index, State::Failed(error));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        (slot.state, slot.has_next_step) = (State::Running, has_next_step);
        if !has_next_step {
            self.worlds[slot.world].late.pop_front();
        }
        let route = Route { slot: index, group: slot.world, lane: Lane::Late, labelled: false };
        // SAFETY: an open slot is freed only when its step has ended, or as `close` allows.
        unsafe { self.transport.start(route, &step, &slot.call) }
    }

    fn end(&mut self, index: usize, state: State) {
        let slot = &mut self.slots[index];
        slot.state = state;
        let (world, abandoned) = (slot.world, slot.abandoned);
        if slot.has_next_step {
            self.worlds[world].late.retain(|&queued| queued != index);
        }
        self.release_world(world);
        if abandoned {
            self.abandon(index);
        }
    }
}
