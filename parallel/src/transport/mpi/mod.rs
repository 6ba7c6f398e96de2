//! Ranks as MPI processes.
//!
//! This calls `mpi::ffi` alone, since the crate's safe calls neither check lengths nor return
//! errors.

mod abort;
mod communicator;
mod flight;
mod operators;
mod rows;
mod session;
mod start;

use isofold_core::{Placement, Result};

use super::{Progress, Route, Step, Transport, entry};
use crate::call::Call;
use crate::tuning::{MPI_POLLS_WITH_OWN_CORE, POLLS_BEFORE_YIELDING};
pub(crate) use communicator::Communicator;
use flight::Flight;
use operators::Operators;
pub(crate) use session::Session;
use start::Starter;

struct Group {
    lanes: [Communicator; 2],
    rank: usize,
    size: usize,
}

impl Group {
    /// Collective, and blocks.
    fn new(first: Communicator) -> Result<Self> {
        let (rank, size) = first.rank_and_size()?;
        let late = first.duplicate()?;
        Ok(Self { lanes: [first, late], rank, size })
    }
}

/// It calls MPI only while it has a group, whose communicators prove that this thread may.
pub(crate) struct Mpi {
    groups: Vec<Option<Group>>,
    flights: Vec<Flight>,
    operators: Operators,
    message_limit: usize,
    polls_before_yielding: u32,
}

impl Mpi {
    pub(crate) fn new(message_limit: usize) -> Self {
        Self {
            groups: Vec::new(),
            flights: Vec::new(),
            operators: Operators::default(),
            message_limit,
            polls_before_yielding: MPI_POLLS_WITH_OWN_CORE,
        }
    }

    /// Makes group `group` from duplicates of `communicator`. Collective, and blocks.
    pub(crate) fn join(&mut self, group: usize, communicator: &Communicator) -> Result<Placement> {
        let first = communicator.duplicate()?;
        let placement = first.placement()?;
        *entry(&mut self.groups, group) = Some(Group::new(first)?);
        let polls = match std::thread::available_parallelism().map_or(1, usize::from) {
            cores if cores >= placement.local_size() => MPI_POLLS_WITH_OWN_CORE,
            // A rank that is bound to one core cannot tell from here whether it is alone on it.
            1 => POLLS_BEFORE_YIELDING,
            _ => 0,
        };
        self.polls_before_yielding = self.polls_before_yielding.min(polls);
        Ok(placement)
    }
}

fn group(groups: &[Option<Group>], group: usize) -> &Group {
    groups[group].as_ref().expect("a group outlives its steps")
}

impl Transport for Mpi {
    fn is_mpi(&self) -> bool {
        true
    }

    unsafe fn start(&mut self, route: Route, step: &Step<'_>, call: &Call) -> Result<()> {
        let Group { lanes, rank, size } = group(&self.groups, route.group);
        let mut starter = Starter {
            flight: entry(&mut self.flights, route.slot),
            operators: &mut self.operators,
            comm: lanes[route.lane as usize].raw(),
            rank: *rank,
            size: *size,
            limit: self.message_limit,
            labelled: route.labelled,
        };
        // SAFETY: this thread may call MPI, and the caller lends the step's memory.
        unsafe { starter.start(step, call) }
    }

    fn poll(&mut self, slot: usize, call: &Call) -> Result<Progress> {
        // SAFETY: this thread started the step, and its group is still there.
        unsafe { self.flights[slot].poll(call) }
    }

    fn health(&self) -> Result<()> {
        Ok(())
    }

    fn idle(&mut self, round: u32, _: Option<&Call>) -> Result<()> {
        // MPICH never yields, and so burns a time slice while the rank that it waits for has none.
        if round >= self.polls_before_yielding {
            std::thread::yield_now();
        }
        Ok(())
    }

    fn split(&mut self, parent: usize, child: usize, members: &[usize], rank: usize) -> Result<()> {
        let first = group(&self.groups, parent).lanes[0].split(members[0], rank)?;
        *entry(&mut self.groups, child) = Some(Group::new(first)?);
        Ok(())
    }

    fn release(&mut self, group: usize) {
        self.groups[group] = None;
    }

    fn close(&mut self) -> bool {
        let is_quiet = !self.flights.iter().any(Flight::is_open);
        let everything = std::mem::replace(self, Self::new(self.message_limit));
        if !is_quiet {
            // A collective cannot be cancelled, so what it uses must stay.
            std::mem::forget(everything);
        }
        is_quiet
    }
}
