//! Threads that join the caller's closure if they get there in time.
//!
//! The caller never waits for a worker that has not joined, so a sleeping or descheduled worker
//! costs nothing.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Instant;

use crossbeam_utils::CachePadded;
use isofold_core::{Error, ErrorKind, Result};

use super::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use super::sync::atomic::{AtomicBool, AtomicU64, fence};
use super::sync::{Mutex, Parker, UnsafeCell, lock, spin_loop, thread};
use crate::tuning::{IDLE_BEFORE_SLEEP, SPINS_PER_YIELD};

// The fields of the state, from its lowest bits up.
/// The workers that are running the closure.
const ACTIVE: u64 = (1 << 24) - 1;
/// Workers may still join.
const OPEN: u64 = 1 << 24;
const STOP: u64 = 1 << 25;
/// One for each closure so far.
const GENERATION: u64 = 1 << 26;

/// Takes the number of the worker that calls it.
type Closure<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Worker {
    parker: Parker,
    asleep: AtomicBool,
}

struct WorkerState {
    state: CachePadded<AtomicU64>,
    closure: UnsafeCell<Option<Closure<'static>>>,
    /// Worker 0 is the caller.
    workers: Box<[Worker]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: `closure` is written only while the state is closed with no active worker, and read only
// by active workers.
unsafe impl Sync for WorkerState {}

pub(super) struct Workers(Arc<WorkerState>);

impl Workers {
    /// Starts `threads - 1` threads.
    pub(super) fn start(threads: usize) -> Result<Self> {
        let workers = Self(Arc::new(WorkerState {
            state: CachePadded::default(),
            closure: UnsafeCell::new(None),
            workers: (0..threads).map(|_| Worker::default()).collect(),
            panic: Mutex::new(None),
        }));
        for worker in 1..threads {
            let shared = Arc::clone(&workers.0);
            let builder = thread::Builder::new().name(format!("isofold-{worker}"));
            builder.spawn(move || shared.serve(worker)).map_err(|cause| {
                Error::new(ErrorKind::Launch, format!("cannot start {threads} threads: {cause}"))
            })?;
        }
        Ok(workers)
    }

    /// Calls `closure(0)` here, and `closure(worker)` on each worker that joins before that returns.
    pub(super) fn run(&mut self, closure: Closure<'_>) {
        let shared = &*self.0;
        // SAFETY: `&mut self` keeps other callers out, and the last call left the state closed with
        // no active worker. This call does so too before the borrow ends, even after a panic.
        shared.closure.with_mut(|stored| unsafe {
            *stored = Some(std::mem::transmute::<Closure<'_>, Closure<'static>>(closure));
        });
        shared.state.fetch_add(GENERATION | OPEN, Release);
        wake(shared.children_of(0));
        let outcome = catch_unwind(AssertUnwindSafe(|| closure(0)));
        shared.state.fetch_and(!OPEN, Relaxed);
        let mut spins = 0;
        while shared.state.load(Acquire) & ACTIVE != 0 {
            pause(&mut spins);
        }
        let elsewhere = lock(&shared.panic).take();
        if let Some(panic) = outcome.err().or(elsewhere) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.state.fetch_or(STOP, Relaxed);
        wake(self.0.workers.iter());
    }
}

impl WorkerState {
    fn serve(&self, worker: usize) {
        self.workers[worker].parker.register();
        let mut generation = 0;
        loop {
            let state = self.next_state(&self.workers[worker], generation);
            if state & STOP != 0 {
                return;
            }
            let join = || self.state.compare_exchange(state, state + 1, Acquire, Relaxed).is_ok();
            if state & OPEN != 0 && !join() {
                continue;
            }
            generation = state / GENERATION;
            wake(self.children_of(worker));
            if state & OPEN != 0 {
                // SAFETY: this worker is active, so the closure is set and stays borrowed.
                let closure = self.closure.with(|stored| unsafe { *stored });
                let call = AssertUnwindSafe(|| closure.map(|closure| closure(worker)));
                if let Err(panic) = catch_unwind(call) {
                    lock(&self.panic).get_or_insert(panic);
                }
                self.state.fetch_sub(1, Release);
            }
        }
    }

    /// Spins, then sleeps, until the state is past `generation` or says to stop.
    fn next_state(&self, worker: &Worker, generation: u64) -> u64 {
        let has_changed = |state: u64| state / GENERATION != generation || state & STOP != 0;
        let (idle_since, mut spins) = (Instant::now(), 0);
        loop {
            let state = self.state.load(Relaxed);
            if has_changed(state) {
                return state;
            }
            if spins != 0 || idle_since.elapsed() < IDLE_BEFORE_SLEEP {
                pause(&mut spins);
            } else {
                worker.asleep.swap(true, AcqRel);
                // With the fence in `wake`: either this sees the change, or that sees the flag.
                fence(SeqCst);
                if !has_changed(self.state.load(Relaxed)) {
                    worker.parker.park();
                }
                worker.asleep.swap(false, AcqRel);
            }
        }
    }

    /// Workers wake each other as a binary tree, so that nobody makes more than two system calls.
    fn children_of(&self, worker: usize) -> impl Iterator<Item = &Worker> {
        self.workers.iter().skip(2 * worker + 1).take(2)
    }
}

/// Wakes those that are asleep, for a change of the state that this thread has made or seen.
fn wake<'a>(workers: impl Iterator<Item = &'a Worker>) {
    fence(SeqCst);
    for worker in workers {
        if worker.asleep.load(Relaxed) && worker.asleep.swap(false, AcqRel) {
            worker.parker.unpark();
        }
    }
}

/// Waits a moment. Now and then it gives up the core, and starts `spins` again from 0.
fn pause(spins: &mut u32) {
    *spins += 1;
    if *spins == SPINS_PER_YIELD {
        *spins = 0;
        thread::yield_now();
    } else {
        spin_loop();
    }
}
