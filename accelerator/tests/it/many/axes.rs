use std::ops::Range;

use fastrand::Rng;
use isofold_accelerator::{ExactSumArray, Grid, NumArray, Reducer, kernel};
use isofold_core::{ErrorKind, Sum};

use super::{array, assert_bits, queues, rounded, sums, unset};
use crate::support::oracle::{self, field};
use crate::support::{assert_refused, queue, scaled};

/// The places in an array of this shape of each result's terms.
pub(super) fn places(
    shape: [usize; 3],
    domain: &[Range<usize>; 3],
    axes: &[usize],
) -> Vec<Vec<usize>> {
    let kept = || (0..3).filter(|axis| !axes.contains(axis));
    let mut groups = vec![Vec::new(); kept().map(|axis| domain[axis].len()).product()];
    for place in 0..shape.iter().product() {
        let index = [place / shape[2] / shape[1], place / shape[2] % shape[1], place % shape[2]];
        if (0..3).all(|axis| domain[axis].contains(&index[axis])) {
            let result = kept().fold(0, |result, axis| {
                result * domain[axis].len() + index[axis] - domain[axis].start
            });
            groups[result].push(place);
        }
    }
    groups
}

/// An ordinary field, with one term in `rarity` huge, tiny or special.
fn spiked(seed: u64, len: usize, rarity: usize) -> Vec<f64> {
    let (mut rng, mut terms) = (Rng::with_seed(seed), field(seed, len));
    let spikes = [1e300, -1e300, 1e-300, 1e40, -1e40, 1e-40, f64::MAX, -f64::MAX, -0.0];
    (0..len / rarity).for_each(|_| terms[rng.usize(..len)] = spikes[rng.usize(..spikes.len())]);
    terms
}

fn check(
    reducer: &mut Reducer,
    shape: [usize; 3],
    domain: [Range<usize>; 3],
    axes: &[usize],
    terms: &[f64],
) {
    let queue = &reducer.queue().clone();
    let of_group = |group: Vec<usize>| group.into_iter().map(|place| terms[place]).collect();
    let expected =
        sums(&places(shape, &domain, axes).into_iter().map(of_group).collect::<Vec<_>>());
    let (terms, mut out) =
        (array(queue, terms).reshape(shape).unwrap(), unset(queue, expected.len()));
    reducer.reduce_along(&mut out, Sum, axes, domain.clone(), &terms).unwrap();
    assert_bits(&out, &expected);
    let mut unrounded = ExactSumArray::new(queue, expected.len()).unwrap();
    reducer.add_along(&mut unrounded, axes, domain, &terms).unwrap();
    assert_bits(&rounded(&unrounded), &expected);
}

#[test]
fn every_set_of_axes_gives_the_true_sums_of_a_box() {
    let all_axes: [&[usize]; 8] = [&[], &[0], &[1], &[2], &[1, 0], &[0, 2], &[1, 2], &[0, 1, 2]];
    let shapes = [[3, 4, 5], [5, 3, 70], [70, 1, 3], [2, 40, 36], [4, 0, 3]];
    for queue in queues() {
        let reducer = &mut Reducer::new(&queue).unwrap();
        for (seed, shape) in (0..).zip(&shapes[..scaled(5, 2)]) {
            let terms = spiked(seed, shape.iter().product(), 20);
            for axes in all_axes {
                check(reducer, *shape, shape.map(|extent| 0..extent), axes, &terms);
                check(reducer, *shape, shape.map(|extent| extent.min(1)..extent), axes, &terms);
            }
        }
    }
}

#[test]
fn large_boxes_are_cut_by_results_or_by_terms() {
    let cases: [(_, &[usize]); 7] = [
        ([1, 40_000, 3], &[1]),
        ([1, 3, 40_000], &[2]),
        ([1, 2500, 50], &[1]),
        ([1, 50, 2500], &[1]),
        ([1, 2500, 50], &[2]),
        ([400, 5, 60], &[0, 2]),
        ([30, 4, 1100], &[0, 2]),
    ];
    for queue in queues() {
        let reducer = &mut Reducer::new(&queue).unwrap();
        for (seed, (shape, axes)) in (0..).zip(cases) {
            let terms = spiked(seed, shape.iter().product(), 4000);
            check(
                reducer,
                shape,
                [0..shape[0], 0..shape[1], seed as usize % 2..shape[2]],
                axes,
                &terms,
            );
        }
    }
}

#[test]
fn a_kernel_gives_the_terms_of_masked_zonal_sums() {
    #[kernel]
    fn wet([j, i]: [usize; 2], heat: Grid<f64, 2>, mask: Grid<u8, 2>) -> f64 {
        if mask[[j, i]] == 1 { 0.5 * heat[[j, i]] } else { 0.0 }
    }

    let (queue, heat) = (queue(), spiked(1, 6 * 90, 30));
    let mask: Vec<_> = (0..heat.len()).map(|place| u8::from(place % 7 < 4)).collect();
    let term = |place: usize| if mask[place] == 1 { 0.5 * heat[place] } else { 0.0 };
    let rows: Vec<Vec<_>> = (1..6).map(|j| (90 * j + 2..90 * j + 88).map(term).collect()).collect();
    let (heat, mask) = (
        array(&queue, &heat).reshape([6, 90]).unwrap(),
        array(&queue, &mask).reshape([6, 90]).unwrap(),
    );
    let mut out = unset(&queue, 5);
    Reducer::new(&queue)
        .unwrap()
        .reduce_along(&mut out, Sum, &[1], [1..6, 2..88], wet(&heat, &mask))
        .unwrap();
    assert_bits(&out, &sums(&rows));
}

#[test]
fn rows_times_one_vector_are_one_call() {
    for queue in queues() {
        let mut reducer = Reducer::new(&queue).unwrap();
        for (rows, len) in [(3, scaled(70_000, 500)), (50, 7), (1, 100), (2, 0), (0, 5)] {
            let (basis, vector) = (spiked(2, (rows + 1) * len, 5000), field(3, len));
            let dot = |row: usize| {
                oracle::sum(
                    &basis[row * len..].iter().zip(&vector).map(|(a, b)| a * b).collect::<Vec<_>>(),
                )
            };
            let expected: Vec<_> = (1..=rows).map(dot).collect();
            let (basis, vector) =
                (array(&queue, &basis).reshape([rows + 1, len]).unwrap(), array(&queue, &vector));
            let (mut out, mut unrounded) =
                (unset(&queue, rows), ExactSumArray::new(&queue, rows).unwrap());
            reducer.reduce_dots(&mut out, basis.slice(1..), &vector).unwrap();
            reducer.add_dots(&mut unrounded, basis.slice(1..), &vector).unwrap();
            assert_bits(&out, &expected);
            assert_bits(&rounded(&unrounded), &expected);
        }
    }
}

#[test]
fn axes_and_rows_that_do_not_fit_are_refused() {
    let (queue, invalid) = (queue(), ErrorKind::InvalidArgument);
    let (table, mut reducer) =
        (NumArray::<f64>::zeros(&queue, [2, 3]).unwrap(), Reducer::new(&queue).unwrap());
    let mut out = unset::<f64>(&queue, 2);
    for (axes, words) in
        [(&[2][..], "no axis 2"), (&[1, 1], "axis 1 is given twice"), (&[0], "3 result")]
    {
        assert_refused(
            reducer.reduce_along(&mut out, Sum, axes, [0..2, 0..3], &table),
            invalid,
            &[words],
        );
    }
    assert_refused(
        reducer.reduce_dots(&mut out, &table, &table),
        invalid,
        &["[2, 3]", "6 elements"],
    );
}
