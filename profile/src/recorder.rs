//! The tracks of one profile.

use std::sync::{Arc, Mutex, Weak};

use isofold_core::Result;

use crate::track::{Log, Track};
use crate::{Profile, export, lock};

/// How much is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What the table needs.
    Totals,
    /// What the trace needs too.
    Spans,
}

/// A queue, whose samples come only as its device finishes the work.
pub trait Unfinished: Send + Sync {
    /// Waits for the work so far, and records it.
    fn finish(&self);
}

/// What collects the tracks of a [`Profiler`](crate::Profiler), or of the environment's profile.
pub struct Recorder {
    detail: Detail,
    logs: Mutex<Vec<Arc<Mutex<Log>>>>,
    queues: Mutex<Vec<Weak<dyn Unfinished>>>,
}

impl Recorder {
    /// A recorder with no track.
    pub fn new(detail: Detail) -> Arc<Self> {
        crate::scope::note_recording();
        Arc::new(Self { detail, logs: Mutex::default(), queues: Mutex::default() })
    }

    /// How much it keeps.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// A new row of the trace. One that stays empty is left out.
    pub fn track(&self, rank: usize, label: String) -> Track {
        let log = Arc::new(Mutex::new(Log::empty(rank, label)));
        lock(&self.logs).push(Arc::clone(&log));
        Track { log, detail: self.detail }
    }

    /// Has a profile wait for this queue's work.
    pub fn watch(&self, queue: Weak<dyn Unfinished>) {
        let mut queues = lock(&self.queues);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(queue);
    }

    pub(crate) fn finish_queues(&self) {
        let queues: Vec<_> = lock(&self.queues).iter().filter_map(Weak::upgrade).collect();
        queues.iter().for_each(|queue| queue.finish());
    }

    /// What is recorded so far. The tracks start again from nothing.
    pub(crate) fn take(&self) -> Profile {
        let mut taken = Vec::new();
        lock(&self.logs).retain(|log| {
            let is_in_use = Arc::strong_count(log) > 1;
            let log = &mut *lock(log);
            taken.push(std::mem::replace(log, Log::empty(log.rank, log.label.clone())));
            is_in_use
        });
        taken.retain(|log| !log.entries.is_empty());
        Profile::new(taken)
    }

    /// A copy of what is recorded, for [`import`](Self::import) in the process that reports.
    pub fn export(&self) -> Vec<u8> {
        self.finish_queues();
        export::encode(lock(&self.logs).iter().map(|log| lock(log).clone()))
    }

    /// Adds what the process of `rank` has exported.
    pub fn import(&self, rank: usize, exported: &[u8]) -> Result<()> {
        let logs = export::decode(rank, exported)?;
        lock(&self.logs).extend(logs.into_iter().map(|log| Arc::new(Mutex::new(log))));
        Ok(())
    }
}
