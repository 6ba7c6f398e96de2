//! Errors against the reference. Each bound is the one that the docs give.

use isofold_accelerator::{Float, math};

use super::reference::{self, Precise};
use super::{cast, operands};

const COUNT: usize = 2000;

#[track_caller]
fn assert_within<T: Float>(bound: f64, got: T, truth: Precise, operands: &[T]) {
    let error = truth.ulps_to(got);
    assert!(error < bound, "{got:?} is {error} ulps off for {operands:?}");
}

#[test]
fn host_only_exp_is_within_an_ulp() {
    fn check<T: Float>(bound: f64) {
        for x in operands::exponents::<T>(COUNT) {
            assert_within(bound, math::exp(x), reference::exp(cast(x)), &[x]);
        }
    }
    check::<f64>(0.8);
    check::<f32>(0.8);
}

#[test]
fn host_only_ln_is_within_an_ulp() {
    fn check<T: Float>(bound: f64) {
        for x in operands::positives::<T>(COUNT) {
            assert_within(bound, math::ln(x), reference::ln(cast(x)), &[x]);
        }
    }
    check::<f64>(0.8);
    check::<f32>(0.95);
}

#[test]
fn host_only_powf_is_within_an_ulp() {
    fn check<T: Float>(bound: f64) {
        for (x, y) in operands::powers::<T>(COUNT) {
            assert_within(bound, math::powf(x, y), reference::powf(cast(x), cast(y)), &[x, y]);
        }
    }
    check::<f64>(0.85);
    check::<f32>(0.51);
}

#[test]
fn host_only_cbrt_is_within_an_ulp() {
    fn check<T: Float>(bound: f64) {
        for x in operands::positives::<T>(COUNT) {
            assert_within(bound, math::cbrt(x), reference::cbrt(cast(x)), &[x]);
            assert_eq!(math::cbrt(-x), -math::cbrt(x));
        }
    }
    check::<f64>(0.51);
    check::<f32>(0.51);
}
