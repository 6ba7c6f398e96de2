//! Reductions of hard terms. Each sum is known from the way that its terms are made.

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;
use isofold::prelude::*;
use isofold::{Element, reduce};

use super::compare::compare;
use super::operands::{FloatOperand, power_of_two, random, special};

/// Enough for many groups of a GPU, and odd, so that the last is not full.
const MANY: usize = 50_001;

pub(super) struct KnownSum<T> {
    pub(super) name: &'static str,
    pub(super) terms: Vec<T>,
    pub(super) sum: T,
}

/// Most have about `many` terms: the few that make the sum, among pairs that cancel.
pub(super) fn cases<T: FloatOperand>(many: usize) -> Vec<KnownSum<T>> {
    let mut rng = Rng::with_seed(2);
    let (least, top) = (power_of_two(T::EXPONENTS.start), power_of_two(T::EXPONENTS.end - 1));
    let (half, infinity) = (power_of_two(-T::PRECISION), f64::INFINITY);
    let mut case = |name, rest: &[f64], sum, cancelling: Range<i32>| {
        let count = if cancelling.is_empty() { 0 } else { many / 2 };
        let mut terms = random::<T>(&mut rng, count, cancelling);
        terms.extend(terms.clone().into_iter().map(|term| T::nearest(-term.into())));
        terms.extend(rest.iter().copied().map(T::nearest));
        rng.shuffle(&mut terms);
        KnownSum { name, terms, sum: T::nearest(sum) }
    };
    vec![
        case("no terms", &[], 0.0, 0..0),
        case("minus zeros", &[-0.0; 300], -0.0, 0..0),
        case("terms that cancel", &[-0.0], 0.0, -8..8),
        case("a tie, down to even", &[1.0, half], 1.0, -8..8),
        case(
            "a tie, up to even",
            &[-1.0, -3.0 * half / 2.0, -3.0 * half / 2.0],
            -1.0 - 4.0 * half,
            -40..40,
        ),
        case("a tie that the least number breaks", &[1.0, half, least], 1.0 + 2.0 * half, -8..8),
        case("a subnormal sum of all magnitudes", &[least; 3], 3.0 * least, T::EXPONENTS),
        case("overflow on the way", &[top, top, top, -top, -top], top, 0..0),
        case("overflow", &[-top, -top], -infinity, -8..8),
        case("an infinity", &[infinity], infinity, -8..8),
        case("both infinities", &[infinity, -infinity], f64::NAN, -8..8),
        case("a NaN", &[f64::NAN], f64::NAN, -8..8),
    ]
}

fn check<T: FloatOperand>(
    queue: &RunQueue,
    sum: impl Fn(&mut Reducer, &NumArray<T>) -> isofold::Result<T>,
) -> Result<usize> {
    let cases = cases::<T>(MANY);
    let mut reducer = Reducer::new(queue)?;
    let mut of = |case: &KnownSum<T>| sum(&mut reducer, &NumArray::from_slice(queue, &case.terms)?);
    let found = cases.iter().map(&mut of).collect::<isofold::Result<Vec<_>>>()?;
    let expected: Vec<_> = cases.iter().map(|case| case.sum).collect();
    compare(&found, &expected, |place| cases[place].name.to_owned())
}

fn to_the_host<T: Element>(reducer: &mut Reducer, terms: &NumArray<T>) -> isofold::Result<T> {
    reducer.reduce(Sum, .., terms)?.wait()
}

pub(super) fn of_f64(queue: &RunQueue) -> Result<usize> {
    check::<f64>(queue, to_the_host)
}

pub(super) fn of_f32(queue: &RunQueue) -> Result<usize> {
    check::<f32>(queue, to_the_host)
}

pub(super) fn rounded_on_the_device(queue: &RunQueue) -> Result<usize> {
    check::<f64>(queue, |reducer, terms| {
        let mut sum = DeviceStorage::new(queue)?;
        reducer.reduce_into(&mut sum, Sum, .., terms)?;
        sum.get()
    })
}

/// The rounded products cancel, so a product that is fused with an addition shows.
pub(super) fn of_products(queue: &RunQueue) -> Result<usize> {
    let mut rng = Rng::with_seed(3);
    let [mut a, mut b] = [(); 2].map(|()| random::<f64>(&mut rng, MANY, -30..30));
    let opposites: Vec<_> = a.iter().zip(&b).skip(1).map(|(a, b)| -(a * b)).collect();
    a.extend(opposites);
    b.resize(a.len(), 1.0);
    let [on_a, on_b] = [&a, &b].map(|factors| NumArray::from_slice(queue, factors));
    let found = Reducer::new(queue)?.dot(&on_a?, &on_b?)?.wait()?;
    compare(&[found], &[a[0] * b[0]], |_| "products that cancel".to_owned())
}

pub(super) fn extremes(queue: &RunQueue) -> Result<usize> {
    let mut reducer = Reducer::new(queue)?;
    let operators = (Min, Max, MinLoc, MaxLoc);
    let flat = |(min, max, least, most): (f64, f64, Located<f64>, Located<f64>)| {
        [min, max, least.value, least.id as f64, most.value, most.id as f64]
    };
    let mut cases: Vec<_> =
        cases::<f64>(MANY).into_iter().map(|case| (case.name, case.terms)).collect();
    cases.extend([("special numbers", special()), ("zeros", [0.0, -0.0].repeat(MANY))]);
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for (_, terms) in &cases {
        let array = NumArray::from_slice(queue, terms)?;
        found.extend(flat(reducer.reduce(operators, .., &array)?.wait()?));
        expected.extend(flat(reduce(operators, terms)));
    }
    let names = ["Min", "Max", "MinLoc", "MinLoc's id", "MaxLoc", "MaxLoc's id"];
    compare(&found, &expected, |place| format!("{} of {}", names[place % 6], cases[place / 6].0))
}
