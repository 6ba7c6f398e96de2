//! Threads that join the caller's job if they get there in time.
//!
//! The caller never waits for a thread that has not entered the job, so a sleeping or descheduled
//! thread costs nothing.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::Instant;

use isofold_core::{Error, ErrorKind, Result};

use crate::lock;
use crate::tuning::{IDLE_BEFORE_SLEEP, SPINS_PER_YIELD};

/// The gate's low bits count the workers inside the job; its high bits number the job.
const INSIDE: u64 = (1 << 24) - 1;
const OPEN: u64 = 1 << 24;
const STOP: u64 = 1 << 25;
const NEXT_JOB: u64 = 1 << 26;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Keeps a value off its neighbours' cache lines.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);

#[derive(Default)]
struct Seat {
    thread: OnceLock<Thread>,
    asleep: AtomicBool,
}

struct Shared {
    gate: Padded<AtomicU64>,
    job: UnsafeCell<Option<Job<'static>>>,
    /// Seat 0 is the caller's.
    seats: Box<[Seat]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: `job` is written only while the gate is shut and empty, and read only from inside it.
unsafe impl Sync for Shared {}

pub(super) struct Workers(Arc<Shared>);

impl Workers {
    /// Starts `threads - 1` threads.
    pub(super) fn start(threads: usize) -> Result<Self> {
        let workers = Self(Arc::new(Shared {
            gate: Padded::default(),
            job: UnsafeCell::new(None),
            seats: (0..threads).map(|_| Seat::default()).collect(),
            panic: Mutex::new(None),
        }));
        for seat in 1..threads {
            let shared = Arc::clone(&workers.0);
            let handle = thread::Builder::new()
                .name(format!("isofold-{seat}"))
                .spawn(move || shared.serve(seat))
                .map_err(|cause| {
                    let message = format!("cannot start {threads} threads: {cause}");
                    Error::new(ErrorKind::Launch, message)
                })?;
            workers.0.seats[seat].thread.get_or_init(|| handle.thread().clone());
        }
        Ok(workers)
    }

    /// Calls `job(0)` here, and `job(seat)` on each worker that arrives before that returns.
    pub(super) fn run(&mut self, job: Job<'_>) {
        let shared = &*self.0;
        // SAFETY: `&mut self` keeps other callers out, and the last call left the gate shut and
        // empty. This call does so too before the borrow ends, even if the job panics.
        unsafe { *shared.job.get() = Some(std::mem::transmute::<Job<'_>, Job<'static>>(job)) };
        shared.gate.0.fetch_add(NEXT_JOB | OPEN, SeqCst);
        shared.wake_children(0);
        let outcome = catch_unwind(AssertUnwindSafe(|| job(0)));
        shared.gate.0.fetch_and(!OPEN, SeqCst);
        let mut spins = 0;
        while shared.gate.0.load(Acquire) & INSIDE != 0 {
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
        self.0.gate.0.fetch_or(STOP, SeqCst);
        self.0.seats.iter().filter_map(|seat| seat.thread.get()).for_each(Thread::unpark);
    }
}

impl Shared {
    fn serve(&self, seat: usize) {
        let mut seen = 0;
        loop {
            let gate = self.next_gate(seat, seen);
            if gate & STOP != 0 {
                return;
            }
            let enter = || self.gate.0.compare_exchange(gate, gate + 1, Acquire, Relaxed).is_ok();
            if gate & OPEN != 0 && !enter() {
                continue;
            }
            seen = gate / NEXT_JOB;
            self.wake_children(seat);
            if gate & OPEN != 0 {
                // SAFETY: this thread is inside the gate, so the job is set and stays borrowed.
                let job = unsafe { *self.job.get() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job.map(|job| job(seat)))) {
                    lock(&self.panic).get_or_insert(panic);
                }
                self.gate.0.fetch_sub(1, Release);
            }
        }
    }

    /// Spins, then sleeps, until there is a job after `seen` or it is time to stop.
    fn next_gate(&self, seat: usize, seen: u64) -> u64 {
        let has_news = |gate: u64| gate / NEXT_JOB != seen || gate & STOP != 0;
        let (idle_since, mut spins) = (Instant::now(), 0);
        loop {
            let gate = self.gate.0.load(Acquire);
            if has_news(gate) {
                return gate;
            }
            if pause(&mut spins) && idle_since.elapsed() > IDLE_BEFORE_SLEEP {
                self.seats[seat].asleep.store(true, SeqCst);
                if !has_news(self.gate.0.load(SeqCst)) {
                    thread::park();
                }
                self.seats[seat].asleep.store(false, SeqCst);
            }
        }
    }

    /// Threads wake each other as a binary tree, so that nobody makes more than two system calls.
    fn wake_children(&self, seat: usize) {
        for child in self.seats.iter().skip(2 * seat + 1).take(2) {
            if child.asleep.load(SeqCst) && child.asleep.swap(false, SeqCst) {
                child.thread.get().into_iter().for_each(Thread::unpark);
            }
        }
    }
}

/// Waits a moment, and says whether it gave up the core.
fn pause(spins: &mut u32) -> bool {
    *spins = (*spins + 1) % SPINS_PER_YIELD;
    if *spins == 0 {
        thread::yield_now();
    } else {
        std::hint::spin_loop();
    }
    *spins == 0
}
