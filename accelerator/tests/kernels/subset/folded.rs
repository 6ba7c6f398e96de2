//! Operands that a device's compiler sees as constants, and so computes by other means.

use isofold_accelerator::kernel;
use isofold_core::Real2;

use super::{assert_row, bits};
use crate::{array, queue};

macro_rules! folded {
    ($test:ident: $T:ident; $($x:expr),*) => {
        #[test]
        fn $test() {
            const COUNT: usize = [$($x as $T),*].len();

            #[kernel]
            fn results(x: $T) -> [$T; 9] {
                let [a, b, c] = [x % 3.0, x % $T::MIN_POSITIVE, $T::MAX % x];
                [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even(), a, b, c, 1.0]
            }

            #[kernel]
            fn all(_: usize, out: &mut [[$T; 9]; COUNT]) {
                *out = [$(results($x)),*];
            }

            let queue = queue();
            let mut out = array(&queue, &[[0.0 as $T; 9]; COUNT]);
            queue.launch(0..1, all(&mut out)).unwrap();
            let operands: [$T; COUNT] = [$($x),*];
            for (x, row) in operands.into_iter().zip(out.to_vec().unwrap()) {
                let [a, b, c] = [x % 3.0, x % $T::MIN_POSITIVE, $T::MAX % x];
                let expected =
                    [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even(), a, b, c, 1.0];
                assert_row(&row.map(bits), &expected.map(bits), x);
            }
        }
    };
}

folded!(f64_constants_round_as_variables_do: f64;
    1e30, -1e300, 4503599627370495.5, -4503599627370497.0, 2.5, -0.5, 0.49999999999999994, -0.0,
    5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN);

folded!(f32_constants_round_as_variables_do: f32;
    1e30, -3e9, 8388607.5, -8388609.0, 2.5, -0.5, 0.49999997, -0.0,
    1e-45, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN);

#[test]
fn a_nan_in_a_constant_table_keeps_its_sign_and_payload() {
    const WIDE: [u64; 3] = [0x7ff8_0000_0000_07a2, 0xfff8 << 48, 1 << 62];
    const NARROW: [u32; 3] = [0xffc0_0001, 0xff80_0000, 0x7fc0_1234];

    const fn row(n: usize) -> (i8, f32, Real2) {
        (-(n as i8), f32::from_bits(NARROW[n]), Real2::new(-0.0, f64::from_bits(WIDE[n])))
    }
    const TABLE: [(i8, f32, Real2); 3] = [row(0), row(1), row(2)];

    #[kernel]
    fn look_up(i: usize, out: &mut [u64; 4]) {
        let (small, narrow, pair) = &TABLE[i];
        *out = [*small as u64, narrow.to_bits() as u64, pair.x.to_bits(), pair.y.to_bits()];
    }

    let queue = queue();
    let mut out = array(&queue, &[[0_u64; 4]; 3]);
    queue.launch(0..3, look_up(&mut out)).unwrap();
    for (n, row) in out.to_vec().unwrap().into_iter().enumerate() {
        assert_row(&row, &[(n as u64).wrapping_neg(), NARROW[n].into(), 1 << 63, WIDE[n]], n);
    }
}
