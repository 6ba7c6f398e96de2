use fastrand::Rng;
use isofold_accelerator::{IndexList, NumArray};
use isofold_core::{Max, MaxLoc, Min, MinLoc, Reduction, Result};

use super::{edge_lengths, reduce, reducer};
use crate::support::scaled;

#[test]
fn min_and_max_follow_ieee_754() {
    const INFINITY: f64 = f64::INFINITY;
    let cases: [(&[f64], f64, f64); 8] = [
        (&[], INFINITY, -INFINITY),
        (&[INFINITY, INFINITY], INFINITY, INFINITY),
        (&[-INFINITY], -INFINITY, -INFINITY),
        (&[-3.0, -1.0, -2.0], -3.0, -1.0),
        (&[0.0, -0.0], -0.0, 0.0),
        (&[-0.0, 0.0], -0.0, 0.0),
        (&[-INFINITY, f64::NAN, INFINITY], f64::NAN, f64::NAN),
        (&[-f64::NAN, 1.0], f64::NAN, f64::NAN),
    ];
    let mut reducer = reducer();
    for (terms, least, greatest) in cases {
        let found: [f64; 2] = reduce(&mut reducer, (Min, Max), terms).into();
        assert_eq!(found.map(f64::to_bits), [least, greatest].map(f64::to_bits), "{terms:?}");

        let narrow = |value: f64| if value.is_nan() { f32::NAN } else { value as f32 }.to_bits();
        let terms: Vec<f32> = terms.iter().map(|&term| term as f32).collect();
        let found: [f32; 2] = reduce(&mut reducer, (Min, Max), &terms).into();
        assert_eq!(found.map(f32::to_bits), [least, greatest].map(narrow), "{terms:?}");
    }
}

#[test]
fn the_first_and_last_terms_are_seen_at_every_length() -> Result<()> {
    let mut reducer = reducer();
    let ramp: Vec<f64> = (0..=edge_lengths().max().unwrap()).map(|i| i as f64).collect();
    let array = NumArray::from_slice(reducer.queue(), &ramp)?;
    for length in edge_lengths().filter(|&length| length > 0) {
        let (least, greatest) = reducer.reduce((MinLoc, MaxLoc), 1..=length, &array)?.wait()?;
        assert_eq!((least.value, least.id), (1.0, 1));
        assert_eq!((greatest.value, greatest.id), (length as f64, length as u64));
    }
    Ok(())
}

#[test]
fn a_tie_goes_to_the_lowest_global_id_on_any_split() -> Result<()> {
    const FIRST_ID: u64 = 1 << 40;
    let (mut reducer, rng) = (reducer(), &mut Rng::with_seed(7));
    let mut terms: Vec<f64> = (0..scaled(100_000, 3000)).map(|_| rng.u8(..50).into()).collect();
    terms[..1234].fill(1.0);
    let expected = FIRST_ID + terms.iter().position(|&term| term == 0.0).unwrap() as u64;
    let array = NumArray::from_slice(reducer.queue(), &terms)?;
    for shares in 1..=4 {
        let mut least = <MinLoc as Reduction<f64>>::identity();
        for share in (0..shares).rev() {
            let (start, end) = (terms.len() * share / shares, terms.len() * (share + 1) / shares);
            let mine = array.slice(start..end).ids_from(FIRST_ID + start as u64);
            <MinLoc as Reduction<f64>>::merge(
                &mut least,
                &reducer.partial(MinLoc, .., mine)?.wait()?,
            );
        }
        assert_eq!((least.value, least.id), (0.0, expected), "{shares} shares");
    }
    Ok(())
}

#[test]
fn listed_ids_break_ties_and_the_nan_with_the_lowest_wins() -> Result<()> {
    let (mut reducer, count) = (reducer(), scaled(70_000, 2500));
    let queue = reducer.queue().clone();
    let descending: Vec<u64> = (0..count as u64).rev().map(|id| 10 * id).collect();
    let ids = NumArray::from_slice(&queue, &descending)?;
    let mut terms = vec![2.0_f64; count];
    (terms[5], terms[count - 9]) = (-1.0, -1.0);
    let mut array = NumArray::from_slice(&queue, &terms)?;
    let (least, greatest) = reducer.reduce((MinLoc, MaxLoc), .., array.with_ids(&ids))?.wait()?;
    assert_eq!((least.value, least.id, greatest.value, greatest.id), (-1.0, 80, 2.0, 0));

    let list = IndexList::new(&queue, &[7, 5, 6])?;
    let least = reducer.reduce(MinLoc, &list, array.with_ids(&ids))?.wait()?;
    assert_eq!((least.value, least.id), (-1.0, descending[5]));

    (terms[0], terms[count / 2]) = (f64::NAN, -f64::NAN);
    array.copy_from_slice(&terms)?;
    let (least, greatest) = reducer.reduce((MinLoc, MaxLoc), .., array.with_ids(&ids))?.wait()?;
    for found in [least, greatest] {
        assert_eq!((found.value.to_bits(), found.id), (f64::NAN.to_bits(), descending[count / 2]));
    }
    Ok(())
}

#[test]
fn a_term_equal_to_the_identity_still_gives_its_id() -> Result<()> {
    let mut reducer = reducer();
    let array = NumArray::from_slice(reducer.queue(), &[f64::INFINITY; 3])?;
    let least = reducer.reduce(MinLoc, .., array.ids_from(7))?.wait()?;
    assert_eq!((least.value, least.id), (f64::INFINITY, 7));
    let none = reducer.reduce(MinLoc, 0..0, &array)?.wait()?;
    assert_eq!((none.value, none.id), (f64::INFINITY, u64::MAX));
    Ok(())
}
