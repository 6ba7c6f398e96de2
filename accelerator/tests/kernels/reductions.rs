use isofold_accelerator::{Grid, IndexList, Reducer, kernel};
use isofold_core::{Located, Max, MaxLoc, Min, MinLoc, Real3, Sum};

use crate::{array, counting, queue};

#[test]
fn indices_alone_make_terms() {
    #[kernel]
    fn odd(i: usize) -> i64 {
        2 * i as i64 + 5
    }

    let mut reducer = Reducer::new(&queue()).unwrap();
    for n in [0, 1, 1023, 1024, 1025, 3000] {
        let sum = reducer.reduce(Sum, 0..n, odd()).unwrap().wait().unwrap();
        assert_eq!(sum, (n * n + 4 * n) as i64);
    }
    let far = 1 << 40;
    let sum = reducer.reduce(Sum, far..far + 2, odd()).unwrap().wait().unwrap();
    assert_eq!(sum, 4 * far as i64 + 12);
}

#[kernel]
fn product(i: usize, a: &[f64], b: &[f64]) -> f64 {
    a[i] * b[i]
}

/// Huge products that cancel, among small integers that a plain sum would lose.
fn check_fused_dot(count: usize) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut terms = Vec::new();
    for n in 0..count {
        let (huge, factor) = (random.f64() * 1e40, random.f64());
        terms.extend([(huge, factor), (n as f64, 3.0), (huge, -factor)]);
    }
    random.shuffle(&mut terms);
    let (queue, (a, b)): (_, (Vec<_>, Vec<_>)) = (queue(), terms.into_iter().unzip());
    let (a, b, mut reducer) = (array(&queue, &a), array(&queue, &b), Reducer::new(&queue).unwrap());
    let expected = (3 * count * (count - 1) / 2) as f64;
    let whole = reducer.reduce(Sum, 0..3 * count, product(&a, &b)).unwrap().wait().unwrap();
    assert_eq!(whole, expected);
    let mut part = |domain| reducer.partial(Sum, domain, product(&a, &b)).unwrap().wait().unwrap();
    let mut merged = part(0..count);
    merged.merge(&part(count..3 * count));
    assert_eq!(merged.value(), expected);
}

#[test]
fn a_fused_sum_is_exact_and_so_are_its_partials() {
    check_fused_dot(700);
}

#[test]
fn a_large_fused_sum_is_exact() {
    check_fused_dot(40_000);
}

#[test]
fn one_pass_updates_an_array_and_gives_several_results() {
    #[kernel]
    fn advance(i: usize, x: &mut f64, ids: &[u64]) -> (Real3, Located<f64>, f32) {
        *x = (*x - 2.5).abs();
        (Real3::new(*x, 1.0, -*x), Located { value: *x, id: ids[i] }, *x as f32)
    }

    let queue = queue();
    let (mut x, ids) = (array(&queue, &counting(5)), array(&queue, &[50_u64, 40, 30, 20, 10]));
    let mut reducer = Reducer::new(&queue).unwrap();
    let results = reducer.reduce((Sum, MinLoc, Max), 0..5, advance(&mut x, &ids)).unwrap().wait();
    let expected = (Real3::new(6.5, 5.0, -6.5), Located { value: 0.5, id: 20 }, 2.5);
    assert_eq!(results.unwrap(), expected);
    assert_eq!(x.to_vec().unwrap(), [2.5, 1.5, 0.5, 0.5, 1.5]);
}

#[test]
fn a_plain_term_is_located_by_its_index_or_its_position_in_the_box() {
    #[kernel]
    fn flat(i: usize, u: &[i32]) -> i32 {
        u[i]
    }

    #[kernel]
    fn boxed(index: [usize; 2], u: Grid<i32, 2>) -> i32 {
        u[index]
    }

    let queue = queue();
    let u = array(&queue, &[9, 1, 2, 3, 4, 8, 6, 8, 0]).reshape([3, 3]).unwrap();
    let mut reducer = Reducer::new(&queue).unwrap();
    let found = reducer.reduce(MaxLoc, 2..9, flat(&u)).unwrap().wait().unwrap();
    assert_eq!(found, Located { value: 8, id: 5 });
    let list = IndexList::new(&queue, &[7, 1, 5]).unwrap();
    let found = reducer.reduce(MaxLoc, &list, flat(&u)).unwrap().wait().unwrap();
    assert_eq!(found, Located { value: 8, id: 5 });
    let found = reducer.reduce((MaxLoc, Min), [1..3, 1..3], boxed(&u)).unwrap().wait().unwrap();
    assert_eq!(found, (Located { value: 8, id: 1 }, 0));
}
