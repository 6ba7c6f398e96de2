use isofold_accelerator::{Float, NumArray, kernel, native};

use super::{assert_row, bits, pairs};
use crate::{array, queue};

#[kernel]
#[rustfmt::skip]
fn operate<T: Float>(i: usize, out: &mut [T; 24], flags: &mut [i64; 19], left: &[T], right: &[T]) {
    let (a, b) = (left[i], right[i]);
    *out = [
        a + b, a - b, a * b, a / b, a % b, -a,
        a * b + a, a.mul_add(b, a), a.sqrt(), a.abs(), a.recip(), a.copysign(-2.0 as T),
        a.min(b), a.max(b), a.clamp(-1.0 as T, 0.0 as T), a.signum(),
        a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(),
        a.powi(5), a as f32 as T, 0.1 as T * a,
    ];
    *flags = [
        a as i8 as i64, a as u8 as i64, a as i16 as i64, a as u16 as i64,
        a as i32 as i64, a as u32 as i64, a as i64, a as u64 as i64,
        (a < b) as i64, (a <= b) as i64, (a == b) as i64, (a != b) as i64, !(a > b) as i64,
        a.is_nan() as i64, a.is_finite() as i64, a.is_infinite() as i64,
        a.is_sign_negative() as i64, a.is_sign_positive() as i64, (a >= b) as i64,
    ];
}

macro_rules! floats {
    ($($test:ident: $T:ident;)*) => {$(
        #[test]
        fn $test() {
            let mut values: Vec<$T> = vec![
                0.0, -0.0, 1.0, -1.5, 2.5, 0.5 - $T::EPSILON / 4.0, -129.0, 256.0, 65535.9,
                2147483648.0, -2147483649.0, 4294967296.0, 9223372036854775808.0, 1.9e19, -1e30,
                $T::MAX, $T::MIN_POSITIVE, $T::from_bits(3),
                $T::INFINITY, $T::NEG_INFINITY, $T::NAN,
            ];
            let mut random = fastrand::Rng::with_seed(6);
            values.extend((0..5).map(|_| (random.f64() * 8.0 - 4.0) as $T));
            let (left, right) = pairs(&values);
            let (queue, count) = (queue(), left.len());
            let mut out = NumArray::<[$T; 24]>::zeros(&queue, count).unwrap();
            let mut flags = NumArray::<[i64; 19]>::zeros(&queue, count).unwrap();
            let arrays = [array(&queue, &left), array(&queue, &right)];
            queue.launch(0..count, operate(&mut out, &mut flags, &arrays[0], &arrays[1])).unwrap();

            let pick = |a: $T, b: $T, by: fn($T, $T, fn(&$T, &$T) -> std::cmp::Ordering) -> $T| {
                if a.is_nan() || b.is_nan() { $T::NAN } else { by(a, b, $T::total_cmp) }
            };
            let min = |a, b| pick(a, b, std::cmp::min_by);
            let max = |a, b| pick(a, b, std::cmp::max_by);
            let rows = out.to_vec().unwrap().into_iter().zip(flags.to_vec().unwrap());
            for ((a, b), (row, flags)) in left.into_iter().zip(right).zip(rows) {
                let expected = [
                    a + b, a - b, a * b, a / b, a % b, -a,
                    a * b + a, a.mul_add(b, a), a.sqrt(), a.abs(), 1.0 / a, -a.abs(),
                    min(a, b), max(a, b), min(max(a, -1.0), 0.0), a.signum(),
                    a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(),
                    a * ((a * a) * (a * a)), a as f32 as $T, 0.1 * a,
                ];
                assert_row(&row.map(bits), &expected.map(bits), (a, b));
                let expected = [
                    a as i8 as i64, a as u8 as i64, a as i16 as i64, a as u16 as i64,
                    a as i32 as i64, a as u32 as i64, a as i64, a as u64 as i64,
                    (a < b) as i64, (a <= b) as i64, (a == b) as i64, (a != b) as i64,
                    1 - (a > b) as i64,
                    a.is_nan() as i64, a.is_finite() as i64, a.is_infinite() as i64,
                    a.is_sign_negative() as i64, a.is_sign_positive() as i64, (a >= b) as i64,
                ];
                assert_row(&flags, &expected, (a, b));
            }
        }
    )*};
}

floats! {
    f32_follows_ieee_754_and_rusts_casts: f32;
    f64_follows_ieee_754_and_rusts_casts: f64;
}

#[test]
fn constants_and_bits_arrive_unchanged() {
    const TABLE: [f64; 5] = [5e-324, f64::MAX, -0.0, f64::NEG_INFINITY, 0.1 + 0.2];
    static SINGLES: [[f32; 2]; 2] = [[1e-45, f32::INFINITY], [f32::MAX, 16_777_215.0]];

    #[kernel]
    fn read(i: usize, out: &mut [u64; 6]) {
        *out = [
            TABLE[i].to_bits(),
            SINGLES[i / 2 % 2][i % 2].to_bits() as u64,
            f64::from_bits(0x4000_0000_0000_0001 + i as u64).to_bits(),
            f32::from_bits(i as u32).to_bits() as u64,
            (std::f64::consts::PI * f64::MIN_POSITIVE).to_bits(),
            2.0_f64.powi(-(i as i32)).to_bits(),
        ];
    }

    let queue = queue();
    let mut out = NumArray::<[u64; 6]>::zeros(&queue, 5).unwrap();
    queue.launch(0..5, read(&mut out)).unwrap();
    for (i, row) in out.to_vec().unwrap().into_iter().enumerate() {
        let (single, n) = (SINGLES.as_flattened()[i % 4].to_bits().into(), i as u64);
        let pi = (std::f64::consts::PI * f64::MIN_POSITIVE).to_bits();
        assert_row(
            &row,
            &[TABLE[i].to_bits(), single, (1 << 62) + 1 + n, n, pi, (1023 - n) << 52],
            i,
        );
    }
}

#[test]
fn native_functions_are_close_to_known_values() {
    #[kernel]
    #[rustfmt::skip]
    fn library<T: Float>(_: usize, out: &mut [T; 22], x: T) {
        let y = x + x + x;
        *out = [
            native::sin(x), native::cos(x), native::tan(x), native::asin(x), native::acos(x),
            native::atan(x), native::atan2(x, y), native::sinh(x), native::cosh(x), native::tanh(x),
            native::exp(x), native::exp2(x), native::exp_m1(x), native::ln(x), native::ln_1p(x),
            native::log2(x), native::log10(x), native::powf(x, y), native::cbrt(x),
            native::hypot(x, y), native::erf(x), native::erfc(x),
        ];
    }

    let (queue, x, y) = (queue(), 0.5_f64, 1.5);
    #[rustfmt::skip]
    let expected = [
        x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(), x.atan2(y), x.sinh(), x.cosh(),
        x.tanh(), x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.ln_1p(), x.log2(), x.log10(), x.powf(y),
        x.cbrt(), x.hypot(y), 0.520_499_877_813_046_5, 0.479_500_122_186_953_5,
    ];
    let (mut double, mut single) = (array(&queue, &[0.0; 22]), array(&queue, &[0.0_f32; 22]));
    queue.launch(0..1, library(&mut double, x)).unwrap();
    queue.launch(0..1, library(&mut single, x as f32)).unwrap();
    let (double, single) = (double.to_vec().unwrap(), single.to_vec().unwrap());
    for (n, expected) in expected.into_iter().enumerate() {
        assert!((double[n] - expected).abs() < 1e-14, "{n}: {}", double[n]);
        assert!((f64::from(single[n]) - expected).abs() < 1e-5, "{n}: {}", single[n]);
    }
}
