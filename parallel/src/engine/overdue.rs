//! Says what a rank waits for, once it has waited too long.
//!
//! A rank reports only its own waits, since the others may be computing. It then goes on waiting,
//! since they may only be slow.

use std::fmt::Write;
use std::time::{Duration, Instant};

use super::Engine;
use super::slot::SlotState;
use crate::mismatch::name_ranks;
use crate::warning;

/// A report names this many other open operations, and counts the rest.
const LISTED_OPERATIONS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Watchdog {
    patience: Duration,
    /// This rank among all the job's, as reports number them.
    job_rank: usize,
    job_size: usize,
    last_report: Option<Instant>,
}

#[derive(Clone, Copy)]
pub(super) struct Wait {
    since: Instant,
    /// Its length at the next report. It doubles, so that a long hang fills no disk.
    due_at: Duration,
}

impl Engine {
    /// Has waits reported after `patience`.
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "threads prove a deadlock"))]
    pub(crate) fn watch(&mut self, patience: Duration, job_rank: usize, job_size: usize) {
        self.watchdog = Some(Watchdog { patience, job_rank, job_size, last_report: None });
    }

    /// The rank has polled slot `index` in vain.
    #[inline]
    pub(super) fn report_if_overdue(&mut self, index: usize) {
        let Some(watchdog) = &mut self.watchdog else { return };
        let settings @ Watchdog { patience, last_report, .. } = *watchdog;
        let now = Instant::now();
        let wait = self.slots[index].wait.get_or_insert(Wait { since: now, due_at: patience });
        let waited = now - wait.since;
        if waited >= wait.due_at && last_report.is_none_or(|last| now - last >= patience) {
            (wait.due_at, watchdog.last_report) = (2 * waited, Some(now));
            warning::print(self.report(index, waited, &settings));
        }
    }

    #[cold]
    fn report(&self, index: usize, waited: Duration, watchdog: &Watchdog) -> String {
        let (rank, seconds) = (watchdog.job_rank, waited.as_secs_f64());
        let mut text =
            format!("rank {rank} has waited {seconds:.1} s {}", self.cause(index, watchdog));
        let mut others =
            (0..self.slots.len()).filter(|&other| other != index && self.is_open(other));
        for other in others.by_ref().take(LISTED_OPERATIONS) {
            let _ = write!(text, "\n  rank {rank} also waits {}", self.cause(other, watchdog));
        }
        if let rest @ 1.. = others.count() {
            let _ = write!(text, "\n  and in {rest} more");
        }
        text
    }

    fn is_behind_a_device(&self, index: usize) -> bool {
        let slot = &self.slots[index];
        let front = self.worlds[slot.world].late.front();
        matches!(slot.state, SlotState::Queued)
            && front.is_some_and(|&front| !self.slots[front].is_ready())
    }

    fn cause(&self, index: usize, watchdog: &Watchdog) -> String {
        let slot = &self.slots[index];
        let mut ranks = match slot.state {
            SlotState::Running => self.transport.awaited_ranks(slot.world, index),
            _ => Vec::new(),
        };
        ranks.sort_unstable();
        ranks.dedup();
        let mut text = format!("in {}", slot.call);
        if !ranks.is_empty() {
            text = format!("for {} {text}", name_ranks(&ranks));
        } else if self.is_behind_a_device(index) {
            text = format!("for its device {text}");
        }
        if (slot.rank, slot.size) != (watchdog.job_rank, watchdog.job_size) {
            let _ = write!(text, ", as rank {} of a world of {}", slot.rank, slot.size);
        }
        text
    }
}
