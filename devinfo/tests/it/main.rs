//! Tests of device queries. Those about one device use the one that `ISOFOLD_DEVICE` names.

#[cfg(feature = "opencl")]
mod clinfo;
mod ids;
mod listing;
mod properties;

use std::env;
use std::process::Command;

/// Whether this is a new process, with `variables` set, that runs only the calling test. If not,
/// runs such a process and requires it to pass.
fn in_new_process(variables: &[(&str, &str)]) -> bool {
    const MARKER: &str = "ISOFOLD_TEST_CHILD";
    if env::var_os(MARKER).is_some() {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let output = Command::new(env::current_exe().unwrap())
        .args([&test, "--exact", "--include-ignored"])
        .env(MARKER, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}{}", output.status);
    false
}
