//! The numeric types, against worked values and the C compiler.

use std::process::Command;

use isofold_core::{HpReal, LongDouble, Max, Min, Real2, Real2x2, Real3, Real3x3, reduce, sum};

#[test]
fn vectors_and_tensors_are_rows_of_f64_with_no_padding() {
    let tensor = Real3x3::from([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    assert_eq!(bytemuck::cast::<_, [f64; 9]>(tensor), std::array::from_fn(|i| i as f64 + 1.0));
    assert_eq!((tensor.y.z, tensor[2][0]), (6.0, 7.0));
    assert_eq!([size_of::<Real2>(), size_of::<Real3>(), size_of::<Real2x2>()], [16, 24, 32]);
}

#[test]
fn vector_algebra_matches_worked_values() {
    let (a, b) = (Real3::new(2.0, 3.0, 6.0), Real3::new(4.0, -1.0, 2.0));
    assert_eq!(<[f64; 3]>::from(a + b * 2.0 - a / b), [9.5, 4.0, 7.0]);
    assert_eq!(-a * b, Real3::new(-8.0, 3.0, -12.0));
    assert_eq!((a.dot(b), a.norm()), (17.0, 7.0));
    assert_eq!(a.cross(b), Real3::new(12.0, 20.0, -14.0));
    assert_eq!(a.outer(b).y, Real3::new(12.0, -3.0, 6.0));
    let (mut c, d) = (Real2::new(3.0, 4.0), Real2::new(1.0, 2.0));
    assert_eq!((c.dot(d), c.cross(d), c.norm()), (11.0, 2.0, 5.0));
    c -= d;
    c /= 4.0;
    assert_eq!(c, Real2::splat(0.5));
}

#[test]
fn tensor_algebra_matches_worked_values() {
    let a = Real3x3::from([[1.0, 2.0, 3.0], [0.0, 1.0, 4.0], [5.0, 6.0, 0.0]]);
    assert_eq!((a.determinant(), a.trace(), a.dot(a)), (1.0, 2.0, 92.0));
    assert_eq!(a.inverse(), [[-24.0, 18.0, 5.0], [20.0, -15.0, -4.0], [-5.0, 4.0, 1.0]].into());
    let gram = [[14.0, 14.0, 17.0], [14.0, 17.0, 6.0], [17.0, 6.0, 61.0]];
    assert_eq!(a.mul_matrix(a.transpose()), gram.into());
    assert_eq!(a.mul_vector(Real3::new(1.0, 0.0, -1.0)), Real3::new(-2.0, -4.0, 5.0));
    let b = Real2x2::from([[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!((b.determinant(), b.trace()), (-2.0, 5.0));
    assert_eq!(b.inverse(), [[-2.0, 1.0], [1.5, -0.5]].into());
    assert_eq!(b.mul_matrix(b.transpose()), [[5.0, 11.0], [11.0, 25.0]].into());
}

#[test]
fn hp_real_arithmetic_is_exact_on_integers_of_100_bits() {
    let of = |n: i128| HpReal::new(n as f64, (n - n as f64 as i128) as f64);
    let rng = &mut fastrand::Rng::with_seed(0);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| rng.i128(-1 << 100..1 << 100));
        assert_eq!((of(a) + of(b), of(a) - of(b)), (of(a + b), of(a - b)));
        let (c, d) = (a >> 50, b >> 50 | 1);
        assert_eq!(of(c) * of(d), of(c * d));
        let error = of(c * d) / of(d) - of(c);
        assert!(error.high().abs() <= c.abs() as f64 * 1e-30, "{c} * {d} / {d}");
    }
}

#[test]
fn hp_real_infinities_do_not_turn_into_nan() {
    let [infinity, most, two, zero] = [f64::INFINITY, f64::MAX, 2.0, 0.0].map(HpReal::from);
    let results = [infinity + two, most + most, infinity * two, most * two, two / zero];
    assert_eq!(results, [infinity; 5]);
    assert_eq!((two / infinity, two - infinity), (zero, -infinity));
    assert_eq!(sum(&[infinity, two]), infinity);
    assert!((infinity - infinity).high().is_nan());
}

#[test]
fn a_long_double_sum_goes_left_to_right() {
    let [large, one] = [1e40, 1.0].map(LongDouble::from);
    assert_eq!(sum(&[large, one, -large]).to_f64(), 0.0);
    assert_eq!(sum(&[large, -large, one]).to_f64(), 1.0);
    assert_eq!(reduce((Min, Max), &[one, -large, large, -one]), (-large, large));
}

/// Rust needs a C compiler to link, so one is always there.
#[test]
#[cfg(unix)]
fn long_double_has_the_layout_and_the_arithmetic_of_the_c_compiler() {
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/long_double");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/long_double.c");
    assert!(Command::new("cc").args([source, "-o", program]).status().unwrap().success());
    let output = Command::new(program).output().unwrap().stdout;

    let mut expected = vec![size_of::<LongDouble>() as u8, align_of::<LongDouble>() as u8];
    let mut x = LongDouble::from(1.0);
    for step in 1..=100 {
        let y = LongDouble::from(f64::from(step)) / LongDouble::from(7.0);
        x = (x + y) * y - x / y;
        expected.extend(bytemuck::bytes_of(&x));
    }
    assert_eq!(output, expected);
}
