//! ERA-Interim winds and geopotential, against bits worked out by integer arithmetic.

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::command::{Run, device_under_test, isofold};

/// Runs `reduce`, a command that lacks only its files, on each field.
pub(crate) fn check_era_fields(reduce: impl Fn() -> Command, device: &str, ranks: usize) {
    let folder = env::var_os("ISOFOLD_TEST_DATA").expect("ISOFOLD_TEST_DATA names a folder");
    let report = |names: &[&str]| {
        let files = names.iter().map(|name| Path::new(&folder).join(name));
        reduce().args(files).args(["--json", "--device", device]).json()
    };
    let extreme = |value: f64| json!({"value": value.to_string(), "bits": format!("{:#018x}", value.to_bits())});
    let expected = json!({
        "count": 347_040, "device": device, "ranks": ranks,
        "sum": {"value": "2630369.727269693", "bits": "0x41441170dd172c5d"},
        "min": extreme(-12.844275506622715),
        "max": extreme(78.5),
        "dot": {"value": "673309.7117143634", "bits": "0x41248c3b6c65d336"},
    });
    assert_eq!(report(&["era_u.npy", "era_v.npy"]), expected);
    assert_eq!(report(&["era_v.npy"])["sum"]["bits"], "0x40db062816bc5af1");
    assert_eq!(report(&["era_z_f32.npy"])["sum"]["bits"], "0x509d65e9");
}

#[test]
#[ignore = "needs ISOFOLD_TEST_DATA"]
fn the_bits_are_the_same_on_any_threads_and_thread_ranks() {
    for threads in [1, 2, 7] {
        check_era_fields(|| isofold(&format!("reduce --threads {threads}")), "host", 1);
    }
    for ranks in 1..=5 {
        check_era_fields(|| isofold(&format!("reduce --ranks {ranks}")), "host", ranks);
    }
}

#[test]
#[ignore = "needs ISOFOLD_TEST_DATA"]
fn the_bits_are_the_same_on_the_device_alone_and_on_three_ranks() {
    for ranks in [1, 3] {
        check_era_fields(
            || isofold(&format!("reduce --ranks {ranks}")),
            &device_under_test(),
            ranks,
        );
    }
}
