//! Starts each thread rank on a core of its own.
//!
//! Linux often starts a thread on its parent's core, and is slow to separate two that keep yielding
//! to each other. A short collective then takes 20 times as long.

/// The core of rank 0, from which the others are counted.
#[derive(Clone, Copy)]
pub(super) struct FirstCore(#[cfg(target_os = "linux")] usize);

#[cfg(target_os = "linux")]
impl FirstCore {
    pub(super) fn here() -> Self {
        Self(rustix::thread::sched_getcpu())
    }

    /// Moves this thread to `rank`'s core, and leaves it free to move on. Failing only costs time.
    pub(super) fn move_to_core_of(self, rank: usize) {
        use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

        let Ok(allowed) = sched_getaffinity(None) else { return };
        let from_first = (self.0..CpuSet::MAX_CPU).chain(0..self.0.min(CpuSet::MAX_CPU));
        if let Some(core) = from_first.filter(|&core| allowed.is_set(core)).nth(rank) {
            let mut only = CpuSet::new();
            only.set(core);
            _ = sched_setaffinity(None, &only).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl FirstCore {
    pub(super) fn here() -> Self {
        Self()
    }

    pub(super) fn move_to_core_of(self, _rank: usize) {}
}
