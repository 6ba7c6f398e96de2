//! The record of one queue or one thread: a row of the trace.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant, UNIX_EPOCH};

use crate::recorder::Detail;
use crate::{Activity, ProfileEntry, lock};

/// The spans that a row keeps for the trace, in 32 MiB. The table counts the later ones too.
pub(crate) const MAX_SPANS: usize = 1 << 20;

/// One stretch of work.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "as in `ProfileEntry`")]
pub struct Sample<'a> {
    pub activity: Activity,
    pub name: &'a str,
    /// 0 for more time in a call that is already counted.
    pub calls: u64,
    pub bytes: u64,
    pub start: Instant,
    pub time: Duration,
}

/// A sample as the trace keeps it. Times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TraceSpan {
    /// The place of its entry in the log.
    pub(crate) entry: usize,
    /// Since 1970.
    pub(crate) start: u64,
    pub(crate) length: u64,
    pub(crate) bytes: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Log {
    pub(crate) rank: usize,
    pub(crate) label: String,
    pub(crate) entries: Vec<ProfileEntry>,
    pub(crate) spans: Vec<TraceSpan>,
}

impl Log {
    pub(crate) fn empty(rank: usize, label: String) -> Self {
        Self { rank, label, entries: Vec::new(), spans: Vec::new() }
    }

    fn place_of(&mut self, activity: Activity, name: &str) -> usize {
        let is_it = |entry: &ProfileEntry| entry.activity == activity && entry.name == name;
        self.entries.iter().position(is_it).unwrap_or_else(|| {
            self.entries.push(ProfileEntry::new(self.rank, activity, name));
            self.entries.len() - 1
        })
    }
}

/// Where a queue or a thread writes its samples.
#[derive(Clone)]
pub struct Track {
    pub(crate) log: Arc<Mutex<Log>>,
    pub(crate) detail: Detail,
}

impl Track {
    /// Counts a sample, and keeps it for the trace.
    pub fn record(&self, Sample { activity, name, calls, bytes, start, time }: Sample<'_>) {
        let log = &mut *lock(&self.log);
        let place = log.place_of(activity, name);
        let entry = &mut log.entries[place];
        entry.calls += calls;
        entry.bytes = entry.bytes.saturating_add(bytes);
        entry.time += time;
        if self.detail == Detail::Spans && log.spans.len() < MAX_SPANS {
            let (start, length) = (since_1970(start), time.as_nanos() as u64);
            log.spans.push(TraceSpan { entry: place, start, length, bytes });
        }
    }

    /// Counts the time to compile a program.
    pub fn record_compilation(&self, activity: Activity, name: &str, time: Duration) {
        let log = &mut *lock(&self.log);
        let place = log.place_of(activity, name);
        log.entries[place].compile_time += time;
    }
}

/// The system's clock is read once, so that it lines up the processes and cannot jump within one.
fn since_1970(instant: Instant) -> u64 {
    static ANCHOR: LazyLock<(Instant, Duration)> =
        LazyLock::new(|| (Instant::now(), UNIX_EPOCH.elapsed().unwrap_or_default()));
    let (anchor, date) = *ANCHOR;
    let (after, before) = (instant.duration_since(anchor), anchor.duration_since(instant));
    (date + after).saturating_sub(before).as_nanos() as u64
}
