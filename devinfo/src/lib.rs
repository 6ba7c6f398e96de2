//! Lists host, OpenCL and CUDA devices and their static properties.
//!
//! No device is opened, and any thread may ask. Each back end's driver is loaded at run time, the
//! first time that back end is asked for, so a program runs with or without it.
//!
//! ```
//! use isofold_devinfo::{Backend, DeviceId, devices};
//!
//! for device in devices() {
//!     println!("{}: {}, {} bytes", device.id(), device.name(), device.memory_size());
//! }
//! if let Err(reason) = Backend::Cuda.devices() {
//!     println!("no CUDA devices: {reason}");
//! }
//! let host = "host".parse::<DeviceId>()?.info()?;
//! assert_eq!(host.get("f64_support")?.to_string(), "true");
//! # Ok::<(), isofold_core::Error>(())
//! ```

mod backend;
mod id;
mod info;
mod property;

pub use backend::{Backend, devices};
pub use id::DeviceId;
pub use info::{DeviceInfo, DeviceKind};
pub use property::Property;
