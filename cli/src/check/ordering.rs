//! Scans, selections and sorts.

use anyhow::Result;
use isofold::prelude::*;

use super::compare::compare;
use super::sums::cases;

/// Several tiles for each of several groups.
const LEN: usize = 20_000;

/// Each prefix of the hard sums, against an accumulator that takes one term at a time.
pub(super) fn scans(queue: &RunQueue) -> Result<usize> {
    let mut scanner = Scanner::new(queue)?;
    let mut count = 0;
    for case in cases::<f64>(LEN / 4) {
        let mut prefixes = NumArray::zeros(queue, case.terms.len())?;
        scanner.inclusive(&mut prefixes, Sum, .., &NumArray::from_slice(queue, &case.terms)?)?;
        let mut sum = ExactSum::new();
        let expected = Vec::from_iter(case.terms.iter().map(|&term| {
            sum.add(term);
            sum.value()
        }));
        count +=
            compare(&prefixes.to_vec()?, &expected, |n| format!("prefix {n} of {}", case.name))?;
    }
    Ok(count)
}

/// They differ in every byte, and each comes many times.
fn keys() -> Vec<u64> {
    Vec::from_iter((0..LEN as u64).map(|n| (n * n % 1009).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}

pub(super) fn partitions(queue: &RunQueue) -> Result<usize> {
    #[kernel]
    fn is_odd(i: usize, keys: &[u64]) -> bool {
        keys[i] % 2 == 1
    }

    let mut expected = keys();
    let mut parted = NumArray::zeros(queue, LEN)?;
    let keys = NumArray::from_slice(queue, &expected)?;
    Selector::new(queue)?.partition(&mut parted, 0..LEN, &keys, is_odd(&keys))?;
    expected.sort_by_key(|key| key % 2 == 0);
    compare(&parted.to_vec()?, &expected, |n| format!("element {n}"))
}

pub(super) fn sorts(queue: &RunQueue) -> Result<usize> {
    let keys = keys();
    let mut expected = Vec::from_iter(0..LEN as u64);
    let mut values = NumArray::from_slice(queue, &expected)?;
    Sorter::new(queue)?.sort_by_key(&mut NumArray::from_slice(queue, &keys)?, &mut values)?;
    expected.sort_by_key(|&place| keys[place as usize]);
    compare(&values.to_vec()?, &expected, |n| format!("value {n}"))
}
