//! Untyped copies and clearing, between any kinds of memory.

use isofold_core::Result;
use isofold_profile::Activity;

use super::{Label, RunQueue};
use crate::backend::{Memory, Place};
use crate::memory::{Access, HostElements, Span};

const TO_HOST: &str = "to the host";
const FROM_HOST: &str = "from the host";

impl RunQueue {
    /// # Safety
    /// The caller has `to` to itself.
    pub(crate) unsafe fn zero_bytes(&self, to: Span<'_>) -> Result<()> {
        let Some(block) = to.block_on(self)? else { return Ok(()) };
        let label = self.label(Activity::Copy, || ("zero", to.len()));
        if to.place().memory.handle == 0 {
            let (mapping, _timer) = (to.map(self, Access::Write)?, label.time_on_host());
            // SAFETY: the mapping holds these bytes, and the caller has them to itself.
            return self.on_host(mapping.address(), to.len(), |to, _, bytes| unsafe {
                to.write_bytes(0, bytes);
            });
        }
        // SAFETY: the use is recorded, so nothing frees or touches the bytes in the meantime.
        self.submit([(block, Access::Write)].into_iter(), label, &mut |stream| unsafe {
            stream.zero(to.place(), to.len())
        })?;
        Ok(())
    }

    /// # Safety
    /// The caller has `to` to itself, and `from` is as long and initialized.
    pub(crate) unsafe fn copy_bytes(&self, to: Span<'_>, from: Span<'_>) -> Result<()> {
        let (Some(target), Some(source)) = (to.block_on(self)?, from.block_on(self)?) else {
            return Ok(());
        };
        let tally = &self.runner().0.tally;
        let name = match (source.is_host_visible(), target.is_host_visible()) {
            (false, true) => {
                tally.bytes_to_host.add(to.len());
                TO_HOST
            }
            (true, false) => {
                tally.bytes_from_host.add(to.len());
                FROM_HOST
            }
            (false, false) => "on the device",
            (true, true) => "on the host",
        };
        // SAFETY: this function has the same contract.
        unsafe { self.copy_as(self.label(Activity::Copy, || (name, to.len())), to, from) }
    }

    /// As `copy_bytes`, for the second half of an upload, whose bytes are counted already.
    ///
    /// # Safety
    /// As for `copy_bytes`.
    pub(crate) unsafe fn forward(&self, to: Span<'_>, from: Span<'_>) -> Result<()> {
        // SAFETY: this function has the same contract.
        unsafe { self.copy_as(self.label(Activity::Copy, || ("constant", to.len())), to, from) }
    }

    /// # Safety
    /// As for `copy_bytes`.
    unsafe fn copy_as(&self, label: Label, to: Span<'_>, from: Span<'_>) -> Result<()> {
        let (Some(target), Some(source)) = (to.block_on(self)?, from.block_on(self)?) else {
            return Ok(());
        };
        if to.place().memory.handle == 0 && from.place().memory.handle == 0 {
            let (written, read) = (to.map(self, Access::Write)?, from.map(self, Access::Read)?);
            // A fault in the source must follow the copy.
            if source.last_output().is_some() {
                target.record(Access::Write, &self.timeline().last_done());
            }
            let _timer = label.time_on_host();
            // SAFETY: the mappings hold these bytes, and the caller has the target to itself.
            return unsafe { self.copy_on_host(written.address(), read.address(), to.len()) };
        }
        let uses = [(source, Access::Read), (target, Access::Write)];
        // SAFETY: the uses are recorded, so nothing frees or touches the bytes in the meantime.
        self.submit(uses.into_iter(), label, &mut |stream| unsafe {
            stream.copy(to.place(), from.place(), to.len())
        })?;
        Ok(())
    }

    /// Is done with `from` when it returns.
    ///
    /// # Safety
    /// The caller has `to` to itself, and `from` is as long.
    pub(crate) unsafe fn upload(&self, to: Span<'_>, from: &[u8]) -> Result<()> {
        self.runner().0.tally.bytes_from_host.add(from.len());
        // SAFETY: a write only reads the host's bytes.
        unsafe { self.exchange(to, Access::Write, from.as_ptr().cast_mut()) }
    }

    /// Waits for the bytes, and reports a fault in this queue's kernels.
    ///
    /// # Safety
    /// `to` is valid for writes of as many bytes as `from`, which is initialized.
    pub(crate) unsafe fn download(&self, to: *mut u8, from: Span<'_>) -> Result<()> {
        // SAFETY: the two functions have the same contract.
        unsafe { self.download_despite_faults(to, from)? };
        self.report_fault()
    }

    /// Leaves any fault for the next wait.
    ///
    /// # Safety
    /// As for `download`.
    pub(crate) unsafe fn download_despite_faults(&self, to: *mut u8, from: Span<'_>) -> Result<()> {
        self.runner().0.tally.bytes_to_host.add(from.len());
        // SAFETY: `to` has room for the span, as this function requires.
        unsafe { self.exchange(from, Access::Read, to) }
    }

    /// Reads or writes `span` from the host, and blocks until that is done.
    ///
    /// # Safety
    /// `host` holds as many bytes, and nothing else touches the side that is written.
    unsafe fn exchange(&self, span: Span<'_>, access: Access, host: *mut u8) -> Result<()> {
        let Some(block) = span.block_on(self)? else { return Ok(()) };
        let name = if access == Access::Read { TO_HOST } else { FROM_HOST };
        let label = self.label(Activity::Copy, || (name, span.len()));
        if span.is_mappable() {
            let (mapping, _timer) = (span.map(self, access)?, label.time_on_host());
            let (to, from) = access.direct(mapping.address(), host);
            // SAFETY: `host` and the mapping each hold the span's bytes.
            unsafe { self.copy_on_host(to, from, span.len())? };
            return mapping.close();
        }
        let (to, from) =
            access.direct(span.place(), Place { memory: Memory::on_host(host), offset: 0 });
        // SAFETY: the use is recorded, and the host's bytes are borrowed until the wait ends.
        let queued = self.submit([(block, access)].into_iter(), label, &mut |stream| unsafe {
            stream.copy(to, from, span.len())
        });
        match queued {
            Ok(step) => step.wait(),
            Err(error) => self.timeline().advance().wait().and(Err(error)),
        }
    }

    /// # Safety
    /// Both hold so many bytes and do not overlap, and nothing else touches `to`.
    unsafe fn copy_on_host(&self, to: *mut u8, from: *mut u8, bytes: usize) -> Result<()> {
        let from = HostElements::starting_at(from);
        // SAFETY: each run lies inside both ranges, and runs do not overlap.
        self.on_host(to, bytes, |to, offset, bytes| unsafe {
            to.copy_from_nonoverlapping(from.at(offset), bytes)
        })
    }

    /// Splits bytes among the threads, which also puts new pages near the thread that will use
    /// them. `work` gets each run's address, offset and length.
    fn on_host(
        &self,
        start: *mut u8,
        bytes: usize,
        work: impl Fn(*mut u8, usize, usize) + Sync,
    ) -> Result<()> {
        let start = HostElements::starting_at(start);
        self.runner().0.threads.for_each_run(bytes, 1, |run| {
            work(start.at(run.start), run.start, run.len());
            Ok(())
        })
    }
}
