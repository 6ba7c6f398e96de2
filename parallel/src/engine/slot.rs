//! The place where a rank keeps one operation, from its start until its result is taken.

use std::any::{Any, TypeId};

use isofold_core::{Error, Result};

use super::check::Check;
use super::task::Task;
use crate::call::Call;
use crate::transport::Step;

pub(super) enum State {
    /// A step is open.
    Running,
    /// The next step waits for its turn in the late lane.
    Queued,
    Done,
    Failed(Error),
}

pub(super) struct Slot {
    pub(super) state: State,
    pub(super) world: usize,
    pub(super) call: Call,
    pub(super) has_next_step: bool,
    /// Its ticket was dropped, so the slot frees itself.
    pub(super) abandoned: bool,
    /// One task of each type that has run here. The first is the current one.
    tasks: Vec<(TypeId, Box<dyn Task>)>,
    check: Option<Box<Check>>,
}

impl Slot {
    pub(super) fn new(call: Call) -> Self {
        Self {
            state: State::Done,
            world: 0,
            call,
            has_next_step: false,
            abandoned: false,
            tasks: Vec::new(),
            check: None,
        }
    }

    /// Makes a task of type `K` the current one.
    #[inline]
    pub(super) fn select<K: Task + Default>(&mut self) -> &mut K {
        let wanted = TypeId::of::<K>();
        let index = self.tasks.iter().position(|(id, _)| *id == wanted).unwrap_or_else(|| {
            self.tasks.push((wanted, Box::<K>::default()));
            self.tasks.len() - 1
        });
        if index > 0 {
            self.tasks.swap(0, index);
        }
        self.current()
    }

    pub(super) fn current<K: Task>(&mut self) -> &mut K {
        let task: &mut dyn Any = self.tasks[0].1.as_mut();
        task.downcast_mut().expect("a ticket knows its task's type")
    }

    /// Frees the buffers of an operation whose result nobody will take.
    pub(super) fn discard_task(&mut self) {
        self.tasks.swap_remove(0);
    }

    /// For a step that will never end, and whose buffers the transport may still use.
    pub(super) fn leak_buffers(&mut self) {
        std::mem::forget((std::mem::take(&mut self.tasks), self.check.take()));
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        matches!(self.state, State::Running | State::Queued)
    }

    /// Holds `step` back, and gives the first step of the check that comes before it.
    pub(super) fn check_before(
        &mut self,
        step: Step<'static>,
        rank: usize,
        size: usize,
    ) -> Step<'_> {
        let then = (step, self.has_next_step);
        self.has_next_step = true;
        self.check.get_or_insert_default().begin(&self.call, rank, size, then)
    }

    /// The next step, and whether another follows it.
    ///
    /// # Safety
    /// No step is open, and the slot's tasks are left alone while the new one is.
    pub(super) unsafe fn next_step(&mut self) -> Result<(Step<'static>, bool)> {
        if let Some(check) = self.check.as_mut().filter(|check| check.is_active()) {
            // SAFETY: the caller leaves the check alone.
            return check.next_step().map(|(step, more)| (unsafe { step.detach() }, more));
        }
        let task = &mut self.tasks[0].1;
        // SAFETY: the caller leaves the task alone. Steps borrow from the heap buffers of a task,
        // which reading its fields does not touch.
        let step = unsafe { task.next_step()?.detach() };
        Ok((step, task.has_next_step()))
    }
}
