//! The operators other than the exact sum, against plain loops.

use std::cmp::Ordering;

use fastrand::Rng;

use super::fields::for_each_field;
use super::oracle::{Real, assert_bits};
use crate::internal::Ids;
use crate::simd::forced::on_every_level;
use crate::{
    FastSum, HpReal, LexMax, LexMin, Located, Max, MaxLoc, Min, MinLoc, Real2, Real2x2, Real3,
    Reduction, Sum, dot, partial, reduce, sum,
};

/// The term that is most `wanted`, by the rules of `MinLoc` and `MaxLoc`.
fn select<F: Real>(terms: &[F], ids: &[u64], wanted: Ordering) -> Located<F> {
    let wide = |term: &F| -> f64 { (*term).into() };
    let best = terms.iter().zip(ids).min_by(|(a, a_id), (b, b_id)| {
        let by_value = match (wide(a).is_nan(), wide(b).is_nan()) {
            (false, false) if wanted.is_lt() => wide(a).total_cmp(&wide(b)),
            (false, false) => wide(b).total_cmp(&wide(a)),
            (a, b) => b.cmp(&a),
        };
        by_value.then(a_id.cmp(b_id))
    });
    match best {
        Some((term, &id)) if wide(term).is_nan() => Located { value: F::CANONICAL_NAN, id },
        Some((&value, &id)) => Located { value, id },
        None => Located { value: F::nearest(-f64::from(wanted as i8) * f64::INFINITY), id: !0 },
    }
}

fn check_selections<F: Real>() {
    for_each_field::<F>(32, |rng, terms, case| {
        let mut listed = Vec::from_iter(1 << 40..(1 << 40) + terms.len() as u64);
        let counted = listed.clone();
        rng.shuffle(&mut listed);
        for (ids, list) in [(Ids::From(1 << 40), &counted), (Ids::Listed(&listed), &listed)] {
            let (least, most) =
                (select(terms, list, Ordering::Less), select(terms, list, Ordering::Greater));
            on_every_level(|level| {
                let case = (case, level);
                assert_bits(reduce(Min, terms), least.value, case);
                assert_bits(reduce(Max, terms), most.value, case);
                assert_bits(reduce(LexMin, terms), least.value, case);
                let found = <(MinLoc, MaxLoc) as Reduction<F>>::reduce(terms, ids);
                assert_bits(found.0.value, least.value, case);
                assert_bits(found.1.value, most.value, case);
                assert_eq!((found.0.id, found.1.id), (least.id, most.id), "{case:?}");
            });
        }
    });
}

#[test]
fn float_selections_follow_ieee_minimum_and_the_lowest_id() {
    check_selections::<f32>();
    check_selections::<f64>();
}

#[test]
fn one_nan_or_one_zero_of_the_other_sign_is_found_in_every_place() {
    on_every_level(|level| {
        for (len, place) in (1..150).flat_map(|len| (0..len).map(move |place| (len, place))) {
            let with =
                |all, one| Vec::from_iter((0..len).map(|i| if i == place { one } else { all }));
            let case = (len, place, level);
            assert_bits(reduce(Min, &with(1.0, -f64::NAN)), f64::NAN, case);
            assert_bits(reduce(Max, &with(1.0, -f64::NAN)), f64::NAN, case);
            assert_bits(reduce(Min, &with(0.0, -0.0)), -0.0, case);
            assert_bits(reduce(Max, &with(-0.0, 0.0)), 0.0, case);
        }
    });
}

#[test]
fn identities_are_the_true_limits() {
    assert_eq!(reduce(Min, &[f64::INFINITY; 2]), f64::INFINITY);
    assert_eq!(reduce(Max, &[-3.0, -1.0, -2.0]), -1.0);
    assert_eq!(reduce((Min, Max), &[0.0_f32; 0]), (f32::INFINITY, f32::NEG_INFINITY));
    assert_eq!(reduce((Min, Max, Sum), &[0_i16; 0]), (i16::MAX, i16::MIN, 0));
    assert_eq!(reduce(MinLoc, &[f64::INFINITY; 2]).id, 0);
    assert_eq!(reduce(MaxLoc, &[0_u8; 2]).id, 0);
}

#[test]
fn integers_wrap_and_compare_with_their_own_sign() {
    macro_rules! check {
        ($($type:ident)*) => {$(
            assert_eq!(reduce((Min, Max), &[1, $type::MAX]), (1, $type::MAX));
            let rng = &mut Rng::with_seed(4);
            for len in [1, 67, 1000, 20_001] {
                let terms = Vec::from_iter((0..len).map(|_| rng.$type(..)));
                let total: i128 = terms.iter().map(|&term| term as i128).sum();
                let square = |&term: &$type| (term as i128).wrapping_mul(term as i128);
                let squares = terms.iter().map(square).fold(0, i128::wrapping_add);
                let (least, most) = (*terms.iter().min().unwrap(), *terms.iter().max().unwrap());
                let place = terms.iter().position(|&term| term == most).unwrap() as u64;
                on_every_level(|_| {
                    assert_eq!(sum(&terms), total as $type);
                    assert_eq!(dot(&terms, &terms), squares as $type);
                    assert_eq!(reduce((Min, Max), &terms), (least, most));
                    assert_eq!(reduce(MaxLoc, &terms), Located { value: most, id: place });
                });
            }
        )*};
    }
    check!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
}

#[test]
fn a_column_of_bytes_wraps_and_does_not_saturate() {
    let mut sums = [0_u8; 67];
    <Sum as Reduction<u8>>::reduce_columns(&[&[200; 67], &[100; 67]], &mut sums);
    assert_eq!(sums, [44; 67]);
}

#[test]
fn vectors_have_limits_by_component_and_in_lexicographic_order() {
    let point = |i: i32| Real3::new(f64::from(i % 7), f64::from(-i), f64::from(i % 2));
    let points = Vec::from_iter((0..1000).map(point));
    on_every_level(|_| {
        assert_eq!(reduce(Min, &points), Real3::new(0.0, -999.0, 0.0));
        assert_eq!(reduce(Max, &points), Real3::new(6.0, 0.0, 1.0));
        assert_eq!(reduce(FastSum, &points), Real3::new(2997.0, -499_500.0, 500.0));
        assert_eq!(reduce((LexMin, LexMax), &points), (point(994), point(6)));
        assert_eq!(reduce(MinLoc, &points), Located { value: point(994), id: 994 });
    });
    let tensors = [[[1.0, 2.0], [3.0, 9.0]], [[1.0, 2.0], [4.0, 0.0]]].map(Real2x2::from);
    assert_eq!(reduce((LexMin, LexMax), &tensors), (tensors[0], tensors[1]));
    let with_nan = reduce(Min, &[Real2::new(1.0, f64::NAN), Real2::new(0.0, 2.0)]);
    assert!(with_nan.x == 0.0 && with_nan.y.is_nan());
}

#[test]
fn hp_reals_compare_by_their_corrections_too() {
    let terms = [0.0, -1e-20, 1e-20].map(|low| HpReal::new(1.0, low));
    assert_eq!(reduce((Min, Max), &terms), (terms[1], terms[2]));
}

#[test]
fn a_tuple_of_operators_reduces_a_tuple_of_terms() {
    let terms =
        Vec::from_iter((0..2000).map(|i| (0.1, i, Located { value: i % 9, id: 5000 - i as u64 })));
    let (total, most, least) = reduce((Sum, Max, MinLoc), &terms);
    assert_eq!((total, most, least), (200.0, 1999, Located { value: 0, id: 5000 - 1998 }));
    let partials = [[1e100_f64, 1.0], [-1e100, 2.0]].map(|terms| partial((Sum, Min), &terms));
    let (total, least) = reduce((Sum, Min), &partials);
    assert_eq!((total.value(), least), (3.0, -1e100));
}
