//! The hard sums, all at once.

use anyhow::Result;
use isofold::prelude::*;

use super::compare::compare;
use super::sums::cases;

/// For one thread, one team of threads, and several teams.
const LENGTHS: [usize; 3] = [10, 500, 5000];

/// The terms of each case, one case after another.
struct JoinedCases {
    values: NumArray<f64>,
    offsets: Vec<usize>,
}

fn check(
    queue: &RunQueue,
    sum_into: impl Fn(&mut NumArray<f64>, &JoinedCases) -> isofold::Result<()>,
) -> Result<usize> {
    let cases = Vec::from_iter(LENGTHS.into_iter().flat_map(cases::<f64>));
    let (mut values, mut offsets) = (Vec::new(), vec![0]);
    for case in &cases {
        values.extend(&case.terms);
        offsets.push(values.len());
    }
    let mut sums = NumArray::zeros(queue, cases.len())?;
    sum_into(&mut sums, &JoinedCases { values: NumArray::from_slice(queue, &values)?, offsets })?;
    let expected = Vec::from_iter(cases.iter().map(|case| case.sum));
    compare(&sums.to_vec()?, &expected, |place| {
        format!("{} ({} terms)", cases[place].name, cases[place].terms.len())
    })
}

pub(super) fn scatters(queue: &RunQueue) -> Result<usize> {
    #[kernel]
    fn spread(i: usize, sums: Scatter<f64>, places: &[usize], values: &[f64]) {
        sums.add(places[i], values[i]);
    }

    check(queue, |sums, JoinedCases { values, offsets }| {
        let places =
            (0..sums.len()).flat_map(|case| (offsets[case]..offsets[case + 1]).map(move |_| case));
        let places = NumArray::from_slice(queue, &Vec::from_iter(places))?;
        let mut unrounded = ExactSumArray::new(queue, sums.len())?;
        queue.launch(0..values.len(), spread(&mut unrounded, &places, values))?;
        unrounded.round_into(sums)
    })
}

pub(super) fn segments(queue: &RunQueue) -> Result<usize> {
    check(queue, |sums, JoinedCases { values, offsets }| {
        Reducer::new(queue)?.reduce_segments(sums, Sum, &Segments::new(queue, offsets)?, .., values)
    })
}

pub(super) fn local_sums(queue: &RunQueue) -> Result<usize> {
    #[kernel]
    fn add_up(case: usize, total: &mut f64, offsets: &[usize], values: &[f64]) {
        let mut sum = LocalSum::new();
        for k in offsets[case]..offsets[case + 1] {
            sum.add(values[k]);
        }
        *total = sum.value();
    }

    check(queue, |sums, JoinedCases { values, offsets }| {
        queue.launch(0..sums.len(), add_up(sums, &NumArray::from_slice(queue, offsets)?, values))
    })
}
