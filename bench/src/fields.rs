//! The data. It has full mantissas, since round numbers flatter an exact sum.

use std::f64::consts::TAU;

use fastrand::Rng;
use isofold::{NumArray, Pod, Result, RunQueue};

/// Fields have 10 to the power of each of these terms.
pub const POWERS: [u32; 7] = [2, 3, 4, 5, 6, 7, 8];
/// The terms of a whole field.
pub const MOST_TERMS: usize = 100_000_000;

/// More terms than this are repeats, which no cache or branch predictor can tell.
const DISTINCT_TERMS: usize = 1 << 22;

/// How the terms are spread.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A standard normal distribution.
    Normal,
    /// The same, scaled by up to 1e±15.
    Wide,
    /// The same, scaled by up to 1e±300.
    Extreme,
    /// Normal terms and their opposites.
    Cancelling,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Normal, Self::Wide, Self::Extreme, Self::Cancelling];

    /// What a table calls it.
    pub fn name(self) -> &'static str {
        ["normal", "wide (1e±15)", "extreme (1e±300)", "cancelling"][self as usize]
    }

    /// The terms that a field repeats.
    pub fn distinct_terms<T>(self, seed: u64, convert: fn(f64) -> T) -> Vec<T> {
        self.terms(seed).map(convert).collect()
    }

    /// An array of `len` terms on the queue's device, which makes the repeats itself.
    pub fn array<T: Pod>(
        self,
        queue: &RunQueue,
        len: usize,
        convert: fn(f64) -> T,
    ) -> Result<NumArray<T>> {
        let distinct = Vec::from_iter(self.terms(1).take(len.max(1)).map(convert));
        let distinct = NumArray::from_slice(queue, &distinct)?;
        let mut array = NumArray::zeros(queue, len)?;
        for start in (0..len).step_by(distinct.len()) {
            let count = distinct.len().min(len - start);
            array.slice_mut(start..start + count).copy_from(distinct.slice(..count))?;
        }
        Ok(array)
    }

    fn terms(self, seed: u64) -> impl Iterator<Item = f64> {
        let mut rng = Rng::with_seed(seed);
        (0..DISTINCT_TERMS / 100).flat_map(move |_| self.hundred_terms(&mut rng))
    }

    /// Each run of 100 cancelling terms sums to zero.
    fn hundred_terms(self, rng: &mut Rng) -> [f64; 100] {
        let decades = [0.0, 15.0, 300.0, 0.0][self as usize];
        let mut terms = [(); 100].map(|()| {
            let normal = (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
            normal * 10.0_f64.powf(decades * (2.0 * rng.f64() - 1.0))
        });
        if let Self::Cancelling = self {
            (0..50).for_each(|index| terms[index] = -terms[99 - index]);
            rng.shuffle(&mut terms);
        }
        terms
    }
}

/// Terms that start on a cache line, as the plain loop likes them.
pub struct Field<T>(Vec<T>);

impl<T: Pod> Field<T> {
    /// [`MOST_TERMS`] of this kind.
    pub fn new(kind: Kind, seed: u64, convert: fn(f64) -> T) -> Self {
        let distinct = kind.distinct_terms(seed, convert);
        let mut all = vec![T::zeroed(); MOST_TERMS + 64];
        let start = all.as_ptr().align_offset(64);
        for run in all[start..].chunks_mut(distinct.len()) {
            run.copy_from_slice(&distinct[..run.len()]);
        }
        Self(all)
    }

    /// The first `len` terms.
    pub fn first(&self, len: usize) -> &[T] {
        &self.0[self.0.as_ptr().align_offset(64)..][..len]
    }
}
