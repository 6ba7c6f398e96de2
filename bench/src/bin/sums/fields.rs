//! The data. It has full mantissas, since round numbers flatter an exact sum.

use std::f64::consts::TAU;

use fastrand::Rng;
use isofold::Pod;

/// Fields have 10 to the power of each of these terms.
pub(crate) const POWERS: [u32; 7] = [2, 3, 4, 5, 6, 7, 8];
pub(crate) const MOST_TERMS: usize = 100_000_000;

/// More terms than this are repeats, which no cache or branch predictor can tell.
const DISTINCT_TERMS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Normal,
    Wide,
    Extreme,
    Cancelling,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Normal, Self::Wide, Self::Extreme, Self::Cancelling];

    pub(crate) fn name(self) -> &'static str {
        ["normal", "wide (1e±15)", "extreme (1e±300)", "cancelling"][self as usize]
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
pub(crate) struct Field<T>(Vec<T>);

impl<T: Pod> Field<T> {
    pub(crate) fn new(kind: Kind, seed: u64, convert: fn(f64) -> T) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let runs = (0..DISTINCT_TERMS / 100).flat_map(|_| kind.hundred_terms(rng));
        let distinct = Vec::from_iter(runs.map(convert));
        let mut all = vec![T::zeroed(); MOST_TERMS + 64];
        let start = all.as_ptr().align_offset(64);
        for run in all[start..].chunks_mut(distinct.len()) {
            run.copy_from_slice(&distinct[..run.len()]);
        }
        Self(all)
    }

    pub(crate) fn first(&self, len: usize) -> &[T] {
        &self.0[self.0.as_ptr().align_offset(64)..][..len]
    }
}
