//! Ranks as MPI processes.
//!
//! This calls `mpi::ffi` alone, since the crate's safe calls neither check lengths nor return
//! errors.

mod abort;
mod backlog;
mod collectives;
mod communicator;
mod flight;
mod messages;
mod node;
mod notices;
mod operators;
mod requests;
mod rows;
mod session;
mod start;
mod tags;

use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};

use isofold_core::{Placement, Result};

use super::{Step, StepLane, StepPattern, StepRole, StepRoute, StepStatus, Transport, entry};
use crate::call::RankCall;
use crate::tuning::{CALLS_PER_PROBE, EAGER_BYTES, MPI_POLLS_WITH_OWN_CORE};
use backlog::{Backlog, HeldSend};
pub(crate) use communicator::Communicator;
use flight::Flight;
use messages::Channel;
use notices::Notices;
use operators::UserOperators;
pub(crate) use session::Session;
use start::StepStarter;

struct MpiGroup {
    lanes: [Communicator; 2],
    rank: usize,
    size: usize,
    notices: Notices,
}

impl MpiGroup {
    /// Collective, and blocks.
    fn new(first: Communicator) -> Result<Self> {
        let (rank, size) = first.rank_and_size()?;
        let late = first.duplicate()?;
        Ok(Self { lanes: [first, late], rank, size, notices: Notices::default() })
    }

    #[inline]
    fn late(&self) -> &Communicator {
        &self.lanes[StepLane::Late as usize]
    }
}

/// It calls MPI only while it has a group, whose communicators prove that this thread may.
pub(crate) struct MpiTransport {
    groups: Vec<Option<MpiGroup>>,
    flights: Vec<Flight>,
    backlog: Backlog,
    operators: UserOperators,
    message_limit: usize,
    polls_before_yielding: u32,
    calls_since_probe: u32,
}

impl MpiTransport {
    pub(crate) fn new(message_limit: usize) -> Self {
        Self {
            groups: Vec::new(),
            flights: Vec::new(),
            backlog: Backlog::default(),
            operators: UserOperators::default(),
            message_limit,
            polls_before_yielding: MPI_POLLS_WITH_OWN_CORE,
            calls_since_probe: 0,
        }
    }

    /// Makes group `group` from duplicates of `communicator`. Collective, and blocks.
    pub(crate) fn join(&mut self, group: usize, communicator: &Communicator) -> Result<Placement> {
        let first = communicator.duplicate()?;
        let placement = node::placement(&first)?;
        *entry(&mut self.groups, group) = Some(MpiGroup::new(first)?);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if cores < placement.ranks_on_same_cores().unwrap_or(placement.local_size()) {
            self.polls_before_yielding = 0;
        }
        Ok(placement)
    }

    fn group(&self, group: usize) -> &MpiGroup {
        self.groups[group].as_ref().expect("a group outlives its steps")
    }
}

impl Transport for MpiTransport {
    fn is_mpi(&self) -> bool {
        true
    }

    #[inline]
    fn shape_to_agree_on(&self, group: usize, step: &Step<'_>) -> Option<u64> {
        let bytes = collectives::collective_bytes(step, self.group(group).size, self.message_limit);
        let bytes = bytes.filter(|&bytes| bytes > EAGER_BYTES)?;
        let mut hasher = DefaultHasher::new();
        (std::mem::discriminant(&step.pattern), bytes).hash(&mut hasher);
        if let StepPattern::AllGatherVariable(parts) = step.pattern {
            parts.hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    unsafe fn start(&mut self, route: StepRoute, step: &Step<'_>, call: &RankCall) -> Result<()> {
        let group = self.groups[route.group].as_mut().expect("a group outlives its steps");
        let flight = entry(&mut self.flights, route.slot);
        flight.rank = group.rank;
        self.backlog.open_steps += 1;
        let packet_tag = match (step.pattern, route.lane) {
            (StepPattern::Send { tag, .. } | StepPattern::Receive { tag, .. }, _) => tag as c_int,
            (_, StepLane::Late) => tags::LATE_STEPS,
            (_, StepLane::First) => {
                group.notices.count(call);
                tags::FIRST_STEPS
            }
        };
        if route.role == StepRole::Deferred {
            // SAFETY: the slot has no step, and `close` keeps a flight that is open.
            return unsafe { group.exchange_notices(flight) };
        }
        let channel = Channel {
            rank: group.rank,
            packets: group.lanes[route.lane as usize].raw(),
            packet_tag,
            bodies: group.late().raw(),
            body_tag: tags::of_bodies(route.slot),
            limit: self.message_limit,
            is_synchronous: false,
        };
        let (size, is_check) = (group.size, route.role == StepRole::Check);
        // A checked send's packet waits for its receive, which says nothing of MPI's room.
        if let StepPattern::Send { to, .. } = step.pattern
            && !is_check
            && self.backlog.is_in_use()
        {
            let send = HeldSend { slot: route.slot, channel, message: step.send };
            self.backlog.hold((route.group, to), send, flight);
            // SAFETY: a held step is open, so its group and its memory stay.
            return unsafe { self.backlog.drain((route.group, to), &mut self.flights, call) };
        }
        let mut starter =
            StepStarter { flight, operators: &mut self.operators, channel, size, is_check };
        // SAFETY: the group's communicators are live, `close` keeps a flight that is open, and the
        // trait's contract covers the step's memory and the ranks' agreement.
        unsafe { starter.start(step, call) }
    }

    fn poll(&mut self, slot: usize, call: &RankCall) -> Result<StepStatus> {
        if let Some(destination) = self.flights[slot].held_for {
            // SAFETY: a held step is open, so its group and its memory stay.
            unsafe { self.backlog.drain(destination, &mut self.flights, call) }?;
            if self.flights[slot].held_for.is_some() {
                return Ok(StepStatus::Pending);
            }
        }
        // SAFETY: this thread started the step, whose group and memory stay until it ends.
        let progress = unsafe { self.flights[slot].poll(call) }?;
        self.backlog.open_steps -= usize::from(!matches!(progress, StepStatus::Pending));
        Ok(progress)
    }

    fn awaited_ranks(&self, group: usize, slot: usize) -> Vec<usize> {
        // SAFETY: the slot's group is live, so this thread may call MPI.
        let peers = unsafe { self.flights[slot].open_peers() };
        self.group(group).late().ranks_in_job(&peers).unwrap_or_default()
    }

    #[inline]
    fn health(&mut self) -> Result<()> {
        self.calls_since_probe += 1;
        if self.calls_since_probe < CALLS_PER_PROBE {
            return Ok(());
        }
        self.calls_since_probe = 0;
        self.groups.iter_mut().flatten().try_for_each(MpiGroup::look_for_unclaimed_notice)
    }

    fn idle(&mut self, round: u32, _: Option<&RankCall>) -> Result<()> {
        // MPICH never yields, and so burns a time slice while the rank that it waits for has none.
        if round >= self.polls_before_yielding {
            std::thread::yield_now();
        }
        self.health()
    }

    fn split(&mut self, parent: usize, child: usize, members: &[usize], rank: usize) -> Result<()> {
        let first = self.group(parent).lanes[StepLane::First as usize].split(members[0], rank)?;
        *entry(&mut self.groups, child) = Some(MpiGroup::new(first)?);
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
