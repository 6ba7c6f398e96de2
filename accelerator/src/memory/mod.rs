//! Untyped memory: blocks that know who uses them, the pool that keeps them, and their owners.

mod block;
mod buffer;
mod host_elements;
mod loan;
mod mapping;
mod pool;
mod storage;

use std::fmt;

pub(crate) use block::{Access, Block};
pub(crate) use buffer::{Buffer, Span};
pub(crate) use host_elements::HostElements;
pub(crate) use mapping::Mapping;
pub use pool::MemoryPool;
pub use storage::{DeviceAddress, DeviceStorage, GenericDeviceStorage};

/// Where an array's elements are kept. On the host back end every kind is the host's own memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "eMemoryResource", alias = "eMemoryRessource")]
pub enum MemoryKind {
    /// The device's own memory, which is the fastest for kernels. The host reaches it by copies.
    #[default]
    Device,
    /// Page-locked host memory. Copies to and from the device are fast and asynchronous, and
    /// kernels can reach it across the bus.
    #[doc(alias = "HostPinned")]
    Pinned,
    /// Memory that both sides use in place. An OpenCL device with memory of its own lacks it.
    #[doc(alias = "UnifiedMemory", alias = "Managed")]
    Unified,
    /// Ordinary host memory, which an OpenCL or CUDA device reaches by copies alone.
    Host,
}

impl fmt::Display for MemoryKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Device => "device",
            Self::Pinned => "pinned",
            Self::Unified => "unified",
            Self::Host => "host",
        })
    }
}
