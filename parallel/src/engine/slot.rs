//! The place where a rank keeps one operation, from its start until its result is taken.

use std::any::{Any, TypeId};

use isofold_core::{Error, Result};

use super::agreement::Agreement;
use super::check::CallCheck;
use super::overdue::Wait;
use super::task::NextStep;
use super::{Membership, Task};
use crate::call::RankCall;
use crate::transport::{Step, StepRole, Transport};

pub(super) enum SlotState {
    /// A step is open.
    Running,
    /// The next step waits for its turn in the late lane.
    Queued,
    Done,
    Failed(Error),
}

pub(super) struct OperationSlot {
    pub(super) state: SlotState,
    pub(super) world: usize,
    pub(super) rank: usize,
    pub(super) size: usize,
    /// Whether the ranks compare their calls first, after which no step needs an agreement.
    checked: bool,
    pub(super) call: RankCall,
    pub(super) has_next_step: bool,
    /// Its ticket was dropped, so the slot frees itself.
    pub(super) abandoned: bool,
    /// Whether the engine's list of open slots has it.
    pub(super) is_listed: bool,
    pub(super) wait: Option<Wait>,
    /// One task of each type that has run here. The first is the current one.
    tasks: Vec<(TypeId, Box<dyn Task>)>,
    check: Option<Box<CallCheck>>,
    agreement: Option<Box<Agreement>>,
}

impl OperationSlot {
    pub(super) fn new(call: RankCall) -> Self {
        Self {
            state: SlotState::Done,
            world: 0,
            rank: 0,
            size: 0,
            checked: false,
            call,
            has_next_step: false,
            abandoned: false,
            is_listed: false,
            wait: None,
            tasks: Vec::new(),
            check: None,
            agreement: None,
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

    /// Completes the task of an operation that has ended, and tells whether all went well.
    pub(super) fn complete(&mut self) -> bool {
        if let SlotState::Done = self.state
            && let Err(error) = self.tasks[0].1.complete()
        {
            self.state = SlotState::Failed(error);
        }
        matches!(self.state, SlotState::Done)
    }

    /// Frees the buffers of an operation whose result nobody will take.
    pub(super) fn discard_task(&mut self) {
        self.tasks.swap_remove(0);
    }

    /// For a step that will never end, and whose buffers the transport may still use.
    pub(super) fn leak_buffers(&mut self) {
        std::mem::forget((
            std::mem::take(&mut self.tasks),
            self.check.take(),
            self.agreement.take(),
        ));
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        matches!(self.state, SlotState::Running | SlotState::Queued)
    }

    /// Whether the next step has all that it needs from this rank.
    pub(super) fn is_ready(&self) -> bool {
        self.tasks[0].1.is_ready()
    }

    /// Opens the slot for an operation that begins with `first`, and gives what to start for it.
    ///
    /// # Safety
    /// The slot's tasks, check and agreement are left alone while the step that it gives is open.
    #[inline]
    pub(super) unsafe fn open(
        &mut self,
        member: &Membership,
        transport: &dyn Transport,
        first: NextStep<'static>,
    ) -> (Step<'static>, StepRole) {
        let Membership { world, rank, size, checked } = *member;
        let step = first.step;
        (self.world, self.rank, self.size, self.checked) = (world, rank, size, checked);
        (self.state, self.wait) = (SlotState::Running, None);
        (self.has_next_step, self.abandoned) = (!first.is_last, false);
        if !step.is_collective() {
            return (step, if checked { StepRole::Check } else { StepRole::Data });
        }
        if checked {
            self.has_next_step = true;
            let check = self.check.get_or_insert_default();
            let comparison = check.begin(&self.call, rank, size, first);
            // SAFETY: the step borrows the check's heap buffers, which are left alone.
            return (unsafe { comparison.detach() }, StepRole::Check);
        }
        let Some(shape) = transport.shape_to_agree_on(world, &step) else {
            return (step, StepRole::Data);
        };
        self.has_next_step = true;
        self.agreement.get_or_insert_default().hold(shape, first);
        (step, StepRole::Deferred)
    }

    /// The next step of the check, the agreement or the task. `agreements` is the world's count.
    ///
    /// # Safety
    /// No step is open, and the rest is as for [`open`](Self::open).
    pub(super) unsafe fn next_step(
        &mut self,
        transport: &dyn Transport,
        agreements: &mut u64,
    ) -> Result<NextStep<'static>> {
        // SAFETY: steps borrow the heap buffers of a task, a check or an agreement. Those are left
        // alone, and reading the fields beside them does not touch them.
        let detach = |step: Step<'_>| unsafe { step.detach() };
        let detach_next =
            |next: NextStep<'_>| NextStep { step: detach(next.step), is_last: next.is_last };
        if let Some(check) = self.check.as_mut().filter(|check| check.is_active()) {
            return check.next_step().map(detach_next);
        }
        if !self.agreement.as_ref().is_some_and(|agreement| agreement.is_active()) {
            let task = &mut self.tasks[0].1;
            let step = detach(task.next_step()?);
            let next = NextStep { step, is_last: !task.has_next_step() };
            match transport.shape_to_agree_on(self.world, &step).filter(|_| !self.checked) {
                Some(shape) => self.agreement.get_or_insert_default().hold(shape, next),
                None => return Ok(next),
            }
        }
        let agreement = self.agreement.get_or_insert_default();
        agreement.next_step(&self.call, self.size, agreements).map(detach_next)
    }
}
