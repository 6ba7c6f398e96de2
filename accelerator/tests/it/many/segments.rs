use fastrand::Rng;
use isofold_accelerator::{
    ExactSumArray, IndexList, NumArray, Reducer, RunQueue, Segments, kernel,
};
use isofold_core::{ErrorKind, Sum};

use super::{
    array, assert_bits, groups, groups_f32, offsets, queues, rounded, special_groups, sums, unset,
};
use crate::support::oracle::{self, field, hard_terms};
use crate::support::{assert_refused, queue, scaled};

/// Rounded, and added twice to an unrounded array with the second negated but for some terms.
fn check(reducer: &mut Reducer, groups: &[Vec<f64>]) {
    let queue = &reducer.queue().clone();
    let (segments, terms) =
        (Segments::new(queue, &offsets(groups)).unwrap(), array(queue, &groups.concat()));
    let mut out = unset(queue, groups.len());
    reducer.reduce_segments(&mut out, Sum, &segments, .., &terms).unwrap();
    assert_bits(&out, &sums(groups));

    let mut unrounded = ExactSumArray::new(queue, groups.len()).unwrap();
    reducer.add_segments(&mut unrounded, &segments, .., &terms).unwrap();
    assert_bits(&rounded(&unrounded), &sums(groups));
    let is_kept = |term: &&f64| !term.is_finite() || term.to_bits().is_multiple_of(64);
    let opposite =
        |group: &Vec<f64>| group.iter().filter(|term| !is_kept(term)).map(|term| -term).collect();
    let opposites: Vec<Vec<_>> = groups.iter().map(opposite).collect();
    let segments = Segments::new(queue, &offsets(&opposites)).unwrap();
    reducer
        .add_segments(&mut unrounded, &segments, .., &array(queue, &opposites.concat()))
        .unwrap();
    let both: Vec<_> = groups
        .iter()
        .zip(opposites)
        .map(|(group, opposite)| [group.clone(), opposite].concat())
        .collect();
    assert_bits(&rounded(&unrounded), &sums(&both));
}

#[test]
fn segments_of_every_length_give_their_true_sums() {
    for queue in queues() {
        let reducer = &mut Reducer::new(&queue).unwrap();
        check(reducer, &groups(1, scaled(500, 20), 6));
        check(reducer, &groups(2, scaled(60, 3), 300));
        check(reducer, &groups(3, scaled(6, 1), scaled(12_000, 3000)));
        check(reducer, &[]);
        check(reducer, &[vec![], vec![]]);
        // The scratch must be left as a single reduction needs it.
        assert_eq!(
            reducer.reduce(Sum, .., &array(&queue, &[1.0, 2.0])).unwrap().wait().unwrap(),
            3.0
        );
    }
}

#[test]
fn large_special_terms_are_found_anywhere_in_a_long_segment() {
    let mut rng = Rng::with_seed(4);
    for len in [40, 5000] {
        let pad = |mut group: Vec<f64>| {
            group.resize(len.max(group.len()), -0.0);
            rng.shuffle(&mut group);
            group
        };
        check(
            &mut Reducer::new(&queue()).unwrap(),
            &special_groups().into_iter().map(pad).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn large_and_very_uneven_segments_are_shared_among_threads() {
    let (mut rng, mut uneven) = (Rng::with_seed(5), groups(6, 300, 4));
    uneven.insert(100, field(7, 150_000));
    uneven.push([hard_terms(&mut rng, 9000), field(8, 100_000)].concat());
    queues().iter().for_each(|queue| check(&mut Reducer::new(queue).unwrap(), &uneven));
}

#[test]
fn f32_segments_are_rounded_once() {
    let (queue, groups) =
        (queue(), [groups_f32(9, scaled(100, 5), 80), groups_f32(10, 2, 6000)].concat());
    let (segments, terms) =
        (Segments::new(&queue, &offsets(&groups)).unwrap(), array(&queue, &groups.concat()));
    let expected: Vec<_> = groups.iter().map(|group| oracle::sum_f32(group)).collect();
    let (mut out, mut unrounded) =
        (unset(&queue, groups.len()), ExactSumArray::new(&queue, groups.len()).unwrap());
    let mut reducer = Reducer::new(&queue).unwrap();
    reducer.reduce_segments(&mut out, Sum, &segments, .., &terms).unwrap();
    reducer.add_segments(&mut unrounded, &segments, .., &terms).unwrap();
    assert_bits(&out, &expected);
    assert_bits(&rounded(&unrounded), &expected);
}

#[kernel]
fn gathered(k: usize, values: &[i16], columns: &[u32]) -> i16 {
    values[columns[k] as usize] * 1000
}

fn launches(queue: &RunQueue) -> u64 {
    queue.runner().counters().launches()
}

#[test]
fn offsets_count_from_the_start_of_any_domain_in_two_launches_at_most() {
    let queue = queue();
    let (values, columns) =
        (array(&queue, &[1_i16, 20, 30]), array(&queue, &[0_u32, 1, 2].repeat(40)));
    let (segments, mut reducer) =
        (Segments::new(&queue, &[1, 2, 2, 4, 100]).unwrap(), Reducer::new(&queue).unwrap());
    let (mut out, mut unrounded) = (unset(&queue, 4), ExactSumArray::new(&queue, 4).unwrap());
    let before = launches(&queue);
    reducer.reduce_segments(&mut out, Sum, &segments, 1..120, gathered(&values, &columns)).unwrap();
    assert!(launches(&queue) - before <= 2);
    let expected = [30_000, 0, 21_000, (32 * 51_000) as i16];
    assert_bits(&out, &expected);
    for _ in 0..2 {
        reducer
            .add_segments(&mut unrounded, &segments, 1..120, gathered(&values, &columns))
            .unwrap();
    }
    assert_bits(&rounded(&unrounded), &expected.map(|sum| sum.wrapping_mul(2)));

    let (list, pairs) =
        (IndexList::new(&queue, &[2, 0, 1]).unwrap(), Segments::new(&queue, &[0, 2, 3]).unwrap());
    reducer.reduce_segments(out.slice_mut(1..3), Sum, &pairs, &list, &values).unwrap();
    assert_bits(&out, &[30_000, 31, 20, expected[3]]);

    let bad = array(&queue, &[3_u32; 120]);
    let outcome =
        reducer.reduce_segments(&mut out, Sum, &segments, 1..120, gathered(&values, &bad));
    assert_refused(
        outcome.and_then(|()| queue.barrier()),
        ErrorKind::Kernel,
        &["`gathered`", "index 3"],
    );
}

#[test]
fn what_does_not_fit_is_refused() {
    #[kernel]
    fn counted(_: usize, count: &mut f64) -> f64 {
        *count += 1.0;
        *count
    }

    let (queue, invalid) = (queue(), ErrorKind::InvalidArgument);
    assert_refused(Segments::new(&queue, &[]), invalid, &["at least one offset"]);
    assert_refused(Segments::new(&queue, &[0, 5, 4]), invalid, &["offset 2 is 4", "5"]);
    let (segments, mut reducer) =
        (Segments::new(&queue, &[0, 1, 4]).unwrap(), Reducer::new(&queue).unwrap());
    let [mut two, mut four] = [2, 4].map(|len| NumArray::<f64>::zeros(&queue, len).unwrap());
    assert_refused(
        reducer.reduce_segments(&mut two, Sum, &segments, 1.., &four),
        invalid,
        &["offset is 4", "3 terms"],
    );
    assert_refused(
        reducer.reduce_segments(two.slice_mut(1..), Sum, &segments, .., &four),
        invalid,
        &["1 elements", "2 result"],
    );
    let mut unrounded = ExactSumArray::new(&queue, 3).unwrap();
    assert_refused(
        reducer.add_segments(&mut unrounded, &segments, .., &four),
        invalid,
        &["3 sums", "2 result"],
    );
    let outcome = reducer.reduce_segments(&mut two, Sum, &segments, 0..4, counted(&mut four));
    assert_refused(outcome, invalid, &["`counted`", "has an output"]);
}
