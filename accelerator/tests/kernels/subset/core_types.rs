use isofold_accelerator::{NumArray, kernel};
use isofold_core::{HpReal, Real2, Real2x2, Real3, Real3x3};

use super::{assert_row, bits};
use crate::{array, queue};

/// Seeded rows of ordinary numbers, and then rows with zeros, infinities and NaN among them.
fn inputs<const N: usize>() -> Vec<[f64; N]> {
    let mut random = fastrand::Rng::with_seed(8);
    let edges = [0.0, -0.0, 1.0, -1.0, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
    let mut number = |row: usize| match row >= 20 && random.usize(..50) < row {
        true => edges[random.usize(..edges.len())],
        false => (random.f64() - 0.5) * 2_f64.powi(random.i32(-30..30)),
    };
    (0..60).map(|row| std::array::from_fn(|_| number(row))).collect()
}

/// A test that runs one body as plain Rust and as a kernel, and compares the bits of its `f64`s.
macro_rules! same_bits {
    ($test:ident, |$x:ident: [f64; $inputs:literal]| -> [$T:ty; $columns:literal] $body:block) => {
        #[test]
        fn $test() {
            fn plain($x: [f64; $inputs]) -> [$T; $columns] $body

            #[kernel]
            fn case($x: [f64; $inputs]) -> [$T; $columns] $body

            #[kernel]
            fn each(i: usize, out: &mut [$T; $columns], inputs: &[[f64; $inputs]]) {
                *out = case(inputs[i]);
            }

            let (queue, inputs) = (queue(), inputs());
            let mut out = NumArray::<[$T; $columns]>::zeros(&queue, inputs.len()).unwrap();
            queue.launch(0..inputs.len(), each(&mut out, &array(&queue, &inputs))).unwrap();
            let all = |row: [$T; $columns]| -> Vec<_> {
                bytemuck::cast_slice::<_, f64>(&row).iter().map(|&x| bits(x)).collect()
            };
            for (input, row) in inputs.into_iter().zip(out.to_vec().unwrap()) {
                assert_row(&all(row), &all(plain(input)), input);
            }
        }
    };
}

same_bits!(real2_and_real2x2_round_as_the_cores_do, |x: [f64; 9]| -> [Real2x2; 13] {
    let (u, v, s) = (Real2::new(x[0], x[1]), Real2::from([x[2], x[3]]), x[8]);
    let (a, b) = (Real2x2::new(u, v), Real2x2::from([[x[4], x[5]], [x[6], x[7]]]));
    let mut c = Real2x2::IDENTITY;
    c[1][(s > 0.0) as usize] = b[0][1];
    c -= b;
    c *= s;
    [
        Real2x2::new((u + v) * (u - v), -u / v),
        Real2x2::new((u + s) * (s - v), s / u + v * s),
        Real2x2 { x: Real2::splat(u.dot(v)), y: Real2 { x: u.cross(v), y: u.norm() } },
        Real2x2::from([[a.trace(), a.determinant()], [a.dot(b), b.norm()]]),
        Real2x2::new(a.mul_vector(b.y), Real2::new((a == b) as u8 as f64, (u != u) as u8 as f64)),
        (a + b) * (a - b),
        -a / b,
        (s + a) / s - s * b,
        u.outer(v),
        a.transpose(),
        a.inverse(),
        a.mul_matrix(b),
        c,
    ]
});

same_bits!(real3_and_real3x3_round_as_the_cores_do, |x: [f64; 19]| -> [Real3x3; 12] {
    let (u, v, s) = (Real3::new(x[0], x[1], x[2]), Real3::from([x[3], x[4], x[5]]), x[18]);
    let a = Real3x3::new(u, v, Real3 { x: x[6], y: x[7], z: x[8] });
    let mut b = Real3x3::ZERO;
    for row in 0..3 {
        for column in 0..3 {
            b[row][column] += x[9 + 3 * row + column];
        }
    }
    let [first, _, last] = <[f64; 3]>::from(b.y);
    let equal = f64::from(u == a.x) + f64::from(a != b) * 2.0;
    [
        Real3x3::new((u + v) * (u - v), -u / v, u.cross(v)),
        Real3x3::new((u + s) * (s - v), s / u + v * s, a.mul_vector(b.z)),
        Real3x3::from([
            [u.dot(v), u.norm(), a.trace()],
            [a.determinant(), a.dot(b), b.norm()],
            [first - last, equal, u.cross(v)[2]],
        ]),
        (a + b) * (a - b),
        -a / b,
        (s + a) / s - s * b,
        u.outer(v),
        Real3::splat(s).outer(v).transpose(),
        a.transpose(),
        a.inverse(),
        a.mul_matrix(b),
        Real3x3::IDENTITY * 2.0,
    ]
});

same_bits!(hp_real_rounds_as_the_cores_does, |x: [f64; 4]| -> [HpReal; 9] {
    const THIRD: HpReal = HpReal::new(1.0 / 3.0, 1e-17);
    let (a, b) = (HpReal::new(x[0], x[1]), HpReal::new(x[2], x[3]));
    let mut c = HpReal::from(x[0]);
    c += THIRD;
    let equal = HpReal::from(f64::from(a == a));
    [a, -a, a + b, a - b, a * b, a / b, HpReal::new(a.low(), b.high()), c, equal]
});
