//! The back ends, each enumerated once for the life of the process.

#[cfg(feature = "cuda")]
mod cuda;
mod host;
#[cfg(feature = "opencl")]
mod opencl;

use std::fmt;
use std::sync::OnceLock;

use isofold_core::{Error, ErrorKind, Result};

use crate::DeviceInfo;

/// A back end's devices, or why it has none.
type Listing = Result<Vec<DeviceInfo>, String>;

/// A way to reach devices. Every variant exists whichever features are built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The processor's own threads.
    Host,
    /// The devices of every installed OpenCL platform.
    OpenCl,
    /// NVIDIA GPUs, through the CUDA driver.
    Cuda,
}

impl Backend {
    /// Every back end, in the order of a listing.
    pub const ALL: &'static [Self] = &[Self::Host, Self::OpenCl, Self::Cuda];

    /// This back end's devices by index: at least one.
    ///
    /// # Errors
    /// Says why there are none: the feature was not built, there is no driver, or it sees no
    /// device.
    pub fn devices(self) -> Result<&'static [DeviceInfo]> {
        // Besides saving time, the lock matters to PoCL, whose first enumeration is not
        // thread-safe.
        static LISTINGS: [OnceLock<Listing>; Backend::ALL.len()] =
            [const { OnceLock::new() }; Backend::ALL.len()];
        LISTINGS[self as usize]
            .get_or_init(|| self.enumerate())
            .as_deref()
            .map_err(|reason| Error::new(ErrorKind::DeviceNotFound, reason.clone()))
    }

    fn enumerate(self) -> Listing {
        match self {
            Self::Host => Ok(vec![host::describe()]),
            #[cfg(feature = "opencl")]
            Self::OpenCl => opencl::enumerate(),
            #[cfg(feature = "cuda")]
            Self::Cuda => cuda::enumerate(),
            #[cfg(not(all(feature = "opencl", feature = "cuda")))]
            _ => Err(format!("isofold was built without the `{self}` feature")),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::OpenCl => "opencl",
            Self::Cuda => "cuda",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Every device of every back end, the host first.
///
/// A back end with no driver adds nothing, and [`Backend::devices`] says why.
///
/// ```
/// assert_eq!(isofold_devinfo::devices()[0].id().to_string(), "host");
/// ```
#[doc(alias = "query_available_compute_devices")]
pub fn devices() -> Vec<&'static DeviceInfo> {
    let listings = Backend::ALL.iter().filter_map(|backend| backend.devices().ok());
    listings.flatten().collect()
}
