//! Helpers that every random kernel may call. They are compiled once, and not with each batch.

use isofold_accelerator::{Float, Scatter, kernel};
use isofold_core::{HpReal, Real2, Real2x2, Real3, Real3x3};

/// Stirs a value into a checksum, so that a wrong bit in it reaches an output.
#[kernel]
pub fn note(seen: &mut u64, bits: u64) {
    *seen = (*seen ^ *seen >> 29) * 0x9e37_79b9_7f4a_7c15 + bits;
}

/// Notes a float, with one pattern for every NaN.
#[kernel]
pub fn note_float<T: Float>(seen: &mut u64, x: T) {
    note(seen, if x.is_nan() { 1 << 62 | 1 } else { (x as f64).to_bits() });
}

/// Notes each component.
#[kernel]
pub fn note_real2(seen: &mut u64, v: Real2) {
    note_float(seen, v.x);
    note_float(seen, v.y);
}

/// Notes each component.
#[kernel]
pub fn note_real3(seen: &mut u64, v: Real3) {
    note_float(seen, v.x);
    note_float(seen, v.y);
    note_float(seen, v.z);
}

/// Notes each row.
#[kernel]
pub fn note_real2x2(seen: &mut u64, m: Real2x2) {
    note_real2(seen, m.x);
    note_real2(seen, m.y);
}

/// Notes each row.
#[kernel]
pub fn note_real3x3(seen: &mut u64, m: Real3x3) {
    note_real3(seen, m.x);
    note_real3(seen, m.y);
    note_real3(seen, m.z);
}

/// Notes both halves.
#[kernel]
pub fn note_hpreal(seen: &mut u64, x: HpReal) {
    note_float(seen, x.high());
    note_float(seen, x.low());
}

/// One checksum of several, for a kernel that has no output.
#[kernel]
pub fn digest(seen: &[u64]) -> u64 {
    let mut all = 0;
    for one in seen {
        note(&mut all, *one);
    }
    all
}

/// Adds one index's checksums to those of all, for a kernel whose outputs are scatters.
#[kernel]
pub fn scatter_checksums(all: Scatter<u64>, seen: &[u64]) {
    for slot in 0..seen.len() {
        all.add(slot, seen[slot]);
    }
}

/// `x`, unless it is a NaN, whose sign and payload are outside the promise.
#[kernel]
pub fn not_nan<T: Float>(x: T) -> T {
    if x.is_nan() { T::ONE } else { x }
}

/// Changes an index where an analysis of the caller alone would not see it.
#[kernel]
pub fn advance(index: &mut usize) {
    *index += 1;
}
