use std::fmt::Debug;

use bytemuck::{cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use isofold_accelerator::NumArray;
use isofold_core::{
    Element, ErrorKind, HpReal, LexMax, LexMin, LongDouble, Max, MaxLoc, Min, MinLoc, Real2,
    Real2x2, Real3, Real3x3, Result, Sum,
};

use super::{reduce, reducer};
use crate::support::{assert_refused, oracle, scaled};

fn check_integers<T: Element + Ord + Debug>(add: fn(T, T) -> T, least: T, greatest: T) {
    let (mut reducer, mut bytes) = (reducer(), vec![0_u8; scaled(40_000, 9000) * 2 + 24]);
    Rng::with_seed(size_of::<T>() as u64).fill(&mut bytes);
    let random: Vec<T> = pod_collect_to_vec(&bytes);
    let operators = (Sum, Min, Max, MinLoc, MaxLoc);
    for terms in [&random[..], &[greatest, least, greatest], &[greatest; 67]] {
        let (sum, min, max, min_at, max_at) = reduce(&mut reducer, operators, terms);
        assert_eq!(Some(sum), terms.iter().copied().reduce(add));
        assert_eq!((Some(&min), Some(&max)), (terms.iter().min(), terms.iter().max()));
        for (found, value) in [(min_at, min), (max_at, max)] {
            let first = terms.iter().position(|&term| term == value).unwrap();
            assert_eq!((found.value, found.id), (value, first as u64));
        }
    }
    let (sum, min, max, ..) = reduce::<T, _>(&mut reducer, operators, &[]);
    assert_eq!((sum, min, max), (T::zeroed(), greatest, least));
}

macro_rules! integer_tests {
    ($($name:ident: $type:ty),*) => {$(
        #[test]
        fn $name() {
            check_integers(<$type>::wrapping_add, <$type>::MIN, <$type>::MAX);
        }
    )*};
}

integer_tests!(
    i8_wraps_and_orders: i8, i16_wraps_and_orders: i16, i32_wraps_and_orders: i32,
    i64_wraps_and_orders: i64, u8_wraps_and_orders: u8, u16_wraps_and_orders: u16,
    u32_wraps_and_orders: u32, u64_wraps_and_orders: u64
);

fn check_components<T: Element>() {
    let (width, count) = (size_of::<T>() / size_of::<f64>(), scaled(5000, 300));
    let mut scalars = oracle::terms(&mut Rng::with_seed(width as u64), count * width, 990..1050);
    // Few distinct leading components, so that the later ones decide the order.
    scalars.chunks_mut(width).for_each(|term| term[0] = term[0].signum());
    let found: [T; 5] =
        reduce(&mut reducer(), (Sum, Min, Max, LexMin, LexMax), cast_slice::<f64, T>(&scalars))
            .into();
    let found: Vec<&[f64]> = cast_slice(&found).chunks(width).collect();
    for component in 0..width {
        let column: Vec<f64> = scalars[component..].iter().step_by(width).copied().collect();
        assert_eq!(found[0][component], oracle::sum(&column));
        assert_eq!(Some(found[1][component]), column.iter().copied().reduce(f64::min));
        assert_eq!(Some(found[2][component]), column.iter().copied().reduce(f64::max));
    }
    let order = |a: &&[f64], b: &&[f64]| a.partial_cmp(b).unwrap();
    assert_eq!(Some(found[3]), scalars.chunks(width).min_by(order));
    assert_eq!(Some(found[4]), scalars.chunks(width).max_by(order));
}

#[test]
fn vectors_reduce_by_component_or_lexicographically() {
    check_components::<Real2>();
    check_components::<Real3>();
}

#[test]
fn tensors_reduce_by_component_or_lexicographically() {
    check_components::<Real2x2>();
    check_components::<Real3x3>();
}

#[test]
fn hp_real_sums_all_high_and_low_parts() {
    let mut reducer = reducer();
    let terms = [1e40, 1e20, 1.0, -1e40, -1e20].map(|high| HpReal::new(high, 0.0));
    let (sum, least, greatest) = reduce(&mut reducer, (Sum, Min, Max), &terms);
    assert_eq!((sum.high(), sum.low(), least.high(), greatest.high()), (1.0, 0.0, -1e40, 1e40));

    let terms = [HpReal::new(1.0, 1e-20), HpReal::new(1.0, -1e-20), HpReal::new(1.0, 1e-30)];
    let (sum, least, greatest) = reduce(&mut reducer, (Sum, Min, Max), &terms);
    assert_eq!((sum.high(), sum.low(), least.low(), greatest.low()), (3.0, 1e-30, -1e-20, 1e-20));

    let highs = oracle::field(5, scaled(9000, 600));
    let terms: Vec<HpReal> = highs.iter().map(|&high| HpReal::new(high, high * 1e-18)).collect();
    let mut parts: Vec<f64> = terms.iter().flat_map(|term| [term.high(), term.low()]).collect();
    let (sum, ..) = reduce(&mut reducer, (Sum, Min, Max), &terms);
    assert_eq!(sum.high(), oracle::sum(&parts));
    parts.push(-sum.high());
    assert_eq!(sum.low(), oracle::sum(&parts));
}

#[test]
fn long_double_is_summed_on_the_host_and_refused_on_a_device() -> Result<()> {
    let mut reducer = reducer();
    let array = NumArray::from_slice(reducer.queue(), &[1.5, 2.0, -0.25].map(LongDouble::from))?;
    let on_host = reducer.queue().language().is_none();
    let sum = reducer.reduce(Sum, .., &array);
    if on_host {
        assert_eq!(sum?.wait()?, LongDouble::from(3.25));
    } else {
        assert_refused(sum, ErrorKind::Unsupported, &["LongDouble", "HpReal"]);
    }
    Ok(())
}
