//! Counter-based random numbers, for kernels and plain Rust.
//!
//! A number depends on a seed, an id and a count, and never on who computes it. Use the global id
//! of the particle or the cell, and count its numbers from 0, or by the step.
//!
//! ```
//! use isofold_core::Real3;
//! use isofold_kernel::{kernel, random};
//!
//! #[kernel]
//! fn thermal_velocity(seed: u64, id: u64) -> Real3 {
//!     let (x, y) = (random::normal(seed, id, 0), random::normal(seed, id, 1));
//!     Real3::new(x, y, random::normal(seed, id, 2))
//! }
//!
//! assert_eq!(thermal_velocity(7, 1000).y, random::normal::<f64>(7, 1000, 1));
//! ```
//!
//! Each count is one block of [`philox`], with the key `[seed]` and the counter `[count, id]`, low
//! words first. So `id` is cuRAND's subsequence, and `4 * count` its offset. [`uniform`] and
//! [`normal`] of the same three numbers come from the same block, and are not independent.

use std::f64::consts::TAU;

use crate::math::{quadrant_of_small, sin_cos_in};
use crate::{Float, kernel};

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), as Random123 and cuRAND define it.
///
/// ```
/// let block = isofold_kernel::random::philox([0; 4], [0; 2]);
/// assert_eq!(block, [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
/// ```
#[kernel]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let mut block = counter;
    for round in 0..10_u32 {
        let (first, second) = (MULTIPLIERS[0] * block[0] as u64, MULTIPLIERS[1] * block[2] as u64);
        block = [
            (second >> 32) as u32 ^ block[1] ^ (key[0] + round * KEY_STEPS[0]),
            second as u32,
            (first >> 32) as u32 ^ block[3] ^ (key[1] + round * KEY_STEPS[1]),
            first as u32,
        ];
    }
    block
}

/// A number in `[0, 1)`: the top 53 bits of the block's first two words, or the top 24 for an
/// `f32`. The first word is the low one.
#[kernel]
pub fn uniform<T: Float>(seed: u64, id: u64, count: u64) -> T {
    let bits = halves(seed, id, count).0;
    fraction(if T::IS_F32 { bits >> 40 << 40 } else { bits }) as T
}

/// A number of mean 0 and variance 1, by Box and Muller's method. Its size is at most 8.58. An
/// `f32` is the `f64`, rounded.
#[kernel]
pub fn normal<T: Float>(seed: u64, id: u64, count: u64) -> T {
    let (radial, angular) = halves(seed, id, count);
    let radius = (-2.0 * (1.0 - fraction(radial)).ln()).sqrt();
    (radius * sin_cos_in(quadrant_of_small(TAU * fraction(angular))).1) as T
}

#[kernel]
fn halves(seed: u64, id: u64, count: u64) -> (u64, u64) {
    let counter = [count as u32, (count >> 32) as u32, id as u32, (id >> 32) as u32];
    let [a, b, c, d] = philox(counter, [seed as u32, (seed >> 32) as u32]);
    ((b as u64) << 32 | a as u64, (d as u64) << 32 | c as u64)
}

#[kernel]
fn fraction(bits: u64) -> f64 {
    (bits >> 11) as i64 as f64 * (0.5 * f64::EPSILON)
}
