use isofold_accelerator::{NumArray, kernel};

use super::{assert_row, pairs};
use crate::{array, queue};

macro_rules! integers {
    ($($test:ident: $T:ty, |$x:ident| $signed_only:expr, $expected:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn operate(i: usize, out: &mut [u64; 39], left: &[$T], right: &[$T]) {
                let (a, b) = (left[i], right[i]);
                let divisor = if b == 0 { 3 } else { b };
                let mut updated = a;
                updated += b;
                updated *= b;
                updated -= 7;
                updated <<= b;
                updated ^= a;
                updated /= divisor;
                let $x = a;
                *out = [
                    (a + b) as u64, (a - b) as u64, (a * b) as u64,
                    (a / divisor) as u64, (a % divisor) as u64, a.rem_euclid(divisor) as u64,
                    (a / 7) as u64, (a % 7) as u64,
                    (a & b) as u64, (a | b) as u64, (a ^ b) as u64, !a as u64,
                    (a << b) as u64, (a >> b) as u64, (a << 67) as u64, (a >> 3) as u64,
                    (a < b) as u64, (a >= b) as u64, (a + b < a) as u64,
                    a.abs() as u64, a.min(b) as u64, a.max(b) as u64, a.clamp(3, 100) as u64,
                    a.signum() as u64, a.abs_diff(b) as u64, a.wrapping_neg() as u64,
                    a.wrapping_mul(b).wrapping_add(a).wrapping_sub(1) as u64,
                    a.leading_zeros() as u64, a.trailing_zeros() as u64, a.count_ones() as u64,
                    a.rotate_left(b as u32) as u64, a.rotate_right(b as u32) as u64,
                    a as i8 as u64, a as u16 as u64, a as i32 as u64,
                    (a as f32).to_bits() as u64, (a as f64).to_bits(),
                    updated as u64, $signed_only as u64,
                ];
            }

            let (low, high) = (<$T>::MIN, <$T>::MAX);
            let mut values = vec![0, 1, 2, !0, !1, 31, 32, 64, 65, low, low + 1, high];
            values.push(high / 2 + 1);
            let mut random = fastrand::Rng::with_seed(5);
            values.extend((0..4).map(|_| random.u64(..) as $T));
            // As `f32` it is just above a tie, which a detour through `f64` would round down.
            values.push(((1_u64 << 60) + (1 << 36) + 1) as $T);
            let (left, right) = pairs(&values);
            let queue = queue();
            let mut out = NumArray::<[u64; 39]>::zeros(&queue, left.len()).unwrap();
            let arrays = [array(&queue, &left), array(&queue, &right)];
            queue.launch(0..left.len(), operate(&mut out, &arrays[0], &arrays[1])).unwrap();

            for ((a, b), row) in left.into_iter().zip(right).zip(out.to_vec().unwrap()) {
                let (d, count, wide) = (if b == 0 { 3 } else { b }, b as u32, a as i128);
                let updated = a.wrapping_add(b).wrapping_mul(b).wrapping_sub(7).wrapping_shl(count);
                let $x = a;
                let expected = [
                    a.wrapping_add(b) as u64, a.wrapping_sub(b) as u64, a.wrapping_mul(b) as u64,
                    a.wrapping_div(d) as u64, a.wrapping_rem(d) as u64,
                    a.wrapping_rem_euclid(d) as u64,
                    (a / 7) as u64, (a % 7) as u64,
                    (a & b) as u64, (a | b) as u64, (a ^ b) as u64, !a as u64,
                    a.wrapping_shl(count) as u64, a.wrapping_shr(count) as u64,
                    a.wrapping_shl(67) as u64, (a >> 3) as u64,
                    (a < b) as u64, (a >= b) as u64, (a.wrapping_add(b) < a) as u64,
                    wide.unsigned_abs() as $T as u64,
                    a.min(b) as u64, a.max(b) as u64, a.clamp(3, 100) as u64,
                    wide.signum() as u64, a.abs_diff(b) as u64, a.wrapping_neg() as u64,
                    a.wrapping_mul(b).wrapping_add(a).wrapping_sub(1) as u64,
                    a.leading_zeros() as u64, a.trailing_zeros() as u64, a.count_ones() as u64,
                    a.rotate_left(count) as u64, a.rotate_right(count) as u64,
                    a as i8 as u64, a as u16 as u64, a as i32 as u64,
                    (a as f32).to_bits() as u64, (a as f64).to_bits(),
                    (updated ^ a).wrapping_div(d) as u64, $expected as u64,
                ];
                assert_row(&row, &expected, (a, b));
            }
        }
    )*};
}

integers! {
    i8_wraps_and_masks: i8, |x| (-x), x.wrapping_neg();
    u8_wraps_and_masks: u8, |x| (x * x), x.wrapping_mul(x);
    i16_wraps_and_masks: i16, |x| (-x), x.wrapping_neg();
    u16_wraps_and_masks: u16, |x| (x * x), x.wrapping_mul(x);
    i32_wraps_and_masks: i32, |x| (-x), x.wrapping_neg();
    u32_wraps_and_masks: u32, |x| (x * x), x.wrapping_mul(x);
    i64_wraps_and_masks: i64, |x| (-x), x.wrapping_neg();
    usize_wraps_and_masks: usize, |x| (x * x), x.wrapping_mul(x);
}

#[test]
fn literals_have_the_type_that_rustc_infers() {
    #[kernel]
    fn literals(_: usize, out: &mut [i64; 8], small: u8, short: i16) {
        let one = 1;
        let wide: u64 = one << 40;
        *out = [
            wide as i64,
            (small + 200) as i64,
            (short * 300) as i64,
            (2_000_000_000 + 2_000_000_000) as i64,
            i64::MIN / -1,
            -128_i8 as i64,
            0xffff_ffff as u32 as i64,
            (!0_u64 >> 1) as i64,
        ];
    }

    let queue = queue();
    let mut out = NumArray::<i64>::zeros(&queue, 8).unwrap();
    queue.launch(0..1, literals(&mut out, 100, -300)).unwrap();
    let expected = [1 << 40, 44, -24464, -294_967_296, i64::MIN, -128, 0xffff_ffff, i64::MAX];
    assert_eq!(out.to_vec().unwrap(), expected);
}
