//! Runs each launch of a kernel on the host and on the device, and finds the first difference.

use anyhow::{Context, Result, bail, ensure};
use isofold_accelerator::{DeviceId, RunQueue, Runner};
use isofold_core::{Error, ErrorKind, Placement};

use super::Compiled;
use super::trial::{Output, Trial};
use crate::generate::{self, Launch};

/// What a kernel that agrees went through.
pub(super) struct Tally {
    pub(super) launches: usize,
    pub(super) faults: usize,
}

pub(super) struct Queues {
    host: RunQueue,
    device: RunQueue,
}

impl Queues {
    pub(super) fn open() -> Result<Self> {
        // With one thread, the host's error is that of the first index that faults.
        let host = Runner::builder().device(DeviceId::HOST).threads(1).open()?;
        let device = Runner::from_env(Placement::default())?;
        ensure!(device.device().id() != DeviceId::HOST, "set ISOFOLD_DEVICE to a device");
        Ok(Self { host: host.queue()?, device: device.queue()? })
    }

    pub(super) fn device_name(&self) -> String {
        let device = self.device.runner().device();
        let shape = std::env::var("ISOFOLD_OPENCL_SHAPE").ok().filter(|shape| !shape.is_empty());
        let shape = shape.map(|shape| format!(", {shape} shape")).unwrap_or_default();
        format!("{} ({}{shape})", device.id(), device.name())
    }

    pub(super) fn compare(&self, kernel: &Compiled) -> Result<Tally> {
        let (launches, mut faults) = (generate::case(kernel.seed).launches, 0);
        for (number, launch) in launches.iter().enumerate() {
            let data = kernel.seed.rotate_left(16) ^ number as u64;
            let faulted = (self.compare_launch(kernel, launch, data))
                .with_context(|| format!("launch {number}, in which {}", launch.about))?;
            faults += usize::from(faulted);
        }
        Ok(Tally { launches: launches.len(), faults })
    }

    /// Gives whether the launch faults.
    fn compare_launch(&self, kernel: &Compiled, launch: &Launch, data: u64) -> Result<bool> {
        let run = |queue, only| {
            let mut trial = Trial::new(queue, launch, data, only);
            (kernel.launch)(&mut trial).map(|()| trial)
        };
        let (host, device) = (run(&self.host, None)?, run(&self.device, None)?);
        let (expected, got) = (&host.result, &device.result);
        let agrees = match (expected, got) {
            // A launch that is refused would test nothing.
            (Err(error), _) if error.kind() != ErrorKind::Kernel => {
                bail!("the host gives {error:?}")
            }
            _ if expected == got => true,
            // If several indices fault, a device may report any. Each is tried alone to find it.
            (Err(_), Err(error)) if error.kind() == ErrorKind::Kernel => {
                let gives_it =
                    |only| run(&self.host, Some(only)).is_ok_and(|one| one.result == *got);
                launch.may_overlap || (0..host.count).any(gives_it)
            }
            _ => false,
        };
        ensure!(agrees, "  host: {}\ndevice: {}", describe(expected), describe(got));
        host.outputs.iter().zip(&device.outputs).try_for_each(|(a, b)| compare_output(a, b))?;
        Ok(expected.is_err())
    }
}

fn describe(result: &Result<String, Error>) -> String {
    result.clone().unwrap_or_else(|error| format!("{error:?}"))
}

fn compare_output(host: &Output, device: &Output) -> Result<()> {
    if host.bytes == device.bytes {
        return Ok(());
    }
    let pairs = host.bytes.chunks(host.item_bytes).zip(device.bytes.chunks(host.item_bytes));
    for (position, (expected, got)) in pairs.enumerate().filter(|(_, (a, b))| a != b) {
        // The text of a float tells all bits apart, but for those of a NaN.
        let (expected, got) = ((host.show)(expected), (host.show)(got));
        let mut numbers = expected.split(',').zip(got.split(','));
        if let Some(number) = numbers.position(|(a, b)| a != b) {
            let Output { name, shape, .. } = host;
            bail!(
                "`{name}` of shape {shape:?} differs at position {position}, number {number}\n  \
                 host: {expected}\ndevice: {got}"
            );
        }
    }
    Ok(())
}
