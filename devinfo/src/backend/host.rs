//! The processor as a device.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::num::NonZero;
use std::thread::available_parallelism;

use crate::{DeviceId, DeviceInfo, DeviceKind};

pub(super) fn describe() -> DeviceInfo {
    let processor = |key| first_field("/proc/cpuinfo", key);
    let memory_size = first_field("/proc/meminfo", "MemTotal")
        .and_then(|total| total.strip_suffix(" kB")?.parse::<u64>().ok())
        .map_or(0, |kib| kib * 1024);
    DeviceInfo {
        id: DeviceId::HOST,
        kind: DeviceKind::Cpu,
        name: processor("model name").unwrap_or_else(|| format!("{ARCH} processor")),
        vendor: processor("vendor_id").unwrap_or_else(|| "unknown".to_owned()),
        platform_version: format!("{OS} {ARCH}"),
        driver_version: env!("CARGO_PKG_VERSION").to_owned(),
        extensions: simd_extensions(),
        image2d_max: None,
        memory_size,
        max_allocation_size: memory_size,
        constant_memory_size: 0,
        local_memory_size: 0,
        compute_units: available_parallelism().map_or(1, NonZero::get),
        f64_support: true,
        compute_capability: None,
        opencl_device: None,
    }
}

/// The value of `key` in the first record of a Linux `key: value` file.
fn first_field(path: &str, key: &str) -> Option<String> {
    let lines = BufReader::new(File::open(path).ok()?).lines();
    let mut record = lines.map_while(Result::ok).take_while(|line| !line.is_empty());
    record.find_map(|line| {
        let (name, value) = line.split_once(':')?;
        (name.trim() == key).then(|| value.trim().to_owned())
    })
}

fn simd_extensions() -> Vec<String> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let known = [
        ("sse2", is_x86_feature_detected!("sse2")),
        ("avx", is_x86_feature_detected!("avx")),
        ("avx2", is_x86_feature_detected!("avx2")),
        ("fma", is_x86_feature_detected!("fma")),
        ("avx512f", is_x86_feature_detected!("avx512f")),
    ];
    #[cfg(target_arch = "aarch64")]
    let known = [
        ("neon", std::arch::is_aarch64_feature_detected!("neon")),
        ("sve", std::arch::is_aarch64_feature_detected!("sve")),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let known: [(&str, bool); 0] = [];
    let present = known.into_iter().filter(|&(_, present)| present);
    present.map(|(name, _)| name.to_owned()).collect()
}
