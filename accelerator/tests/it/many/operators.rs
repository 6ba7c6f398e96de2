//! The operators other than the exact sum of one float.

use fastrand::Rng;
use isofold_accelerator::{ExactSumArray, Reducer, Segments, kernel};
use isofold_core::{And, FastSum, HpReal, LexMin, Max, MaxLoc, Min, MinLoc, Real3, Sum, Xor};

use super::axes::places;
use super::{array, assert_bits, groups, offsets, queues, rounded, sums, unset};
use crate::support::oracle;
use crate::support::{queue, scaled};

/// For one thread, one team, and several teams.
const LENGTHS: [usize; 6] = [3, 0, 33, 1, 2500, 20];

#[test]
fn a_tuple_of_operators_fills_a_tuple_of_targets() {
    let mut rng = Rng::with_seed(1);
    let groups: Vec<Vec<_>> =
        LENGTHS.iter().map(|&len| (0..len).map(|_| rng.i32(-90..90) | 64).collect()).collect();
    let (queue, starts) = (queue(), offsets(&groups));
    let (segments, terms) =
        (Segments::new(&queue, &starts).unwrap(), array(&queue, &groups.concat()));
    let [mut sum, mut most, mut and, mut xor, mut least] =
        [(); 5].map(|()| unset::<i32>(&queue, 6));
    let mut ids = unset::<u64>(&queue, 6);
    let targets = (&mut sum, &mut most, &mut and, &mut xor, (&mut least, &mut ids));
    let operators = (Sum, Max, And, Xor, MinLoc);
    Reducer::new(&queue)
        .unwrap()
        .reduce_segments(targets, operators, &segments, .., terms.ids_from(100))
        .unwrap();
    let each = |start, combine: fn(i32, i32) -> i32| -> Vec<_> {
        groups.iter().map(|group| group.iter().copied().fold(start, combine)).collect()
    };
    assert_bits(&sum, &each(0, |a, b| a + b));
    assert_bits(&most, &each(i32::MIN, i32::max));
    assert_bits(&and, &each(-1, |a, b| a & b));
    assert_bits(&xor, &each(0, |a, b| a ^ b));
    assert_bits(&least, &each(i32::MAX, i32::min));
    let first_least = |(group, start): (&Vec<i32>, &usize)| {
        let least = (100 + *start as u64..).zip(group).min_by_key(|&(_, term)| term);
        least.map_or(u64::MAX, |(id, _)| id)
    };
    assert_bits(&ids, &groups.iter().zip(&starts).map(first_least).collect::<Vec<_>>());
}

#[test]
fn selections_and_plain_sums_run_along_axes() {
    let (mut rng, shape) = (Rng::with_seed(2), [scaled(700, 70), 3, 40]);
    let values: Vec<_> =
        (0..shape.iter().product()).map(|_| f64::from(rng.i16(-999..999))).collect();
    let domain = [0..shape[0], 0..3, 2..40];
    for queue in queues() {
        let (terms, mut reducer) =
            (array(&queue, &values).reshape(shape).unwrap(), Reducer::new(&queue).unwrap());
        for axes in [&[0][..], &[2], &[0, 2]] {
            let groups = places(shape, &domain, axes);
            let [mut sum, mut least, mut most] =
                [(); 3].map(|()| unset::<f64>(&queue, groups.len()));
            let mut ids = unset::<u64>(&queue, groups.len());
            let targets = (&mut sum, &mut least, (&mut most, &mut ids));
            reducer
                .reduce_along(targets, (FastSum, Min, MaxLoc), axes, domain.clone(), &terms)
                .unwrap();
            let each = |of: &dyn Fn(&Vec<usize>) -> f64| groups.iter().map(of).collect::<Vec<_>>();
            let first_most = |group: &Vec<usize>| {
                *group.iter().min_by_key(|&&place| -values[place] as i64).unwrap()
            };
            assert_bits(
                &sum,
                &each(&|group| group.iter().map(|&place| values[place]).sum::<f64>() + 0.0),
            );
            assert_bits(
                &least,
                &each(&|group| group.iter().map(|&place| values[place]).fold(1e9, f64::min)),
            );
            assert_bits(&most, &each(&|group| values[first_most(group)]));
            assert_bits(
                &ids,
                &groups.iter().map(|group| first_most(group) as u64).collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn vectors_are_summed_by_component() {
    #[kernel]
    fn vector(i: usize, x: &[f64]) -> Real3 {
        Real3::new(1.0, x[i], i as f64)
    }

    let (queue, groups) = (queue(), [groups(3, scaled(20, 2), 70), groups(4, 1, 5000)].concat());
    let (starts, x) = (offsets(&groups), array(&queue, &groups.concat()));
    let (segments, mut reducer) =
        (Segments::new(&queue, &starts).unwrap(), Reducer::new(&queue).unwrap());
    let total = |(ends, sum): (&[usize], f64)| {
        Real3::new((ends[1] - ends[0]) as f64, sum, (ends[0]..ends[1]).sum::<usize>() as f64)
    };
    let expected: Vec<_> = starts.windows(2).zip(sums(&groups)).map(total).collect();
    let (mut out, mut unrounded) =
        (unset(&queue, groups.len()), ExactSumArray::new(&queue, groups.len()).unwrap());
    reducer.reduce_segments(&mut out, Sum, &segments, 0..x.len(), vector(&x)).unwrap();
    reducer.add_segments(&mut unrounded, &segments, 0..x.len(), vector(&x)).unwrap();
    assert_bits(&out, &expected);
    assert_bits(&rounded(&unrounded), &expected);

    let table = [
        [2.0, 1.0, 5.0],
        [1e100, 0.0, 0.0],
        [2.0, 0.5, 9.0],
        [1.0, 7.0, 7.0],
        [-1e100, 0.0, 0.0],
        [-1e100, -1.0, 0.0],
    ];
    let table = array(&queue, &table.map(|[x, y, z]| Real3::new(x, y, z))).reshape([3, 2]).unwrap();
    let [mut sum, mut least] = [(); 2].map(|()| unset(&queue, 2));
    reducer
        .reduce_along((&mut sum, &mut least), (Sum, LexMin), &[0], [0..3, 0..2], &table)
        .unwrap();
    assert_bits(&sum, &[Real3::new(-1e100, 1.5, 14.0), Real3::new(1.0, 6.0, 7.0)]);
    assert_bits(&least, &[Real3::new(-1e100, 0.0, 0.0), Real3::new(-1e100, -1.0, 0.0)]);
}

#[test]
fn an_hp_real_keeps_the_rest_of_each_sum() {
    let (queue, mut groups) = (queue(), groups(5, scaled(20, 2), 90));
    groups.iter_mut().for_each(|group| group.retain(|&term| term != 0.0 && term.abs() < 1e305));
    let terms: Vec<_> = groups.concat().into_iter().map(HpReal::from).collect();
    let both = |group: &Vec<f64>| {
        [oracle::sum(group), oracle::sum(&[&group[..], &[-oracle::sum(group)]].concat()) + 0.0]
    };
    let expected: Vec<HpReal> = groups.iter().map(both).map(bytemuck::cast).collect();
    let (segments, mut out) =
        (Segments::new(&queue, &offsets(&groups)).unwrap(), unset(&queue, groups.len()));
    Reducer::new(&queue)
        .unwrap()
        .reduce_segments(&mut out, Sum, &segments, .., &array(&queue, &terms))
        .unwrap();
    assert_bits(&out, &expected);
}
