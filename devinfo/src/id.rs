//! Names of devices, and which device a name means on this rank.

use std::str::FromStr;
use std::{env, fmt};

use isofold_core::internal::invalid;
use isofold_core::{Error, ErrorKind, Placement, Result};

use crate::{Backend, DeviceInfo, DeviceKind, devices};

const DEVICE_VARIABLE: &str = "ISOFOLD_DEVICE";

/// The name of a device: `host`, `opencl:N` or `cuda:N`.
///
/// `opencl` and `cuda` alone leave the choice to the rank's place on its node. An id is only a
/// name: [`resolve`](Self::resolve) finds out whether the device is there.
///
/// ```
/// use isofold_devinfo::{Backend, DeviceId};
///
/// assert_eq!("cuda:1".parse::<DeviceId>()?, DeviceId::cuda(1));
/// assert_eq!("opencl".parse::<DeviceId>()?, DeviceId::from(Backend::OpenCl));
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "DeviceIdentifier", alias = "eExecutionPolicy")]
pub struct DeviceId {
    backend: Backend,
    index: Option<usize>,
}

impl DeviceId {
    /// `host`: the processor's own threads.
    pub const HOST: Self = Self { backend: Backend::Host, index: None };

    /// `opencl:index`, counted across all platforms.
    pub const fn opencl(index: usize) -> Self {
        Self { backend: Backend::OpenCl, index: Some(index) }
    }

    /// `cuda:index`, counted among the devices that `CUDA_VISIBLE_DEVICES` leaves.
    pub const fn cuda(index: usize) -> Self {
        Self { backend: Backend::Cuda, index: Some(index) }
    }

    /// The id in `ISOFOLD_DEVICE`, or the host if that is unset or empty.
    ///
    /// # Errors
    /// The variable holds something other than an id.
    pub fn from_env() -> Result<Self> {
        match env::var_os(DEVICE_VARIABLE).filter(|text| !text.is_empty()) {
            None => Ok(Self::HOST),
            Some(text) => text.to_string_lossy().parse().map_err(|error: Error| {
                Error::new(error.kind(), format!("{DEVICE_VARIABLE}: {error}"))
            }),
        }
    }

    /// The back end that the device belongs to.
    pub const fn backend(self) -> Backend {
        self.backend
    }

    /// The number after the colon, if there is one.
    pub const fn index(self) -> Option<usize> {
        self.index
    }

    /// The device that this id means to a process that is alone on its node.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve).
    pub fn info(self) -> Result<&'static DeviceInfo> {
        self.resolve(Placement::default())
    }

    /// The device that this id means to the rank at `placement`.
    ///
    /// With no index, the back end's devices are dealt to the node's ranks in turn. Where it has
    /// GPUs, only those are dealt, and where some of those have `f64`, only they.
    ///
    /// # Errors
    /// There is no such device. The message says why, and lists the devices that there are.
    pub fn resolve(self, placement: Placement) -> Result<&'static DeviceInfo> {
        let found = self.backend.devices().map_err(|reason| self.not_found(&reason))?;
        match self.index {
            None => Ok(deal(found, placement.local_rank())),
            Some(index) => found.get(index).ok_or_else(|| {
                self.not_found(&format!("{} has {} device(s)", self.backend, found.len()))
            }),
        }
    }

    fn not_found(self, reason: &dyn fmt::Display) -> Error {
        let message = format!("there is no device {self}: {reason}. {}", known_devices());
        Error::new(ErrorKind::DeviceNotFound, message)
    }
}

fn deal(found: &[DeviceInfo], local_rank: usize) -> &DeviceInfo {
    // A GPU with no `f64` beats a CPU, so that opening it is an error and not a silent fallback.
    let merit = |device: &DeviceInfo| (device.kind == DeviceKind::Gpu, device.f64_support);
    let best = found.iter().map(merit).max();
    let dealt: Vec<_> = found.iter().filter(|device| Some(merit(device)) == best).collect();
    dealt[local_rank % dealt.len()]
}

fn known_devices() -> String {
    let entry = |device: &DeviceInfo| format!("{} ({})", device.id, device.name);
    let entries: Vec<_> = devices().into_iter().map(entry).collect();
    format!("Devices found: {}", entries.join(", "))
}

impl Default for DeviceId {
    fn default() -> Self {
        Self::HOST
    }
}

/// The id with no index, which chooses by the rank's place on its node.
impl From<Backend> for DeviceId {
    fn from(backend: Backend) -> Self {
        Self { backend, index: None }
    }
}

impl FromStr for DeviceId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text.trim()).ok_or_else(|| {
            let forms = "host, opencl, opencl:N, cuda or cuda:N";
            let message = format!("`{text}` is not a device id ({forms}). {}", known_devices());
            invalid(message)
        })
    }
}

fn parse(text: &str) -> Option<DeviceId> {
    let (name, index) = match text.split_once(':') {
        Some((name, index)) => (name, Some(index.parse().ok()?)),
        None => (text, None),
    };
    let backend = *Backend::ALL.iter().find(|backend| name.eq_ignore_ascii_case(backend.name()))?;
    (backend != Backend::Host || index.is_none()).then_some(DeviceId { backend, index })
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => f.pad(&format!("{}:{index}", self.backend)),
            None => f.pad(self.backend.name()),
        }
    }
}

impl fmt::Debug for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dealt(kinds: &[DeviceKind]) -> Vec<usize> {
        dealt_without_f64(kinds, &[])
    }

    fn dealt_without_f64(kinds: &[DeviceKind], lacking: &[usize]) -> Vec<usize> {
        let host = DeviceId::HOST.info().unwrap();
        let device = |(index, &kind)| {
            let (id, f64_support) = (DeviceId::opencl(index), !lacking.contains(&index));
            DeviceInfo { id, kind, f64_support, ..host.clone() }
        };
        let found: Vec<_> = kinds.iter().enumerate().map(device).collect();
        (0..5).map(|rank| deal(&found, rank).id.index.unwrap()).collect()
    }

    #[test]
    fn ranks_take_devices_in_turn_and_prefer_gpus() {
        use DeviceKind::{Cpu, Gpu};
        assert_eq!(dealt(&[Cpu]), [0, 0, 0, 0, 0]);
        assert_eq!(dealt(&[Cpu, Cpu]), [0, 1, 0, 1, 0]);
        assert_eq!(dealt(&[Gpu, Gpu, Gpu]), [0, 1, 2, 0, 1]);
        assert_eq!(dealt(&[Cpu, Gpu, Gpu]), [1, 2, 1, 2, 1]);
    }

    #[test]
    fn a_gpu_without_f64_is_dealt_only_if_no_gpu_has_it() {
        use DeviceKind::{Cpu, Gpu};
        assert_eq!(dealt_without_f64(&[Gpu, Cpu, Gpu, Gpu], &[0]), [2, 3, 2, 3, 2]);
        assert_eq!(dealt_without_f64(&[Cpu, Gpu], &[1]), [1, 1, 1, 1, 1]);
        assert_eq!(dealt_without_f64(&[Cpu, Cpu], &[0]), [1, 1, 1, 1, 1]);
    }
}
