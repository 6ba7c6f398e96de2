//! What has been recorded.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::track::Log;

/// The kinds of work, in the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// A launch.
    Kernel,
    /// A reducer's pass over its terms.
    Reduction,
    /// A copy, a fill, a take or a put.
    Copy,
    /// The host, blocked until a device is done.
    Wait,
    /// The host, starting a collective or a message, or blocked in waiting for it.
    Collective,
}

impl Activity {
    pub(crate) const ALL: [Self; 5] =
        [Self::Kernel, Self::Reduction, Self::Copy, Self::Wait, Self::Collective];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Reduction => "reduction",
            Self::Copy => "copy",
            Self::Wait => "wait",
            Self::Collective => "collective",
        }
    }
}

/// What one rank has spent on the work of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileEntry {
    /// The rank in its launch, and 0 outside one.
    pub rank: usize,
    /// The kind of work.
    pub activity: Activity,
    /// A kernel's name in Rust, or a description such as `Sum of f64`.
    pub name: String,
    /// How often it ran.
    pub calls: u64,
    /// The bytes copied or sent. For a kernel, one item of each array for each index.
    pub bytes: u64,
    /// By the device's own clock for work on a device, and otherwise by the host's.
    pub time: Duration,
    /// The time to compile its programs, or to load them from the cache.
    pub compile_time: Duration,
}

impl ProfileEntry {
    pub(crate) fn new(rank: usize, activity: Activity, name: &str) -> Self {
        let (name, time) = (name.to_owned(), Duration::ZERO);
        Self { rank, activity, name, calls: 0, bytes: 0, time, compile_time: time }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.calls += other.calls;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.time += other.time;
        self.compile_time += other.compile_time;
    }
}

/// What a [`Profiler`](crate::Profiler) has recorded. It displays as the table that
/// `ISOFOLD_PROFILE=1` prints.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) logs: Vec<Log>,
    entries: Vec<ProfileEntry>,
}

impl Profile {
    pub(crate) fn new(logs: Vec<Log>) -> Self {
        let mut entries = BTreeMap::new();
        for entry in logs.iter().flat_map(|log| &log.entries) {
            let ProfileEntry { rank, activity, ref name, .. } = *entry;
            let first = || ProfileEntry::new(rank, activity, name);
            entries.entry((rank, activity, name)).or_insert_with(first).add(entry);
        }
        let entries = entries.into_values().collect();
        Self { logs, entries }
    }

    /// One entry for each rank, activity and name, in that order.
    pub fn entries(&self) -> &[ProfileEntry] {
        &self.entries
    }
}
