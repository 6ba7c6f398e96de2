//! A device is opened once for the process, so that its runners share the compiled programs.

use std::sync::Mutex;

use isofold_core::Result;
use isofold_devinfo::DeviceInfo;

use crate::backend::{self, Driver, Target};
use crate::lock;
use crate::program::Programs;

pub(crate) struct Device {
    pub(crate) info: &'static DeviceInfo,
    pub(crate) backend: Box<dyn Driver>,
    pub(crate) programs: Programs,
}

impl Device {
    pub(crate) fn open(info: &'static DeviceInfo) -> Result<&'static Self> {
        static OPENED: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());
        let mut opened = lock(&OPENED);
        if let Some(device) = opened.iter().find(|device| device.info.id() == info.id()) {
            return Ok(device);
        }
        let backend = backend::open(info)?;
        let device = Box::leak(Box::new(Self { info, backend, programs: Programs::default() }));
        opened.push(device);
        Ok(device)
    }

    pub(crate) fn target(&self) -> Result<Target> {
        self.backend.target().ok_or_else(backend::host::runs_no_source)
    }

    /// At least one.
    pub(crate) fn compute_units(&self) -> usize {
        self.info.compute_units().max(1)
    }

    /// Refuses `what` if it belongs to another device.
    pub(crate) fn require_same(&self, owner: &Device, what: &str) -> Result<()> {
        if std::ptr::eq(self, owner) {
            return Ok(());
        }
        let (theirs, ours) = (owner.info.id(), self.info.id());
        Err(crate::invalid(format!(
            "{what} from {theirs} cannot be used on a queue of {ours}; make it on that device"
        )))
    }
}
