//! The typed properties of a device.

use std::ffi::c_void;
use std::ptr;

use crate::{Backend, DeviceId};

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host, or an OpenCL device that runs on it.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// Any other accelerator.
    Other,
}

/// The static properties of a device. Sizes are in bytes.
///
/// ```
/// let host = isofold_devinfo::DeviceId::HOST.info()?;
/// assert!(host.f64_support() && host.compute_units() >= 1);
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    pub(crate) id: DeviceId,
    pub(crate) kind: DeviceKind,
    pub(crate) name: String,
    pub(crate) vendor: String,
    pub(crate) platform_version: String,
    pub(crate) driver_version: String,
    pub(crate) extensions: Vec<String>,
    /// Width and height, on a device that has images.
    pub(crate) image2d_max: Option<(u64, u64)>,
    pub(crate) memory_size: u64,
    pub(crate) max_allocation_size: u64,
    pub(crate) constant_memory_size: u64,
    pub(crate) local_memory_size: u64,
    pub(crate) compute_units: usize,
    pub(crate) f64_support: bool,
    pub(crate) compute_capability: Option<(u32, u32)>,
    /// The address of the `cl_device_id`, which any thread may use for the life of the process.
    pub(crate) opencl_device: Option<usize>,
}

impl DeviceInfo {
    /// The id that names exactly this device.
    pub fn id(&self) -> DeviceId {
        self.id
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The model's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Who makes it.
    pub fn vendor(&self) -> &str {
        &self.vendor
    }

    /// The version of the OpenCL platform or of CUDA, or the host's system and architecture.
    pub fn platform_version(&self) -> &str {
        &self.platform_version
    }

    /// The OpenCL driver's version, the CUDA version that the driver supports, or isofold's own
    /// version for the host.
    pub fn driver_version(&self) -> &str {
        &self.driver_version
    }

    /// OpenCL extensions, a CUDA device's architecture and optional abilities, or the host's SIMD
    /// instruction sets.
    pub fn extensions(&self) -> &[String] {
        &self.extensions
    }

    /// Whether `name` is among the [`extensions`](Self::extensions).
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension == name)
    }

    /// Whether the device has OpenCL images or CUDA textures.
    pub fn image_support(&self) -> bool {
        self.image2d_max.is_some()
    }

    /// The widest 2-D image in pixels, or 0 without image support.
    pub fn image2d_max_width(&self) -> u64 {
        self.image2d_max.map_or(0, |(width, _)| width)
    }

    /// The tallest 2-D image in pixels, or 0 without image support.
    pub fn image2d_max_height(&self) -> u64 {
        self.image2d_max.map_or(0, |(_, height)| height)
    }

    /// All of the device's memory. It is 0 for a host whose system is not Linux.
    pub fn memory_size(&self) -> u64 {
        self.memory_size
    }

    /// The largest single allocation.
    pub fn max_allocation_size(&self) -> u64 {
        self.max_allocation_size
    }

    /// The constant memory, or 0 on the host, which has no separate kind.
    pub fn constant_memory_size(&self) -> u64 {
        self.constant_memory_size
    }

    /// The memory that one OpenCL work-group or CUDA block shares, or 0 on the host.
    pub fn local_memory_size(&self) -> u64 {
        self.local_memory_size
    }

    /// OpenCL compute units, CUDA multiprocessors, or the host threads that this process may use.
    pub fn compute_units(&self) -> usize {
        self.compute_units
    }

    /// Whether the device has `f64` arithmetic.
    pub fn f64_support(&self) -> bool {
        self.f64_support
    }

    /// The major and minor compute capability of a CUDA device.
    pub fn compute_capability(&self) -> Option<(u32, u32)> {
        self.compute_capability
    }

    /// The `cl_device_id` of an OpenCL device.
    #[doc(hidden)]
    pub fn opencl_device(&self) -> Option<*mut c_void> {
        self.opencl_device.map(ptr::with_exposed_provenance_mut)
    }

    /// The ordinal of a CUDA device. The driver is loaded and initialized if there is one.
    #[doc(hidden)]
    pub fn cuda_ordinal(&self) -> Option<usize> {
        self.id.index().filter(|_| self.id.backend() == Backend::Cuda)
    }
}
