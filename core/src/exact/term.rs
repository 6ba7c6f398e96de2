//! How each type of term is spread over accumulators.

use std::mem::MaybeUninit;

use bytemuck::cast_slice;

use super::accumulator::Accumulator;
use super::floats::Summable;
use super::shortcut::Estimate;
use crate::simd::vectorize;
use crate::tuning::STAGED_TERMS;
use crate::{Element, HpReal, Real2, Real2x2, Real3, Real3x3};

/// A type that has an [`ExactSum`](crate::ExactSum): `f32`, `f64`, [`Real2`], [`Real3`],
/// [`Real2x2`], [`Real3x3`] and [`HpReal`]. It is sealed.
pub trait ExactTerm: Element + Layout {}

pub trait Layout: Element {
    type Float: Summable;
    /// One for each component.
    type Sums: Copy + Send + Sync + AsRef<[Accumulator]> + AsMut<[Accumulator]>;
    const NO_TERMS: Self::Sums;

    /// Hands over all the floats, in runs that each belong to one component, until `take` fails.
    fn for_each_run(
        terms: &[Self],
        take: &mut dyn FnMut(usize, &[Self::Float]) -> Option<()>,
    ) -> Option<()>;

    fn rounded(sums: &Self::Sums) -> Self;

    /// The sum, if the shortcut finds it.
    fn estimated(terms: &[Self]) -> Option<Self>;
}

macro_rules! by_component {
    ($($type:ty: [$float:ty; $len:literal], $runs:expr;)*) => {$(
        impl ExactTerm for $type {}

        impl Layout for $type {
            type Float = $float;
            type Sums = [Accumulator; $len];
            const NO_TERMS: Self::Sums = [Accumulator::ZERO; $len];

            fn for_each_run(
                terms: &[Self],
                take: &mut dyn FnMut(usize, &[$float]) -> Option<()>,
            ) -> Option<()> {
                $runs(cast_slice(terms), take)
            }

            fn rounded(sums: &Self::Sums) -> Self {
                bytemuck::cast(sums.each_ref().map(<$float as Summable>::value))
            }

            fn estimated(terms: &[Self]) -> Option<Self> {
                let mut estimates = [Estimate::ZERO; $len];
                $runs(cast_slice(terms), |component: usize, run: &[$float]| {
                    Summable::estimate(&mut estimates[component], run)
                })?;
                let mut values: [$float; $len] = [0.0; $len];
                for (value, estimate) in values.iter_mut().zip(estimates) {
                    *value = estimate.value()?;
                }
                Some(bytemuck::cast(values))
            }
        }
    )*};
}

by_component! {
    f32: [f32; 1], whole;
    f64: [f64; 1], whole;
    Real2: [f64; 2], sorted::<2>;
    Real3: [f64; 3], sorted::<3>;
    Real2x2: [f64; 4], sorted::<4>;
    Real3x3: [f64; 9], sorted::<9>;
}

#[inline(always)]
fn whole<F>(terms: &[F], mut take: impl FnMut(usize, &[F]) -> Option<()>) -> Option<()> {
    take(0, terms)
}

/// Sorts a block at a time by component, so that each has a scale of its own.
fn sorted<const N: usize>(
    terms: &[[f64; N]],
    mut take: impl FnMut(usize, &[f64]) -> Option<()>,
) -> Option<()> {
    #[repr(align(64))]
    struct Stage([MaybeUninit<f64>; STAGED_TERMS]);

    let len = const { STAGED_TERMS / N / 8 * 8 };
    let stage = &mut Stage([MaybeUninit::uninit(); STAGED_TERMS]).0;
    for block in terms.chunks(len) {
        vectorize(
            #[inline(always)]
            || {
                for (index, term) in (0..len).zip(block) {
                    for component in 0..N {
                        stage[component * len + index].write(term[component]);
                    }
                }
            },
        );
        for (component, run) in stage.chunks_exact(len).take(N).enumerate() {
            // SAFETY: each run's start was just written, for the length of the block.
            take(component, unsafe {
                std::slice::from_raw_parts(run.as_ptr().cast(), block.len())
            })?;
        }
    }
    Some(())
}

impl ExactTerm for HpReal {}

impl Layout for HpReal {
    type Float = f64;
    type Sums = [Accumulator; 1];
    const NO_TERMS: Self::Sums = [Accumulator::ZERO];

    fn for_each_run(
        terms: &[Self],
        take: &mut dyn FnMut(usize, &[f64]) -> Option<()>,
    ) -> Option<()> {
        take(0, cast_slice(terms))
    }

    fn rounded(&[mut sum]: &Self::Sums) -> Self {
        let high: f64 = sum.value();
        if !high.is_finite() || high.to_bits() == 0 {
            return Self::from(high);
        }
        sum.add(-high);
        Self { high, low: sum.value() }
    }

    /// The low part needs more digits than the shortcut has.
    fn estimated(_: &[Self]) -> Option<Self> {
        None
    }
}
