//! What all the threads of a launch share: who is asleep, who has left, and the first failure.

use std::sync::{OnceLock, PoisonError};

use crossbeam_utils::CachePadded;
use isofold_core::{Error, ErrorKind, Result};

use super::sync::atomic::Ordering::SeqCst;
use super::sync::atomic::{AtomicU8, AtomicUsize, fence};
use super::sync::{Condvar, Mutex, Parker, lock};
use crate::call::RankCall;
use crate::mismatch;

const AWAKE: u8 = 0;
/// Will sleep after one more round of polls, unless it is woken meanwhile.
const SLEEPY: u8 = 1;
const ASLEEP: u8 = 2;

#[derive(Default)]
struct RankState {
    sleep: AtomicU8,
    parker: Parker,
    /// The call that it last slept in. `None` once it has left.
    blocked_in: Mutex<Option<RankCall>>,
}

pub(crate) struct ThreadJob {
    ranks: Vec<CachePadded<RankState>>,
    shares_cores: bool,
    failure: OnceLock<Error>,
    /// Never less than the threads that are neither asleep nor gone, so 0 proves a deadlock.
    running: AtomicUsize,
    present: Mutex<usize>,
    all_left: Condvar,
}

impl ThreadJob {
    pub(crate) fn new(size: usize, shares_cores: bool) -> Self {
        Self {
            ranks: (0..size).map(|_| CachePadded::default()).collect(),
            shares_cores,
            failure: OnceLock::new(),
            running: AtomicUsize::new(size),
            present: Mutex::new(size),
            all_left: Condvar::new(),
        }
    }

    pub(super) fn shares_cores(&self) -> bool {
        self.shares_cores
    }

    pub(super) fn enter(&self, rank: usize) {
        self.ranks[rank].parker.register();
    }

    #[inline]
    pub(crate) fn health(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    /// Ends the job, unless it has ended already.
    pub(crate) fn fail(&self, failure: Error) {
        let _ = self.failure.set(failure);
        self.wake(&Vec::from_iter(0..self.ranks.len()));
    }

    /// Has `ranks` poll again, for a change that the caller has already published.
    pub(super) fn wake(&self, ranks: &[usize]) {
        // With the fence in `sleep`: either they see the change, or this sees that they are sleepy.
        fence(SeqCst);
        for state in ranks.iter().map(|&rank| &self.ranks[rank]) {
            if state.sleep.load(SeqCst) == AWAKE {
                continue;
            }
            self.running.fetch_add(1, SeqCst);
            if state.sleep.swap(AWAKE, SeqCst) == ASLEEP {
                state.parker.unpark();
            } else {
                self.running.fetch_sub(1, SeqCst);
            }
        }
    }

    /// Takes back an earlier wait's first call of `sleep`.
    pub(super) fn stay_awake(&self, rank: usize) {
        let sleep = &self.ranks[rank].sleep;
        if sleep.load(SeqCst) == SLEEPY {
            sleep.swap(AWAKE, SeqCst);
        }
    }

    /// Sleeps unless the rank was woken since the last call. The caller polls between calls.
    pub(super) fn sleep(&self, rank: usize, call: &RankCall) {
        let state = &self.ranks[rank];
        *lock(&state.blocked_in) = Some(*call);
        if state.sleep.compare_exchange(SLEEPY, ASLEEP, SeqCst, SeqCst).is_err() {
            state.sleep.swap(SLEEPY, SeqCst);
            fence(SeqCst);
            return;
        }
        self.stop_running();
        while state.sleep.load(SeqCst) == ASLEEP {
            state.parker.park();
        }
    }

    /// The rank will touch no other rank's memory again.
    pub(crate) fn leave(&self, rank: usize) {
        *lock(&self.ranks[rank].blocked_in) = None;
        let mut present = lock(&self.present);
        *present -= 1;
        if *present == 0 {
            self.all_left.notify_all();
        }
        drop(present);
        self.stop_running();
    }

    pub(super) fn wait_until_all_have_left(&self) {
        let mut present = lock(&self.present);
        while *present > 0 {
            present = self.all_left.wait(present).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn stop_running(&self) {
        if self.running.fetch_sub(1, SeqCst) == 1 && *lock(&self.present) > 0 {
            let states =
                mismatch::by_rank(self.ranks.iter().map(|state| match *lock(&state.blocked_in) {
                    Some(call) => format!("blocked in {call}"),
                    None => "already returned".to_owned(),
                }));
            self.fail(Error::new(
                ErrorKind::Deadlock,
                format!("deadlock, no rank can go on:{states}"),
            ));
        }
    }
}
