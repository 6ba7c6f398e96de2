//! Many results at once: sums against big integers, and orders against the standard library.

mod axes;
mod local_sums;
mod operators;
mod scans;
mod scatters;
mod segments;
mod selections;
mod sorts;

use fastrand::Rng;
use isofold_accelerator::{ExactSumArray, NumArray, RunQueue, Runner};
use isofold_core::{Pod, Summand};

use crate::support::oracle::{self, field, hard_terms};
use crate::support::queue;

/// Terms whose sum only one rare step gets right.
fn special_groups() -> Vec<Vec<f64>> {
    let (max, half_ulp, tiny) = (f64::MAX, f64::EPSILON / 2.0, 2_f64.powi(-953));
    vec![
        vec![],
        vec![-0.0],
        vec![-0.0; 70],
        vec![-0.0, 0.0],
        vec![1.5, -0.0, -1.5],
        vec![1.0, half_ulp],
        vec![1.0, half_ulp, tiny],
        vec![1.0 + 2.0 * half_ulp, half_ulp, -tiny],
        vec![1e300, 1.0, 1e-300, -1e300, -1.0],
        vec![1e300, 1.0, 1e-300, -1e300, -1.0, -1e-300],
        vec![max, max, max, -max, -max, -1.0],
        vec![max, max],
        vec![max, 2_f64.powi(970)],
        vec![max, 2_f64.powi(970), -5e-324],
        vec![5e-324, 5e-324, -f64::MIN_POSITIVE],
        vec![f64::INFINITY, 1.0, -max, -max],
        vec![f64::INFINITY, f64::NEG_INFINITY],
        vec![1.0, -f64::NAN],
    ]
}

/// The special groups, and then so many each of hard and ordinary ones, of up to `most` terms.
fn groups(seed: u64, count: usize, most: usize) -> Vec<Vec<f64>> {
    let (mut rng, mut groups) = (Rng::with_seed(seed), special_groups());
    for _ in 0..count {
        groups.push(hard_terms(&mut rng, most));
        groups.push(field(rng.u64(..), rng.usize(..=most)));
    }
    groups.iter_mut().for_each(|group| rng.shuffle(group));
    groups
}

/// The same sums as `f32` terms have: ties, overflow on the way, and a wide range.
fn groups_f32(seed: u64, count: usize, most: usize) -> Vec<Vec<f32>> {
    let (mut rng, half_ulp, max) = (Rng::with_seed(seed), f32::EPSILON / 2.0, f32::MAX);
    let mut groups = vec![
        vec![],
        vec![-0.0; 3],
        vec![1.0, half_ulp],
        vec![1.0, half_ulp, 2_f32.powi(-70)],
        vec![1.0, half_ulp, 1e-45],
        vec![max, max, -max, 1e-45],
        vec![max, max],
        vec![1e-45, 1e-45],
        vec![f32::NAN, 1.0],
    ];
    for _ in 0..count {
        let (len, width) = (rng.usize(..=most / 2), [4, 60, 255][rng.usize(..3)]);
        let lowest = rng.u32(..=255 - width);
        let term =
            |_| f32::from_bits(rng.u32(..) & !(0xff << 23) | rng.u32(lowest..lowest + width) << 23);
        let mut terms: Vec<_> = (0..len).map(term).collect();
        terms.extend(terms.clone().iter().skip(2).map(|term| -term));
        rng.shuffle(&mut terms);
        groups.push(terms);
    }
    groups
}

fn offsets<T>(groups: &[Vec<T>]) -> Vec<usize> {
    let ends = groups.iter().scan(0, |end, group| {
        *end += group.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

fn sums(groups: &[Vec<f64>]) -> Vec<f64> {
    groups.iter().map(|group| oracle::sum(group)).collect()
}

/// The device under test. If that is the host, then on one thread and on several.
fn queues() -> Vec<RunQueue> {
    match queue() {
        queue if queue.language().is_some() => vec![queue],
        _ => [1, 3]
            .map(|count| Runner::builder().threads(count).open().unwrap().queue().unwrap())
            .into(),
    }
}

fn array<T: Pod>(queue: &RunQueue, values: &[T]) -> NumArray<T> {
    NumArray::from_slice(queue, values).unwrap()
}

/// An array whose every element must be written.
fn unset<T: Pod>(queue: &RunQueue, len: usize) -> NumArray<T> {
    array(queue, &vec![bytemuck::pod_read_unaligned(&[0x55; 72][..size_of::<T>()]); len])
}

fn rounded<T: Summand>(sums: &ExactSumArray<T>) -> NumArray<T> {
    let mut values = unset(sums.queue(), sums.len());
    sums.round_into(&mut values).unwrap();
    values
}

#[track_caller]
fn assert_bits<T: Pod + std::fmt::Debug>(found: &NumArray<T>, expected: &[T]) {
    let found = found.to_vec().unwrap();
    assert_eq!(found.len(), expected.len());
    for (place, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            bytemuck::bytes_of(found) == bytemuck::bytes_of(expected),
            "{found:?}, not {expected:?}, at {place}"
        );
    }
}
