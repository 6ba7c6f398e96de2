//! `reduce` on the device under test.

use std::process::Command;

use serde_json::json;

use crate::command::{Run, device_under_test, isofold};
use crate::npy::{Folder, Whole, of_f64};

fn reduce(flags: &str) -> Command {
    isofold(&format!("reduce --json --device {} {flags}", device_under_test()))
}

#[test]
fn every_element_type_pairs_across_byte_orders_and_memory_orders() {
    let folder = Folder::new();
    for code in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"] {
        let [a, b] = [1, 2].map(|seed| Whole::random(code, &[5, 21, 11], seed));
        let files =
            [folder.save("a", &a.file(1, '<', false)), folder.save("b", &b.file(1, '>', true))];
        let report = reduce("").args(files).json();
        a.check(&b, &report);
        assert_eq!(report["device"], device_under_test());
    }
}

#[test]
fn special_values_follow_the_results_table() {
    let folder = Folder::new();
    let (infinity, nan) = (f64::INFINITY, f64::from_bits(0xfff8_0000_0000_0123));
    for (values, expected) in [
        (&[][..], ["0.0", "inf", "-inf"]),
        (&[-0.0, -0.0], ["-0.0", "-0.0", "-0.0"]),
        (&[0.0, -0.0], ["0.0", "-0.0", "0.0"]),
        (&[1e308, 1e308, 5e-324, -1e308, -1e308], ["5e-324", "-1e+308", "1e+308"]),
        (&[infinity, 1.0, -infinity], ["nan", "-inf", "inf"]),
        (&[1.0, 2.0, nan], ["nan", "nan", "nan"]),
    ] {
        let report = reduce("--ranks 3").arg(folder.save("a", &of_f64(values))).json();
        for (name, text) in ["sum", "min", "max"].into_iter().zip(expected) {
            let bits = format!("{:#018x}", text.parse::<f64>().unwrap().to_bits());
            assert_eq!(report[name], json!({"value": text, "bits": bits}), "{name} of {values:?}");
        }
    }
}

/// Only a simulated device takes this limit. Others stream the files through larger buffers.
#[test]
fn files_that_exceed_the_devices_memory_stream_through_it() {
    let folder = Folder::new();
    let [a, b] = [3, 4].map(|seed| Whole::random("f8", &[301, 499], seed));
    let files =
        [folder.save("a", &a.file(1, '<', false)), folder.save("b", &b.file(1, '<', false))];
    a.check(&b, &reduce("").args(files).env("CUDA_SIM_MEMORY", (1 << 20).to_string()).json());
}
