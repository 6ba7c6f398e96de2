//! What all the threads of a launch share: who is asleep, who has left, and the first failure.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicUsize, fence};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};

use isofold_core::{Error, ErrorKind, Result};

use super::lock;
use crate::call::Call;
use crate::mismatch;

const AWAKE: u8 = 0;
/// Will sleep after one more round of polls, unless news comes meanwhile.
const DROWSY: u8 = 1;
const ASLEEP: u8 = 2;

#[derive(Default)]
#[repr(align(128))]
struct Sleeper {
    state: AtomicU8,
    thread: OnceLock<Thread>,
    /// The call that it last slept in. `None` once it has left.
    blocked_in: Mutex<Option<Call>>,
}

pub(crate) struct Job {
    sleepers: Vec<Sleeper>,
    shares_cores: bool,
    failure: OnceLock<Error>,
    /// Never less than the threads that are neither asleep nor gone, so 0 proves a deadlock.
    running: AtomicUsize,
    present: Mutex<usize>,
    all_left: Condvar,
}

impl Job {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            sleepers: (0..size).map(|_| Sleeper::default()).collect(),
            shares_cores: size > 1 && size > thread::available_parallelism().map_or(1, usize::from),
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
        self.sleepers[rank].thread.get_or_init(thread::current);
    }

    #[inline]
    pub(crate) fn health(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }

    /// Ends the job, unless it has ended already.
    pub(crate) fn fail(&self, failure: Error) {
        let _ = self.failure.set(failure);
        self.wake(&Vec::from_iter(0..self.sleepers.len()));
    }

    /// Tells `ranks` that there is news, which the caller has already published.
    pub(super) fn wake(&self, ranks: &[usize]) {
        // With the fence in `doze`: either they see the news, or this sees that they are drowsy.
        fence(SeqCst);
        for sleeper in ranks.iter().map(|&rank| &self.sleepers[rank]) {
            if sleeper.state.load(SeqCst) == AWAKE {
                continue;
            }
            self.running.fetch_add(1, SeqCst);
            if sleeper.state.swap(AWAKE, SeqCst) == ASLEEP {
                sleeper.thread.get().expect("it entered before it slept").unpark();
            } else {
                self.running.fetch_sub(1, SeqCst);
            }
        }
    }

    /// Takes back an earlier wait's first call of `doze`.
    pub(super) fn stay_awake(&self, rank: usize) {
        let state = &self.sleepers[rank].state;
        if state.load(SeqCst) == DROWSY {
            state.store(AWAKE, SeqCst);
        }
    }

    /// Sleeps if no news has come since the last call. The caller polls between calls.
    pub(super) fn doze(&self, rank: usize, call: &Call) {
        let sleeper = &self.sleepers[rank];
        *lock(&sleeper.blocked_in) = Some(*call);
        if sleeper.state.compare_exchange(DROWSY, ASLEEP, SeqCst, SeqCst).is_err() {
            sleeper.state.store(DROWSY, SeqCst);
            fence(SeqCst);
            return;
        }
        self.stop_running();
        while sleeper.state.load(SeqCst) == ASLEEP {
            thread::park();
        }
    }

    /// The rank will touch no other rank's memory again.
    pub(crate) fn leave(&self, rank: usize) {
        *lock(&self.sleepers[rank].blocked_in) = None;
        let mut present = lock(&self.present);
        *present -= 1;
        if *present == 0 {
            self.all_left.notify_all();
        }
        drop(present);
        self.stop_running();
    }

    pub(super) fn wait_until_all_have_left(&self) {
        let present = self.all_left.wait_while(lock(&self.present), |present| *present > 0);
        drop(present.unwrap_or_else(PoisonError::into_inner));
    }

    fn stop_running(&self) {
        if self.running.fetch_sub(1, SeqCst) == 1 && *lock(&self.present) > 0 {
            let states = mismatch::by_rank(self.sleepers.iter().map(|sleeper| {
                match *lock(&sleeper.blocked_in) {
                    Some(call) => format!("blocked in {call}"),
                    None => "already returned".to_owned(),
                }
            }));
            self.fail(Error::new(
                ErrorKind::Deadlock,
                format!("deadlock, no rank can go on:{states}"),
            ));
        }
    }
}
