//! A kernel's variables run or are refused by their size, and never overrun a stack.

use isofold_accelerator::{DeviceKind, Reducer, RunQueue, kernel};
use isofold_core::ErrorKind::Unsupported;
use isofold_core::Sum;

use crate::{array, assert_error, queue};

/// The elements of the longest `[x; N]` of `f64`.
const LONGEST: usize = 16384;

/// Whether many threads of a group share the stack of one on the processor.
fn is_gpu_shaped_cpu(queue: &RunQueue) -> bool {
    queue.language().is_some()
        && queue.runner().device().kind() == DeviceKind::Cpu
        && std::env::var("ISOFOLD_OPENCL_SHAPE").is_ok_and(|shape| shape == "gpu")
}

#[test]
fn large_three_of_the_longest_arrays_run_on_any_device() {
    #[kernel]
    fn three(i: usize, x: &[f64]) -> f64 {
        let mut a = [x[0]; LONGEST];
        let mut b = [x[1]; LONGEST];
        let mut c = [x[2]; LONGEST];
        let at = x[i] as usize;
        (a[at], b[at + 1], c[at + 2]) = (10.0, 20.0, 30.0);
        a[1] + b[2] + c[4]
    }

    let queue = queue();
    let (x, mut reducer) = (array(&queue, &[1.0, 2.0, 3.0]), Reducer::new(&queue).unwrap());
    let sum = reducer.reduce(Sum, 0..3, three(&x)).and_then(|sum| sum.wait());
    match is_gpu_shaped_cpu(&queue) {
        true => assert_error(sum, Unsupported, &["`three`", "bytes", "limit"]),
        false => assert_eq!(sum.unwrap(), 33.0 + 33.0 + 6.0),
    }
}

#[test]
fn large_arrays_of_the_longest_arrays_run_on_a_processor_and_are_refused_by_a_gpu() {
    #[kernel]
    fn eightfold(i: usize, out: &mut f64, x: f64) {
        let a = [x; LONGEST];
        let mut b = [a, a, a, a, a, a, a, a];
        b[i][i] += 1.0;
        *out = b[1][1];
    }

    let queue = queue();
    let mut out = array(&queue, &[0.0; 2]);
    let outcome = queue.launch(0..2, eightfold(&mut out, 2.0)).and_then(|()| out.to_vec());
    match queue.runner().device().kind() == DeviceKind::Cpu && !is_gpu_shaped_cpu(&queue) {
        true => assert_eq!(outcome.unwrap(), [2.0, 3.0]),
        false => assert_error(outcome, Unsupported, &["`eightfold`", "take 1179", "limit"]),
    }
}

#[test]
fn variables_past_every_limit_are_refused_by_their_size() {
    #[kernel]
    fn eight<const N: usize>(x: f64) -> [[[f64; N]; 8]; 8] {
        let a = [x; N];
        let b = [a, a, a, a, a, a, a, a];
        [b, b, b, b, b, b, b, b]
    }

    #[kernel]
    fn huge(i: usize, out: &mut f64) {
        let c = eight::<LONGEST>(*out);
        *out = [c, c, c, c][i][i][i][i];
    }

    let queue = queue();
    let mut out = array(&queue, &[0.0]);
    assert_error(queue.launch(0..1, huge(&mut out)), Unsupported, &["`huge`", "bytes", "limit"]);
}

#[test]
fn host_only_large_variables_run_after_what_has_no_translation_and_in_dead_code() {
    #[kernel]
    fn untranslated(i: usize, out: &mut f64, x: &[f64]) {
        let local = [1.0];
        let a = [*if i == 0 { &x[0] } else { &local[0] }; LONGEST];
        let b = [a, a, a, a, a, a, a, a];
        *out = [b, b, b, b, b, b, b, b][i][i][i];
    }

    #[kernel]
    fn dead(i: usize, out: &mut f64) {
        if LONGEST == 0 {
            let a = [*out; LONGEST];
            let b = [a, a, a, a, a, a, a, a];
            *out = [b, b, b, b, b, b, b, b][i][i][i];
        }
        *out += 1.0;
    }

    let queue = queue();
    let mut out = array(&queue, &[0.0; 2]);
    queue.launch(0..2, untranslated(&mut out, &array(&queue, &[3.0]))).unwrap();
    queue.launch(0..2, dead(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [4.0, 2.0]);
}
