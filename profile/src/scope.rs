//! Which recorder and rank the calling thread works for.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use isofold_core::Result;

use crate::environment;
use crate::recorder::Recorder;
use crate::track::{Sample, Track};

static HAS_RECORDED: AtomicBool = AtomicBool::new(false);

/// A scope that a thread is in, with the thread's own track once it has one.
struct Frame {
    /// Tells an [`Entered`] which frame is its own.
    number: u64,
    scope: Scope,
    track: Option<Track>,
}

thread_local!(static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) });

/// A rank, and its recorder if it is being profiled.
#[derive(Clone, Default)]
pub struct Scope {
    /// `None` while nothing is recorded.
    pub recorder: Option<Arc<Recorder>>,
    /// 0 outside a launch.
    pub rank: usize,
}

/// Keeps the thread in a scope until it is dropped, in any order with others.
pub struct Entered(u64, PhantomData<*const ()>);

impl Scope {
    /// That of the calling thread, or else what the environment asks for.
    pub fn current() -> Result<Self> {
        Self::entered().map_or_else(|| Ok(Self { recorder: environment::recorder()?, rank: 0 }), Ok)
    }

    pub(crate) fn entered() -> Option<Self> {
        FRAMES.try_with(|frames| Some(frames.borrow().last()?.scope.clone())).ok()?
    }

    /// Makes this the calling thread's scope.
    pub fn enter(self) -> Entered {
        FRAMES.with_borrow_mut(|frames| {
            let number = frames.last().map_or(0, |frame| frame.number + 1);
            frames.push(Frame { number, scope: self, track: None });
            Entered(number, PhantomData)
        })
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let _ =
            FRAMES.try_with(|frames| frames.borrow_mut().retain(|frame| frame.number != self.0));
    }
}

pub(crate) fn note_recording() {
    HAS_RECORDED.store(true, Relaxed);
}

/// False in a process that has never profiled, at the cost of one load.
#[inline]
pub fn is_recording() -> bool {
    HAS_RECORDED.load(Relaxed)
}

/// Records what the calling thread itself has done, if it is being profiled.
#[cold]
pub fn record_on_this_thread(sample: Sample<'_>) {
    // A queue in a thread-local variable may wait after the frames are gone.
    let _ = FRAMES.try_with(|frames| {
        if frames.borrow().is_empty() {
            // A thread outside any launch or profiler stays in the environment's scope for good.
            std::mem::forget(Scope::current().unwrap_or_default().enter());
        }
        let mut frames = frames.borrow_mut();
        let Frame { scope, track, .. } = frames.last_mut().expect("there is a frame");
        if let Some(recorder) = &scope.recorder {
            track
                .get_or_insert_with(|| recorder.track(scope.rank, "host thread".into()))
                .record(sample);
        }
    });
}
