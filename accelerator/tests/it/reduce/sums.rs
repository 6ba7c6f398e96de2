use fastrand::Rng;
use isofold_accelerator::{IndexList, NumArray};
use isofold_core::{ExactSum, FastSum, MaxLoc, Result, Sum};

use super::{edge_lengths, reduce, reducer};
use crate::support::{oracle, scaled};

#[test]
fn f64_sums_are_correctly_rounded() {
    let mut reducer = reducer();
    for seed in 0..scaled(120, 6) as u64 {
        let most = if seed % 4 == 0 { scaled(30_000, 5000) } else { 600 };
        let terms = oracle::hard_terms(&mut Rng::with_seed(seed), most);
        let sum = reduce(&mut reducer, Sum, &terms);
        assert_eq!(sum.to_bits(), oracle::sum(&terms).to_bits(), "seed {seed}");
    }
}

#[test]
fn f32_sums_are_correctly_rounded() {
    let mut reducer = reducer();
    for seed in 0..scaled(40, 4) as u64 {
        let rng = &mut Rng::with_seed(seed);
        let (lowest, width) = [(870, 30), (1020, 4), (870, 281), (1145, 6)][seed as usize % 4];
        let count = rng.usize(1..scaled(10_000, 2500));
        let terms = oracle::terms(rng, count, lowest..lowest + width);
        let mut terms: Vec<f32> = terms.into_iter().map(|term| term as f32).collect();
        if rng.bool() {
            terms.extend(terms.clone().iter().skip(1).map(|term| -term));
        }
        let sum = reduce(&mut reducer, Sum, &terms);
        assert_eq!(sum.to_bits(), oracle::sum_f32(&terms).to_bits(), "seed {seed}");
    }
}

#[test]
fn ties_overflow_zeros_and_nan_follow_the_table() {
    const INFINITY: f64 = f64::INFINITY;
    let (half_ulp, least) = (f64::EPSILON / 2.0, f64::from_bits(1));
    let cases: [(&[f64], f64); 14] = [
        (&[], 0.0),
        (&[1.0, half_ulp], 1.0),
        (&[1.0, half_ulp, least], 1.0 + f64::EPSILON),
        (&[1.0 + f64::EPSILON, half_ulp], 1.0 + 2.0 * f64::EPSILON),
        (&[f64::MAX, f64::MAX, -f64::MAX], f64::MAX),
        (&[-f64::MAX, -f64::MAX], -INFINITY),
        (&[least, least, least], f64::from_bits(3)),
        (&[-0.0, -0.0], -0.0),
        (&[-0.0, 0.0], 0.0),
        (&[-1.0, -0.0, 1.0], 0.0),
        (&[1.0, INFINITY, -f64::MAX], INFINITY),
        (&[INFINITY, -INFINITY], f64::NAN),
        (&[1.0, -f64::NAN], f64::NAN),
        (&[f64::from_bits(0x7ff0_0000_0000_0001), INFINITY], f64::NAN),
    ];
    let mut reducer = reducer();
    for (terms, expected) in cases {
        assert_eq!(reduce(&mut reducer, Sum, terms).to_bits(), expected.to_bits(), "{terms:?}");
        if !terms.is_empty() {
            // Far apart among terms that change nothing, they meet only in the last merge.
            let gap = scaled(4099, 700);
            let mut spread = vec![-0.0; terms.len() * gap];
            spread.iter_mut().step_by(gap).zip(terms).for_each(|(slot, term)| *slot = *term);
            assert_eq!(
                reduce(&mut reducer, Sum, &spread).to_bits(),
                expected.to_bits(),
                "{terms:?}"
            );
        }
    }
}

/// A device keeps the scale that served the terms before, and must notice when it stops serving.
#[test]
fn one_outlier_among_ordinary_terms_is_not_lost() {
    let (mut reducer, count) = (reducer(), scaled(20_000, 1000));
    let mut ordinary = oracle::field(8, count);
    ordinary.extend(ordinary.clone().iter().map(|term| -term));
    let scales = [-1000, -250, -130, -45, 6, 12, 40, 1020].map(|power| 2.0_f64.powi(power) / 3.0);
    for (case, outlier) in scales.into_iter().chain([f64::INFINITY, f64::NAN]).enumerate() {
        let mut terms = ordinary.clone();
        terms.insert(count / 7 * (case + 1), outlier);
        assert_eq!(reduce(&mut reducer, Sum, &terms).to_bits(), outlier.to_bits(), "{outlier:e}");
    }
}

#[test]
fn every_term_counts_once_at_every_length_and_offset() -> Result<()> {
    let mut reducer = reducer();
    let terms = oracle::field(1, edge_lengths().max().unwrap() + 1);
    let array = NumArray::from_slice(reducer.queue(), &terms)?;
    for (length, start) in edge_lengths().flat_map(|length| [(length, 0), (length, 1)]) {
        let range = start..start + length;
        let sum = reducer.reduce(Sum, range.clone(), &array)?.wait()?;
        assert_eq!(sum, oracle::sum(&terms[range.clone()]), "{range:?}");
    }
    Ok(())
}

#[test]
fn partials_of_any_split_merge_to_the_same_bits() -> Result<()> {
    let mut reducer = reducer();
    for seed in 0..scaled(20, 2) as u64 {
        let rng = &mut Rng::with_seed(seed);
        let terms = oracle::hard_terms(rng, scaled(8000, 1000));
        let array = NumArray::from_slice(reducer.queue(), &terms)?;
        let mut cuts = [0, rng.usize(..=terms.len()), rng.usize(..=terms.len()), terms.len()];
        cuts.sort_unstable();
        let mut total = ExactSum::<f64>::new();
        for ends in cuts.windows(2).rev() {
            total.merge(&reducer.partial(Sum, .., array.slice(ends[0]..ends[1]))?.wait()?);
        }
        assert_eq!(total.value().to_bits(), oracle::sum(&terms).to_bits(), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_dot_product_rounds_each_product_and_then_the_sum() -> Result<()> {
    let mut reducer = reducer();
    let count = scaled(70_000, 2100);
    let (a, b) = (oracle::field(2, count), oracle::field(3, count + 1));
    let queue = reducer.queue().clone();
    let (x, y) = (NumArray::from_slice(&queue, &a)?, NumArray::from_slice(&queue, &b)?);
    // With a shift of one, the two arrays are never aligned together.
    for shift in [0, 1] {
        let products: Vec<f64> = a.iter().zip(&b[shift..]).map(|(a, b)| a * b).collect();
        let y = y.slice(shift..shift + count);
        assert_eq!(reducer.dot(&x, y)?.wait()?, oracle::sum(&products));
        assert_eq!(reducer.partial_dot(&x, y)?.wait()?.value(), oracle::sum(&products));
    }

    let a: Vec<f32> = a.iter().map(|&a| a as f32).collect();
    let squares: Vec<f32> = a.iter().map(|a| a * a).collect();
    let x = NumArray::from_slice(&queue, &a)?;
    assert_eq!(reducer.dot(&x, &x)?.wait()?, oracle::sum_f32(&squares));

    let x = NumArray::from_slice(&queue, &[i32::MAX, 3, -2])?;
    assert_eq!(reducer.dot(&x, &x)?.wait()?, 14, "the first square wraps to 1");
    Ok(())
}

#[test]
fn a_list_chooses_the_terms() -> Result<()> {
    let mut reducer = reducer();
    let terms = oracle::field(4, scaled(9000, 900));
    let indices: Vec<usize> = (0..terms.len()).rev().step_by(3).collect();
    let chosen: Vec<f64> = indices.iter().map(|&index| terms[index]).collect();
    let array = NumArray::from_slice(reducer.queue(), &terms)?;
    let list = IndexList::new(reducer.queue(), &indices)?;
    assert_eq!(reducer.reduce(Sum, &list, &array)?.wait()?, oracle::sum(&chosen));
    Ok(())
}

#[test]
fn a_fast_sum_is_exact_where_no_addition_rounds() {
    let (mut reducer, count) = (reducer(), scaled(5000, 2100) as u32);
    let expected = count * (count - 1) / 2;
    let terms: Vec<f64> = (0..count).map(f64::from).collect();
    assert_eq!(reduce(&mut reducer, FastSum, &terms), f64::from(expected));
    let terms: Vec<f32> = (0..count).map(|term| term as f32).collect();
    assert_eq!(reduce(&mut reducer, FastSum, &terms), expected as f32);
}

#[test]
fn large_sum_of_odd_integers_has_its_closed_form() {
    let terms: Vec<i64> = (0..10_000_000).map(|i| 2 * i + 5).collect();
    assert_eq!(reduce(&mut reducer(), Sum, &terms), 100_000_040_000_000);
}

/// Each thread gets more terms than its registers hold between flushes, of the worst sign and size.
#[test]
fn large_sum_of_equal_terms_does_not_overflow_a_level() -> Result<()> {
    let mut reducer = reducer();
    let per_unit = if reducer.queue().language().is_some() { 1 << 23 } else { 1 << 18 };
    let units = reducer.queue().runner().device().compute_units();
    let count = (units * per_unit).next_power_of_two().min(1 << 30);
    let mut array = NumArray::zeros(reducer.queue(), count)?;
    // The largest term of one of the bins that a GPU thread cuts the range into.
    let term = f64::from_bits(((1 + 40 * 26 - 13) << 52) - 1);
    array.fill(term)?;
    assert_eq!(reducer.reduce(Sum, .., &array)?.wait()?, term * count as f64);
    Ok(())
}

#[test]
#[ignore = "needs a device with 5 GiB"]
fn slow_counts_and_ids_go_past_32_bits() -> Result<()> {
    let (mut reducer, count) = (reducer(), (1 << 32) + 1000);
    let mut array = NumArray::<u8>::zeros(reducer.queue(), count)?;
    array.slice_mut(count - 9..).fill(3)?;
    let (sum, greatest) = reducer.reduce((Sum, MaxLoc), .., &array)?.wait()?;
    assert_eq!((sum, greatest.value, greatest.id), (27, 3, count as u64 - 9));
    Ok(())
}
