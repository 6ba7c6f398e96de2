//! A kernel's fault waits for the next call that blocks on its queue, and follows its outputs to
//! the other queues that use them.
//!
//! A stream records only its first fault, so all that it writes from that launch on is suspect.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use isofold_core::{Error, Result};

use super::{RunQueue, SyncPoint, Timeline};
use crate::backend::{FaultRecord, Memory, Place};
use crate::device::Device;
use crate::lock;

/// What a stream's record holds between two clearings.
#[derive(Default)]
struct Verdict {
    /// The number of the launch that faulted, and its error.
    fault: OnceLock<(u64, Error)>,
    /// Once any call has returned the error, new uses of the outputs are deliberate.
    is_reported: AtomicBool,
}

/// A verdict that some of a timeline's work depends on.
#[derive(Clone)]
struct Suspect {
    verdict: Arc<Verdict>,
    /// The last work of the other stream whose output was used. `None` once it is known to be faulty.
    origin: Option<SyncPoint>,
    /// The first work of this timeline that depends on it.
    since: u64,
}

impl Suspect {
    /// Whether a wait has covered its origin and seen no fault. This asks no driver.
    fn is_known_sound(&self) -> bool {
        // A fault sets `faulted` before the work counts as done, and the verdict before it is cleared.
        self.origin.as_ref().is_some_and(|origin| {
            origin.is_known_done()
                && !origin.timeline.faulted.load(Acquire)
                && self.verdict.fault.get().is_none()
        })
    }
}

/// A fault that a queue has reported, and the first of its work that this spoils.
type ReportedFault = OnceLock<(u64, Error)>;

/// A result in flight. A fault spoils it even if another call has reported that fault first.
pub(crate) struct FaultWatch {
    /// The queue's first report since the work was queued. A later one spoils no earlier work.
    report: Arc<ReportedFault>,
    last_work: u64,
}

#[derive(Default)]
pub(super) struct FaultLog {
    state: Mutex<FaultState>,
    /// Keeps launches out while the record is read and cleared.
    record: Mutex<()>,
}

#[derive(Default)]
struct FaultState {
    own: Arc<Verdict>,
    suspects: Vec<Suspect>,
    next_report: Arc<ReportedFault>,
}

impl FaultState {
    fn suspect(&mut self, new: Suspect) {
        let same = self.suspects.iter_mut().find(|old| Arc::ptr_eq(&old.verdict, &new.verdict));
        let Some(old) = same else {
            // Each keeps a stream alive, and this queue may never be waited for.
            self.suspects.retain(|old| !old.is_known_sound());
            return self.suspects.push(new);
        };
        old.since = old.since.min(new.since);
        let later = |(a, b): (SyncPoint, SyncPoint)| if a.number < b.number { b } else { a };
        old.origin = old.origin.take().zip(new.origin).map(later);
    }
}

impl Timeline {
    pub(super) fn hold_fault_record(&self) -> MutexGuard<'_, ()> {
        lock(&self.faults.record)
    }

    /// Notes that this timeline's work from `since` on uses what `write` wrote.
    pub(crate) fn inherit_faults(self: &Arc<Self>, write: &SyncPoint, since: u64) {
        if write.is_on(self) {
            return;
        }
        let (ours, theirs) = (&self.faults.state, &write.timeline.faults.state);
        // Two threads may lock the same pair, so the order is by address.
        let (mut ours, theirs) = match std::ptr::from_ref(ours) < std::ptr::from_ref(theirs) {
            true => (lock(ours), lock(theirs)),
            false => {
                let theirs = lock(theirs);
                (lock(ours), theirs)
            }
        };
        ours.suspect(Suspect {
            verdict: Arc::clone(&theirs.own),
            origin: Some(write.clone()),
            since,
        });
        for suspect in &theirs.suspects {
            if suspect.since <= write.number && !suspect.verdict.is_reported.load(Relaxed) {
                ours.suspect(Suspect { since, ..suspect.clone() });
            }
        }
    }

    /// Moves a fault that a wait has seen from the stream's record to its verdict.
    fn read_fault_record(self: &Arc<Self>, device: &Device) -> Result<()> {
        if !self.faulted.load(Acquire) {
            return Ok(());
        }
        let _recording = self.hold_fault_record();
        let record = self.take_fault_record()?;
        if let Some((since, error)) = device.programs.describe_fault(record) {
            let mut state = lock(&self.faults.state);
            let verdict = std::mem::take(&mut state.own);
            verdict.fault.get_or_init(|| (since, error));
            // Only the first is reported here, and others matter while another queue may want them.
            let mut is_first = true;
            state.suspects.retain(|suspect| {
                suspect.origin.is_some()
                    || std::mem::take(&mut is_first)
                    || !suspect.verdict.is_reported.load(Relaxed)
            });
            state.suspect(Suspect { verdict, origin: None, since });
        }
        self.faulted.store(false, Release);
        Ok(())
    }

    fn take_fault_record(self: &Arc<Self>) -> Result<FaultRecord> {
        let mut record = Box::new(FaultRecord::default());
        let on_device = Place { memory: self.stream.fault_memory(), offset: 0 };
        let on_host = Place { memory: Memory::on_host(record.as_mut_ptr().cast()), offset: 0 };
        // SAFETY: both hold a record. The host's is freed only if the wait succeeds.
        let queued = unsafe {
            (self.stream.copy(on_host, on_device, size_of::<FaultRecord>()))
                .and_then(|()| self.stream.zero(on_device, size_of::<FaultRecord>()))
        };
        match queued.and_then(|()| self.advance().wait()) {
            Ok(()) => Ok(*record),
            Err(error) => {
                Box::leak(record);
                Err(error)
            }
        }
    }

    /// Asks the other streams about each suspect of the work that is done, and drops the sound ones.
    fn decide_suspects(&self, device: &Device) -> Result<()> {
        let completed = self.completed();
        let undecided = || {
            let state = lock(&self.faults.state);
            let mut due = state.suspects.iter().filter(|suspect| suspect.since <= completed);
            due.find_map(|suspect| Some((Arc::clone(&suspect.verdict), suspect.origin.clone()?)))
        };
        while let Some((verdict, origin)) = undecided() {
            origin.wait()?;
            origin.timeline.read_fault_record(device)?;
            let is_faulty = verdict.fault.get().is_some_and(|&(launch, _)| launch <= origin.number);
            lock(&self.faults.state).suspects.retain_mut(|suspect| {
                let is_decided = |held: &mut SyncPoint| {
                    Arc::ptr_eq(&suspect.verdict, &verdict) && held.number == origin.number
                };
                suspect.origin.take_if(is_decided).is_none() || is_faulty
            });
        }
        Ok(())
    }

    /// Takes the faults of the work that is done, up to `last_work`, and gives the first.
    fn report_fault(self: &Arc<Self>, device: &Device, last_work: u64) -> Result<()> {
        self.read_fault_record(device)?;
        self.decide_suspects(device)?;
        let (completed, state) = (self.completed().min(last_work), &mut *lock(&self.faults.state));
        let is_due = |suspect: &mut Suspect| suspect.origin.is_none() && suspect.since <= completed;
        let faulty = state.suspects.extract_if(.., is_due);
        let first = faulty
            .inspect(|suspect| suspect.verdict.is_reported.store(true, Relaxed))
            .min_by_key(|suspect| suspect.since);
        let report =
            first.and_then(|first| Some((first.since, first.verdict.fault.get()?.1.clone())));
        let Some(report) = report else { return Ok(()) };
        Err(std::mem::take(&mut state.next_report).get_or_init(|| report).1.clone())
    }

    /// Lets go of the other timelines, which may hold this one in turn. Its work is all done.
    pub(super) fn close(&self, device: &Device) {
        if self.decide_suspects(device).is_err() {
            lock(&self.faults.state).suspects.retain(|suspect| suspect.origin.is_none());
        }
    }
}

impl RunQueue {
    /// Keeps `error` for the next barrier, wait or read, unless an earlier one is kept.
    pub(crate) fn defer(&self, error: Error) {
        lock(&self.0.deferred).get_or_insert(error);
    }

    /// Reports, once, the first fault that a wait has come across.
    pub(crate) fn report_fault(&self) -> Result<()> {
        self.report_fault_up_to(u64::MAX)
    }

    /// Runs `work`, which queues a result on a device, and watches for a fault that spoils it.
    pub(crate) fn watching<V>(&self, work: impl FnOnce() -> Result<V>) -> Result<(V, FaultWatch)> {
        let report = Arc::clone(&lock(&self.timeline().faults.state).next_report);
        Ok((work()?, FaultWatch { report, last_work: self.timeline().next_number() - 1 }))
    }

    /// Fails if the result, which is done, is spoiled. A fault of later work is left for its own wait.
    pub(crate) fn require_sound(&self, watch: &FaultWatch) -> Result<()> {
        self.report_fault_up_to(watch.last_work)?;
        match watch.report.get() {
            Some((since, error)) if *since <= watch.last_work => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn report_fault_up_to(&self, last_work: u64) -> Result<()> {
        self.0.profile.as_ref().inspect(|profile| profile.collect());
        let timeline = self.0.timeline.as_ref();
        let fault = timeline.map(|timeline| timeline.report_fault(self.device(), last_work));
        lock(&self.0.deferred).take().map_or(fault.unwrap_or(Ok(())), Err)
    }

    /// Notes that the host has used what `write` wrote, on this queue's behalf.
    pub(crate) fn inherit_faults(&self, write: &SyncPoint) {
        self.timeline().inherit_faults(write, self.timeline().completed());
    }
}
