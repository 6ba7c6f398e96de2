//! `isofold check`: whether the promise holds on a device that the tests have never met.

mod bandwidth;
mod compare;
mod kernels;
mod many;
mod operands;
mod ordering;
mod sums;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use isofold::{DeviceId, DeviceInfo, ErrorKind, RunQueue, Runner, devices};

use crate::devices::absences;
use crate::output::print;

/// A check fails with what differs, and passes with the number of values that it has compared.
type CheckFn = fn(&RunQueue) -> Result<usize>;

const CHECKS: &[(&str, CheckFn)] = &[
    ("sums of f64", sums::of_f64),
    ("sums of f32", sums::of_f32),
    ("dot products", sums::of_products),
    ("rounding on the device", sums::rounded_on_the_device),
    ("scatters", many::scatters),
    ("segments", many::segments),
    ("sums inside a kernel", many::local_sums),
    ("scans", ordering::scans),
    ("partitions", ordering::partitions),
    ("sorts", ordering::sorts),
    ("minima and maxima", sums::extremes),
    ("f64 arithmetic", kernels::arithmetic::<f64>),
    ("f32 arithmetic", kernels::arithmetic::<f32>),
    ("integers and casts", kernels::integers),
    ("f64 math", kernels::math::<f64>),
    ("f32 math", kernels::math::<f32>),
    ("a stencil and its sum", kernels::stencil),
    ("a bad index is an error", kernels::fault),
];

pub(crate) fn run(device: Option<&str>) -> Result<ExitCode> {
    let named = named_device(device)?;
    let chosen = match named {
        None => devices(),
        Some(id) if id.index().is_some() => vec![id.info()?],
        Some(id) => id.info().and_then(|_| id.backend().devices())?.iter().collect(),
    };
    let mut all_hold = true;
    for device in chosen {
        print(&title(device))?;
        match Runner::new(device.id()).and_then(|runner| runner.queue()) {
            Ok(queue) => all_hold &= check(&queue)?,
            Err(error) => {
                // isofold refuses such a device, so it breaks no promise.
                all_hold &= named.is_none() && error.kind() == ErrorKind::Unsupported;
                print(&format!("  cannot be used: {error}\n"))?;
            }
        }
    }
    for absence in absences().filter(|_| named.is_none()) {
        print(&format!("Not checked: {absence}"))?;
    }
    Ok(if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The id on the command line, or else in `ISOFOLD_DEVICE`.
fn named_device(argument: Option<&str>) -> isofold::Result<Option<DeviceId>> {
    let is_set = env::var_os("ISOFOLD_DEVICE").is_some_and(|text| !text.is_empty());
    argument.map(str::parse).or_else(|| is_set.then(DeviceId::from_env)).transpose()
}

fn title(device: &DeviceInfo) -> String {
    let (id, name, driver) = (device.id(), device.name(), device.driver_version());
    format!("{id}: {name} ({}, driver {driver})", device.platform_version())
}

/// Prints each verdict as it comes, and says whether all have passed.
fn check(queue: &RunQueue) -> Result<bool> {
    let mut failures = 0;
    let mut report = |name: &str, outcome: Result<String>| {
        failures += usize::from(outcome.is_err());
        let verdict = outcome.unwrap_or_else(|error| format!("FAILED  {error:#}"));
        print(&format!("  {name:26}{verdict}"))
    };
    for (name, check) in CHECKS {
        report(name, check(queue).map(|values| format!("ok      {values} compared")))?;
    }
    report("bandwidth", bandwidth::measure(queue).map(|figures| format!("ok      {figures}")))?;
    print(&match failures {
        0 => "  The promise holds here.\n".to_owned(),
        _ => format!("  The promise does NOT hold here: {failures} of the checks failed.\n"),
    })?;
    Ok(failures == 0)
}
