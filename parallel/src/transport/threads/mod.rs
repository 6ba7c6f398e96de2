//! Ranks as threads of one process. They copy straight between each other's buffers.

mod arrivals;
mod collective;
mod job;
mod mailbox;
mod sequence;
mod sync;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use isofold_core::Result;

use super::{Step, StepLane, StepPattern, StepRoute, StepStatus, Transport, entry};
use crate::call::RankCall;
use crate::tuning;
use collective::Polls;
pub(crate) use job::ThreadJob;
use mailbox::{Completion, Mailbox};
use sequence::{CollectiveSequence, SequenceCursor};
use sync::{Mutex, lock, spin_loop, yield_now};

/// What the ranks of one world share.
pub(crate) struct ThreadGroup {
    /// The job's number for each rank.
    threads: Vec<usize>,
    lanes: [Mutex<CollectiveSequence>; 2],
    mailboxes: Vec<Mailbox>,
    /// Groups that some member has yet to join, by the number of the split and the first member,
    /// with a count of those members.
    children: Mutex<HashMap<(u64, usize), Unjoined>>,
}

struct Unjoined {
    group: Arc<ThreadGroup>,
    members: usize,
}

impl ThreadGroup {
    pub(crate) fn new(threads: Vec<usize>) -> Arc<Self> {
        let size = threads.len();
        Arc::new(Self {
            threads,
            lanes: std::array::from_fn(|_| Mutex::new(CollectiveSequence::new(size))),
            mailboxes: (0..size).map(|_| Mailbox::new()).collect(),
            children: Mutex::default(),
        })
    }
}

/// One rank's view of a group.
struct Member {
    group: Arc<ThreadGroup>,
    rank: usize,
    lanes: [SequenceCursor; 2],
    splits: u64,
}

impl Member {
    fn new(group: Arc<ThreadGroup>, rank: usize) -> Self {
        Self { group, rank, lanes: std::array::from_fn(|_| SequenceCursor::new()), splits: 0 }
    }
}

/// The step that a slot has open.
#[derive(Default)]
struct OpenStep {
    /// `None` for a send or a receive.
    collective: Option<OpenCollective>,
    completion: Option<Arc<Completion>>,
}

struct OpenCollective {
    group: usize,
    lane: StepLane,
    /// Its position in the lane.
    number: u64,
    polls: Polls,
}

pub(crate) struct ThreadTransport {
    job: Arc<ThreadJob>,
    thread: usize,
    members: Vec<Option<Member>>,
    steps: Vec<OpenStep>,
    /// When the present wait stops yielding.
    sleeps_from: Instant,
    avoids_yielding_until: Instant,
    /// Some collective may need this rank to do an absent rank's share, so it must not sleep yet.
    will_steal: bool,
}

impl ThreadTransport {
    /// Connects the calling thread as rank `thread` of `everyone`, which becomes group 0.
    pub(crate) fn new(job: Arc<ThreadJob>, everyone: Arc<ThreadGroup>, thread: usize) -> Self {
        job.enter(thread);
        let members = vec![Some(Member::new(everyone, thread))];
        let now = Instant::now();
        Self {
            job,
            thread,
            members,
            steps: Vec::new(),
            sleeps_from: now,
            avoids_yielding_until: now,
            will_steal: false,
        }
    }
}

fn member(members: &mut [Option<Member>], group: usize) -> &mut Member {
    members[group].as_mut().expect("a group outlives its steps")
}

impl Transport for ThreadTransport {
    fn is_mpi(&self) -> bool {
        false
    }

    unsafe fn start(&mut self, route: StepRoute, step: &Step<'_>, call: &RankCall) -> Result<()> {
        let Member { group, rank, lanes, .. } = member(&mut self.members, route.group);
        let open = entry(&mut self.steps, route.slot);
        let (owner, peer) = match step.pattern {
            StepPattern::Send { to, .. } => (to, to),
            StepPattern::Receive { from, .. } => (*rank, from),
            _ => {
                let lane = route.lane as usize;
                let number = lanes[lane].take_next(&group.lanes[lane]);
                open.collective = Some(OpenCollective {
                    group: route.group,
                    lane: route.lane,
                    number,
                    polls: Polls::default(),
                });
                // SAFETY: a cursor gives each number once. The step's memory is lent until `poll`
                // sees the end, or `close` has seen every rank leave.
                if unsafe { lanes[lane].collective(number).arrive(*rank, step, call) } {
                    self.job.wake(&group.threads);
                }
                return Ok(());
            }
        };
        open.collective = None;
        let completion = open.completion.get_or_insert_default();
        // SAFETY: the step's memory is lent until `poll` takes the completion, or `close` has seen
        // every rank leave.
        if unsafe { group.mailboxes[owner].post(*rank, step, call, completion) } {
            self.job.wake(&[group.threads[peer]]);
        }
        Ok(())
    }

    fn poll(&mut self, slot: usize, _: &RankCall) -> Result<StepStatus> {
        let open = &mut self.steps[slot];
        let Some(OpenCollective { group, lane, number, polls }) = &mut open.collective else {
            return Ok(open.completion.as_ref().expect("the slot has a step").take());
        };
        let Member { group, rank, lanes, .. } = member(&mut self.members, *group);
        let lane = &mut lanes[*lane as usize];
        let steal_after = if self.job.shares_cores() { 0 } else { tuning::POLLS_BEFORE_STEALING };
        let collective = lane.collective(*number);
        if collective.work(*rank, polls, steal_after) {
            self.job.wake(&group.threads);
        }
        let progress = collective.progress();
        if let StepStatus::Pending = progress {
            self.will_steal |= polls.will_steal(steal_after);
        } else {
            lane.leave(*number);
        }
        Ok(progress)
    }

    fn health(&mut self) -> Result<()> {
        self.job.health()
    }

    fn idle(&mut self, round: u32, blocked_in: Option<&RankCall>) -> Result<()> {
        self.job.health()?;
        let (spins, awake) = if self.job.shares_cores() {
            (0, tuning::AWAKE_WITH_SHARED_CORE)
        } else {
            (tuning::POLLS_BEFORE_YIELDING, tuning::AWAKE_WITH_OWN_CORE)
        };
        if round < spins {
            spin_loop();
            return Ok(());
        }
        let now = Instant::now();
        if round == spins {
            self.sleeps_from = if now < self.avoids_yielding_until { now } else { now + awake };
            self.job.stay_awake(self.thread);
        }
        match blocked_in {
            Some(_) if std::mem::take(&mut self.will_steal) => spin_loop(),
            Some(call) if now >= self.sleeps_from => self.job.sleep(self.thread, call),
            _ => {
                yield_now();
                if now.elapsed() > tuning::SLOW_YIELD {
                    self.avoids_yielding_until = now + tuning::PAUSE_FROM_YIELDING;
                }
            }
        }
        Ok(())
    }

    fn split(&mut self, parent: usize, child: usize, members: &[usize], rank: usize) -> Result<()> {
        let parent = member(&mut self.members, parent);
        parent.splits += 1;
        let key = (parent.splits, members[0]);
        let mut children = lock(&parent.group.children);
        let unjoined = children.entry(key).or_insert_with(|| Unjoined {
            group: ThreadGroup::new(
                members.iter().map(|&rank| parent.group.threads[rank]).collect(),
            ),
            members: members.len(),
        });
        let group = Arc::clone(&unjoined.group);
        unjoined.members -= 1;
        if unjoined.members == 0 {
            children.remove(&key);
        }
        drop(children);
        *entry(&mut self.members, child) = Some(Member::new(group, rank));
        Ok(())
    }

    fn release(&mut self, group: usize) {
        self.members[group] = None;
    }

    fn close(&mut self) -> bool {
        self.job.leave(self.thread);
        self.job.wait_until_all_have_left();
        true
    }
}
