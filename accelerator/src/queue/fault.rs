//! A kernel's fault waits in its queue for the next call that blocks.

use isofold_core::{Error, Result};

use super::RunQueue;
use crate::backend::{FaultRecord, Memory, Place};
use crate::lock;

impl RunQueue {
    /// Keeps `error` for the next barrier, wait or read, unless an earlier one is kept.
    pub(crate) fn raise(&self, error: Error) {
        lock(&self.0.fault).get_or_insert(error);
    }

    /// Reports, once, the first fault that a wait has come across.
    pub(crate) fn report_fault(&self) -> Result<()> {
        if self.0.timeline.as_ref().is_some_and(|timeline| timeline.take_faulted()) {
            let record = self.take_fault_record()?;
            if let Some(error) = self.device().programs.describe_fault(record) {
                self.raise(error);
            }
        }
        lock(&self.0.fault).take().map_or(Ok(()), Err)
    }

    fn take_fault_record(&self) -> Result<FaultRecord> {
        let stream = &*self.timeline().stream;
        let mut record = Box::new(FaultRecord::default());
        let on_device = Place { memory: stream.fault_memory(), offset: 0 };
        let on_host = Place { memory: Memory::on_host(record.as_mut_ptr().cast()), offset: 0 };
        // Holding the launcher keeps a kernel from reporting between the copy and the clearing.
        let outcome = self.with_launcher(|_| {
            // SAFETY: both hold a record. The host's is freed only if the wait succeeds.
            unsafe {
                stream.copy(on_host, on_device, size_of::<FaultRecord>())?;
                stream.zero(on_device, size_of::<FaultRecord>())?;
            }
            self.timeline().advance().wait()
        });
        match outcome {
            Ok(()) => Ok(*record),
            Err(error) => {
                Box::leak(record);
                Err(error)
            }
        }
    }
}
