//! `x = k pi/2 + r`, for any `x`.
//!
//! Nothing here loads from a table at a computed index, which would keep a kernel's loop from being
//! vectorized.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::primitives::{ROUNDER, power_of_two};
use super::wide::{Wide, ordered_sum, product, sum, times};
use crate::{Float, kernel};

/// What `pi/2` has beyond `FRAC_PI_2`, and beyond that.
pub(super) const HALF_PI_TAIL: f64 = 6.123233995736766e-17;
const HALF_PI_REST: f64 = -1.4973849048591698e-33;

const DIGIT_BITS: i64 = 48;

/// `2/pi` in digits of 48 bits, from the one before the point.
const WHOLE_DIGITS: [u64; 26] = [
    0,
    0xa2f9_836e_4e44,
    0x1529_fc27_57d1,
    0xf534_ddc0_db62,
    0x9599_3c43_9041,
    0xfe51_63ab_debb,
    0xc561_b724_6e3a,
    0x424d_d2e0_0649,
    0x2eea_09d1_921c,
    0xfe1d_eb1c_b129,
    0xa73e_e882_35f5,
    0x2ebb_4484_e99c,
    0x7026_b45f_7e41,
    0x3991_d639_8353,
    0x39f4_9c84_5f8b,
    0xbdf9_283b_1ff8,
    0x97ff_de05_980f,
    0xef2f_118b_5a0a,
    0x6d1f_6d36_7ecf,
    0x27cb_09b7_4f46,
    0x3f66_9e5f_ea2d,
    0x7527_bac7_ebe5,
    0xf17b_3d07_39f7,
    0x8a52_92ea_6bfb,
    0x5fb1_1f8d_5d08,
    0x5603_3046_fc7b,
];

const DIGITS: [f64; 26] = to_f64(WHOLE_DIGITS);

/// The binades that one of `F32_FACTORS` serves. With an `f32`'s 24 bits, a product stays below 2^51.
const F32_BINADES: i64 = 26;

/// `2/pi` in three floats, less the leading bits whose products are whole turns from 2^51, 2^77 and 2^103 on.
const F32_FACTORS: [[f64; 3]; 4] = [
    bits_after(0),
    bits_after(F32_BINADES),
    bits_after(2 * F32_BINADES),
    bits_after(3 * F32_BINADES),
];

/// The bits of `2/pi` after the first `skipped`, 53 in each float.
const fn bits_after(skipped: i64) -> [f64; 3] {
    let (mut floats, mut bit) = ([0.0; 3], skipped);
    while bit < skipped + 3 * 53 {
        let digit = WHOLE_DIGITS[1 + (bit / DIGIT_BITS) as usize];
        let is_set = digit >> (DIGIT_BITS - 1 - bit % DIGIT_BITS) & 1;
        floats[(bit - skipped) as usize / 53] +=
            f64::from_bits(is_set * ((1022 - bit as u64) << 52));
        bit += 1;
    }
    floats
}

const fn to_f64<const N: usize>(digits: [u64; N]) -> [f64; N] {
    let (mut floats, mut place) = ([0.0; N], 0);
    while place < N {
        floats[place] = digits[place] as f64;
        place += 1;
    }
    floats
}

/// The low bits of `k`, and `r`, which is at most a little over `pi/4`. `x` is not negative.
#[kernel]
pub(super) fn quadrant<T: Float>(x: T) -> (u64, Wide) {
    let x = x as f64;
    if T::IS_F32 {
        return quadrant_of_f32(x);
    } else if x < power_of_two(30) {
        return quadrant_of_small(x);
    }
    let window15: (f64, [f64; 15]) = skip_digits((x, DIGITS));
    let window10: (f64, [f64; 10]) = skip_digits(window15);
    let window7: (f64, [f64; 7]) = skip_digits(window10);
    let window6: (f64, [f64; 6]) = skip_digits(window7);
    quadrant_of_window(skip_digits(window6))
}

/// No `f32` is nearer than 2^-30 to a multiple of `pi/2`, so three products leave `r` some 50 bits.
#[kernel]
fn quadrant_of_f32(x: f64) -> (u64, Wide) {
    let factors = if x < power_of_two(51) { F32_FACTORS[0] } else { factors_of_large(x) };
    let coarse = x.mul_add(factors[0], ROUNDER);
    let rest = x.mul_add(factors[1], x.mul_add(factors[0], ROUNDER - coarse));
    let rounded = coarse + rest;
    let fraction = x.mul_add(factors[2], rest - (rounded - coarse));
    (rounded.to_bits(), (fraction * FRAC_PI_2, 0.0))
}

#[kernel]
fn factors_of_large(x: f64) -> [f64; 3] {
    let mut factors = F32_FACTORS[1];
    for range in 2..4 {
        let is_reached = x >= power_of_two(25 + F32_BINADES * range as i64);
        for place in 0..3 {
            let (earlier, later) = (factors[place], F32_FACTORS[range][place]);
            factors[place] = if is_reached { later } else { earlier };
        }
    }
    factors
}

/// For `|x|` below 2^30.
#[kernel]
pub(crate) fn quadrant_of_small(x: f64) -> (u64, Wide) {
    let rounded = x.mul_add(FRAC_2_PI, ROUNDER);
    let k = rounded - ROUNDER;
    let (second, lost) = product(k, -HALF_PI_TAIL);
    let (head, tail) = ordered_sum(k.mul_add(-FRAC_PI_2, x), second);
    (rounded.to_bits(), (head, tail + k.mul_add(-HALF_PI_REST, lost)))
}

/// Keeps `TO` of the digits that `x` is to be multiplied by. It drops the first ones if their
/// products are whole turns, and otherwise the last.
#[kernel]
fn skip_digits<const FROM: usize, const TO: usize>(
    (x, digits): (f64, [f64; FROM]),
) -> (f64, [f64; TO]) {
    let bits = DIGIT_BITS * (FROM - TO) as i64;
    let (skips, mut kept) = (x >= power_of_two(bits + 6), [0.0; TO]);
    for place in 0..TO {
        let (near, far) = (digits[place], digits[place + FROM - TO]);
        kept[place] = if skips { far } else { near };
    }
    (if skips { x * power_of_two(-bits) } else { x }, kept)
}

/// Payne and Hanek's method, for `x` from 2^6 to 2^54. The products are cut at 2^-46 and 2^-94, so
/// that the first two sums are exact. No float is nearer than 2^-62 to a multiple of `pi/2`.
#[kernel]
fn quadrant_of_window((x, digits): (f64, [f64; 5])) -> (u64, Wide) {
    let first = product(x, digits[0]);
    let second = product(x * power_of_two(-DIGIT_BITS), digits[1]);
    let third = product(x * power_of_two(-2 * DIGIT_BITS), digits[2]);
    let fourth = product(x * power_of_two(-3 * DIGIT_BITS), digits[3]);
    let (a, b, c) = (cut(within_a_turn(second.0), 46), cut(second.1, 46), cut(third.0, 46));
    let coarse = (within_a_turn(first.0) + within_a_turn(first.1)) + (a.0 + b.0 + c.0);
    let rounded = coarse + ROUNDER;
    let fraction = coarse - (rounded - ROUNDER);
    let (d, e, f) = (cut(c.1, 94), cut(third.1, 94), cut(fourth.0, 94));
    let middle = (a.1 + b.1) + (d.0 + e.0 + f.0);
    let fine =
        (x * power_of_two(-4 * DIGIT_BITS)).mul_add(digits[4], (d.1 + e.1) + (f.1 + fourth.1));
    let (head, tail) = sum(fraction, middle);
    (rounded.to_bits(), times(ordered_sum(head, tail + fine), (FRAC_PI_2, HALF_PI_TAIL)))
}

/// Less the nearest multiple of 4.
#[kernel]
fn within_a_turn(quarters: f64) -> f64 {
    (0.25 * quarters).round_ties_even().mul_add(-4.0, quarters)
}

/// The nearest multiple of `2^-bits`, and the rest. `x` is below `2^(52 - bits)`.
#[kernel]
fn cut(x: f64, bits: i64) -> Wide {
    let rounder = power_of_two(52 - bits).copysign(x);
    let head = (x + rounder) - rounder;
    (head, x - head)
}
