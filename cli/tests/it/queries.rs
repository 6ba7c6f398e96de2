//! `devices` and `info`.

use serde_json::Value;

use crate::command::{Run, device_under_test, isofold};

#[test]
fn info_prints_each_listed_key_of_the_device_bare_on_one_line() {
    let id = device_under_test();
    let listing = isofold("devices --json").json();
    let device = listing.as_array().unwrap().iter().find(|device| device["id"] == id).unwrap();
    assert!(device["image_support"].is_boolean() && device["image2d_max_width"].is_u64());
    for (key, value) in device.as_object().unwrap().iter().filter(|(key, _)| *key != "id") {
        let expected = match value {
            Value::String(text) => text.clone(),
            Value::Array(names) => {
                names.iter().flat_map(Value::as_str).collect::<Vec<_>>().join(" ")
            }
            other => other.to_string(),
        };
        assert_eq!(isofold(&format!("info {id} {key}")).text(), expected + "\n");
    }
    let name = device["name"].as_str().unwrap();
    assert_eq!(isofold(&format!("info {id}")).text(), format!("{name}\n"));
    let table = isofold("devices").text();
    assert!(table.lines().any(|row| row.starts_with(&id) && row.contains(name)), "{table}");
}

#[test]
fn the_table_says_why_a_back_end_has_no_devices() {
    let table = isofold("devices")
        .env("OCL_ICD_VENDORS", "/nonexistent")
        .env("CUDA_VISIBLE_DEVICES", "")
        .env("CUDA_SIM_DEVICES", "0")
        .env_remove("OCL_ICD_FILENAMES")
        .text();
    for start in ["host ", "opencl: ", "cuda: "] {
        assert!(table.lines().any(|line| line.starts_with(start)), "{table}");
    }
}

#[test]
fn an_unknown_key_or_device_is_an_error_that_lists_the_known_ones() {
    isofold("info host colour").fails_with(&["colour", "vendor", "image2d_max_height"]);
    isofold("info cuda:99").fails_with(&["cuda:99", "host ("]);
    isofold("info gpu").fails_with(&["`gpu`", "host ("]);
}
