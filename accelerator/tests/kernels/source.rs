use isofold_accelerator::{Constant, Kernel, kernel};
use isofold_core::ErrorKind::Unsupported;

use crate::{array, assert_error, queue};

#[test]
fn host_only_the_source_reads_like_the_rust_and_is_what_the_manual_shows() {
    #[kernel]
    fn triad(i: usize, out: &mut f64, a: &[f64], b: &[f64], scale: f64) {
        *out = a[i] + scale * b[i];
    }

    let queue = queue();
    let (mut out, a) = (array(&queue, &[0.0]), array(&queue, &[0.0]));
    let source = triad(&mut out, &a, &a, 2.0).source().unwrap();
    assert!(source.contains("*out_ = a_.data[i_] + scale_ * b_.data[i_];"), "{source}");
    let manual = include_str!("../../../docs/kernel-translation.md");
    let shown = manual.split("```c\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(source.contains(shown), "{source}");
}

#[test]
fn host_only_what_no_device_can_run_has_no_source() {
    #[kernel]
    fn either(i: usize, out: &mut f64, values: &[f64]) {
        let local = 1.0;
        let chosen = if i > 0 { &values[i] } else { &local };
        *out = *chosen;
    }

    let queue = queue();
    let (mut out, values) = (array(&queue, &[0.0]), array(&queue, &[0.0]));
    let source = either(&mut out, &values).source();
    assert_error(source, Unsupported, &["`either`", "different kinds of memory"]);
}

#[test]
fn host_only_an_index_that_cannot_be_out_of_bounds_has_no_check() {
    #[kernel]
    fn around(i: usize, out: &mut [f64; 8], table: &[f64; 16]) {
        for corner in 0..8 {
            out[(corner + 1) % 8] = table[2 * corner + 1] + table[i & 15] + table[i >> 60];
        }
    }

    let queue = queue();
    let (mut out, table) = (array(&queue, &[0.0; 8]), Constant::new(&queue, &[0.0; 16]).unwrap());
    let source = around(&mut out, &table).source().unwrap();
    assert!(!source.contains("(fault, "), "{source}");
    assert!(source.contains("CONSTANT_SYMBOL(array16_f64, arg_table_data, 1)"), "{source}");
}
