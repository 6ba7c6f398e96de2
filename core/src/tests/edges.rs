//! Sums whose right value is known in closed form.

use super::oracle::assert_bits;
use crate::simd::forced::on_every_level;
use crate::tuning::STREAMED_BYTES;
use crate::{ExactSum, FastSum, HpReal, Max, MaxLoc, Min, Sum, dot, partial, reduce, sum};

/// Checks `terms` alone, and spread among enough `-0.0` to reach the vector loops.
#[track_caller]
fn assert_sum(terms: &[f64], expected: f64) {
    let padded = terms.iter().flat_map(|&term| [term].into_iter().chain([-0.0; 40]));
    let padded = Vec::from_iter(padded);
    on_every_level(|level| {
        for terms in [terms, &padded] {
            assert_bits(sum(terms), expected, level);
            assert_bits(partial(Sum, terms).value(), expected, level);
        }
    });
}

#[test]
fn ties_go_to_even_and_the_least_bit_breaks_them() {
    let (unit, least) = (f64::EPSILON, f64::from_bits(1));
    assert_sum(&[1.0, unit / 2.0], 1.0);
    assert_sum(&[1.0 + unit, unit / 2.0], 1.0 + 2.0 * unit);
    assert_sum(&[1.0, unit / 2.0, least], 1.0 + unit);
    assert_sum(&[-1.0 - unit, -unit / 2.0, least], -1.0 - unit);
    assert_sum(&[1.0, -unit / 4.0, -least], 1.0 - unit / 2.0);
}

#[test]
fn an_f32_sum_is_not_rounded_by_way_of_an_f64() {
    assert_eq!(sum(&[1.0, f32::EPSILON / 2.0, 1e-30]), 1.0 + f32::EPSILON);
}

#[test]
fn only_the_result_can_overflow() {
    let (most, half_unit) = (f64::MAX, f64::from_bits((970 + 1023) << 52));
    assert_sum(&[most, most, -most], most);
    assert_sum(&[most, half_unit], f64::INFINITY);
    assert_sum(&[most, half_unit, -f64::from_bits(1)], most);
    assert_sum(&[-most; 3000], f64::NEG_INFINITY);
}

#[test]
fn a_zero_sum_is_negative_only_if_every_term_is() {
    assert_sum(&[], 0.0);
    assert_sum(&[-0.0, -0.0], -0.0);
    assert_sum(&[-0.0, 0.0], 0.0);
    assert_sum(&[-1.0, 1.0], 0.0);
    let mut total = partial(Sum, &[-0.0_f64]);
    total.merge(&ExactSum::new());
    assert_bits(total.value(), -0.0, "merged with no terms");
}

#[test]
fn nan_is_canonical_and_infinities_keep_their_sign() {
    assert_sum(&[1.0, f64::from_bits(0xfff0_0000_0000_0123)], f64::NAN);
    assert_sum(&[f64::INFINITY, f64::NEG_INFINITY], f64::NAN);
    assert_sum(&[f64::MAX, f64::NEG_INFINITY, f64::MAX], f64::NEG_INFINITY);
}

#[test]
fn every_length_counts_each_term_once() {
    let blocks = (1..=3).flat_map(|count| [56, 64].map(|unit| unit * count));
    let sizes = blocks.flat_map(|size| (0..8).map(move |doublings| size << doublings));
    let lengths = Vec::from_iter((0..140).chain(sizes.flat_map(|size| size - 1..=size + 1)));
    let counts = Vec::from_iter(1..30_000_i64);
    let (terms, ones) = (Vec::from_iter(counts.iter().map(|&n| n as f64)), vec![1.0; counts.len()]);
    let narrow_ones = vec![1.0_f32; counts.len()];
    on_every_level(|level| {
        for (&len, start) in lengths.iter().flat_map(|len| [(len, 0), (len, 1), (len, 6)]) {
            let (range, case) = (start..start + len, (len, start, level));
            let total = (len * (2 * start + len + 1) / 2) as f64;
            let terms = &terms[range.clone()];
            assert_bits(sum(terms), total, case);
            assert_bits(partial(Sum, terms).value(), total, case);
            assert_bits(dot(terms, &ones[..len]), total, case);
            assert_bits(reduce(FastSum, terms), total, case);
            assert_bits(sum(&counts[range.clone()]) as f64, total, case);
            assert_bits(sum(&narrow_ones[range.clone()]), len as f32, case);
            assert_bits(partial(Sum, &narrow_ones[range]).value(), len as f32, case);
            if len > 0 {
                let (least, most, place) = reduce((Min, Max, MaxLoc), terms);
                assert_eq!((least, most), (terms[0], terms[len - 1]), "{case:?}");
                assert_eq!(place.id, len as u64 - 1, "{case:?}");
            }
        }
    });
}

#[test]
fn a_slice_that_is_streamed_counts_each_term_once() {
    let len = (STREAMED_BYTES / 8 + 77) as i64;
    let (counts, total) = (Vec::from_iter(0..=len), len * (len + 1) / 2);
    let terms = Vec::from_iter(counts.iter().map(|&count| count as f64));
    on_every_level(|_| {
        assert_eq!(
            (sum(&counts[1..]), reduce(Max, &counts), reduce(Min, &counts[9..])),
            (total, len, 9)
        );
        assert_eq!(reduce(FastSum, &terms[1..]), total as f64);
    });
}

#[test]
fn carries_survive_many_terms_and_merges() {
    let term = 2.0 - f64::EPSILON;
    let mut total = ExactSum::new();
    (0..1 << 16).for_each(|_| total.add(-term));
    for doublings in 17..200 {
        total.merge(&total.clone());
        assert_eq!(total.value(), -term * 2.0_f64.powi(doublings));
    }
}

#[test]
fn the_hp_real_sum_of_logarithms_is_the_same_in_both_directions() {
    let terms = (0..10_000).map(|i| HpReal::from((f64::from(i + 1) / 5.0).log10()));
    for terms in [Vec::from_iter(terms.clone()), Vec::from_iter(terms.rev())] {
        assert_eq!(sum(&terms).high(), 28669.754231160594);
        let by_operator = terms.iter().fold(HpReal::default(), |sum, &term| sum + term);
        assert_eq!(by_operator.high(), 28669.754231160594);
    }
}

#[test]
fn an_hp_real_sum_keeps_what_two_floats_cannot_in_any_order() {
    let mut terms = [1e40, 1e20, 1.0, -1e40, -1e20].map(HpReal::from);
    let rng = &mut fastrand::Rng::with_seed(0);
    for _ in 0..1000 {
        assert_eq!(sum(&terms), HpReal::from(1.0));
        rng.shuffle(&mut terms);
    }
}

#[test]
fn the_hp_real_sum_of_no_terms_is_two_positive_zeros() {
    assert_eq!(bytemuck::cast::<HpReal, [u64; 2]>(sum(&[])), [0, 0]);
}

#[test]
#[should_panic = "equal lengths, not 2 and 1"]
fn a_dot_product_refuses_unequal_lengths() {
    dot(&[1.0, 2.0], &[1.0]);
}
