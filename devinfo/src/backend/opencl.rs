//! Devices of the installed OpenCL platforms.

use std::env;
use std::path::Path;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{
    CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED,
};
use opencl3::platform::{Platform, get_platforms};

use super::Listing;
use crate::{DeviceId, DeviceInfo, DeviceKind};

const NO_LIBRARY: &str = "no OpenCL library (libOpenCL.so.1) was found; install an OpenCL driver";
const WRONG_LIBRARY: &str = "the library loaded has no OpenCL functions; check OPENCL_DYLIB_PATH";
const NO_PLATFORM: &str =
    "no OpenCL platform is installed; install your device's OpenCL driver, or PoCL for the CPU";

pub(super) fn enumerate() -> Listing {
    check_chosen_library()?;
    let platforms = match get_platforms() {
        Ok(platforms) if !platforms.is_empty() => platforms,
        Ok(_) | Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => return Err(NO_PLATFORM.to_owned()),
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => return Err(NO_LIBRARY.to_owned()),
        Err(ClError(DLOPEN_FUNCTION_NOT_AVAILABLE)) => return Err(WRONG_LIBRARY.to_owned()),
        Err(error) => return Err(format!("OpenCL could not list its platforms: {error}")),
    };
    let mut found = Vec::new();
    let mut reason = "no OpenCL platform has a device".to_owned();
    for platform in &platforms {
        // One broken driver must not hide the devices of the others.
        if let Err(error) = add_devices(platform, &mut found) {
            let name = platform.name().unwrap_or_default();
            reason = format!("the OpenCL platform `{name}` could not list its devices: {error}");
        }
    }
    if found.is_empty() { Err(reason) } else { Ok(found) }
}

/// Where the user's choice of library is missing, opencl3 would silently load the system's.
fn check_chosen_library() -> Result<(), String> {
    let is_missing = |path: &str| path.contains('/') && !Path::new(path).is_file();
    match env::var("OPENCL_DYLIB_PATH") {
        Ok(paths) if paths.split(';').all(is_missing) => {
            Err(format!("there is no OpenCL library at `{paths}`, which OPENCL_DYLIB_PATH names"))
        }
        _ => Ok(()),
    }
}

fn add_devices(platform: &Platform, found: &mut Vec<DeviceInfo>) -> opencl3::Result<()> {
    for handle in platform.get_devices(CL_DEVICE_TYPE_ALL)? {
        let id = DeviceId::opencl(found.len());
        found.push(describe(id, platform, Device::new(handle))?);
    }
    Ok(())
}

fn describe(id: DeviceId, platform: &Platform, device: Device) -> opencl3::Result<DeviceInfo> {
    // The type is a set of bits, and emulators set them all.
    let kind = match device.dev_type()? {
        bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    let image2d_max = if device.image_support()? {
        Some((device.image2d_max_width()? as u64, device.image2d_max_height()? as u64))
    } else {
        None
    };
    Ok(DeviceInfo {
        id,
        kind,
        name: device.name()?.trim().to_owned(),
        vendor: device.vendor()?.trim().to_owned(),
        platform_version: platform.version()?.trim().to_owned(),
        driver_version: device.driver_version()?.trim().to_owned(),
        extensions: device.extensions()?.split_whitespace().map(str::to_owned).collect(),
        image2d_max,
        memory_size: device.global_mem_size()?,
        max_allocation_size: device.max_mem_alloc_size()?,
        constant_memory_size: device.max_constant_buffer_size()?,
        local_memory_size: device.local_mem_size()?,
        compute_units: device.max_compute_units()? as usize,
        // Before OpenCL 1.2, a device with no `double` fails this query.
        f64_support: device.double_fp_config().is_ok_and(|config| config != 0),
        compute_capability: None,
        opencl_device: Some(device.id().expose_provenance()),
    })
}
