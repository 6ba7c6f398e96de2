//! Final values. Terms are summed exactly while that is cheap, and the rest to within some error, which
//! is often enough to round the whole.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::accumulator::Accumulator;
use super::slices;
use super::terms::TermSource;
use crate::float::BinaryFloat;
use crate::tuning::TERMS_WORTH_AN_ACCUMULATOR;

/// Ranges of positions, for one thread.
pub type Runs<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// Calls a job on one or more threads, with runs that together hold each position once.
pub type Share<'a> = &'a dyn Fn(&(dyn Fn(Runs<'_>) + Sync));

/// An interval for the sum of each of `N` components.
pub(super) trait Estimate<const N: usize>: Copy + Send + Sync {
    type Float: BinaryFloat;

    /// The estimate of the terms of both.
    fn join(self, other: Self) -> Option<Self>;

    /// The correctly rounded sum of each component, if all are certain and none is zero.
    fn values(self) -> Option<[Self::Float; N]>;

    /// Adds one end of a component's interval.
    fn add_end(&self, component: usize, is_upper: bool, sum: &mut Accumulator) -> Option<()>;
}

/// The exact sums of some terms, and an estimate of any others.
#[derive(Clone, Copy)]
struct Mixed<E, const N: usize> {
    exact: [Accumulator; N],
    others: Option<E>,
}

impl<E: Estimate<N>, const N: usize> Mixed<E, N> {
    fn join(mut self, other: Self) -> Option<Self> {
        self.exact.iter_mut().zip(&other.exact).for_each(|(sum, other)| sum.merge(other));
        let others = match (self.others, other.others) {
            (Some(a), Some(b)) => Some(a.join(b)?),
            (a, b) => a.or(b),
        };
        Some(Self { others, ..self })
    }

    fn values(&self) -> Option<[E::Float; N]> {
        let mut values = self.exact.each_ref().map(Accumulator::value::<E::Float>);
        let Some(others) = &self.others else { return Some(values) };
        for (component, value) in values.iter_mut().enumerate() {
            let end = |is_upper| {
                let mut sum = self.exact[component];
                others.add_end(component, is_upper, &mut sum).map(|()| sum.value::<E::Float>())
            };
            *value = end(false)?;
            if value.bits() != end(true)?.bits() || value.magnitude_bits() == 0 {
                return None;
            }
        }
        Some(values)
    }
}

/// The sum of each component, rounded once.
#[inline(always)]
pub(super) fn final_values<T: TermSource, E: Estimate<N, Float = T::Float>, const N: usize>(
    terms: T,
    estimate: fn(T) -> Option<E>,
) -> [T::Float; N] {
    let is_short = terms.len() < TERMS_WORTH_AN_ACCUMULATOR;
    if is_short && let Some(values) = estimate(terms).and_then(E::values) {
        return values;
    }
    let (mut exact, mut rest) = ([Accumulator::ZERO; N], terms);
    if !is_short {
        rest = slices::add_while_cheap(&mut exact, terms, terms.is_streamed());
        let others = if rest.len() > 0 { estimate(rest) } else { None };
        if let Some(values) = others.and_then(|_| Mixed { exact, others }.values()) {
            return values;
        }
    }
    slices::add(&mut exact, rest);
    exact.each_ref().map(Accumulator::value)
}

/// The same, of all the runs that `share` hands out, unless an estimate leaves a doubt.
pub(super) fn of_shared_runs<
    T: TermSource + Sync,
    E: Estimate<N, Float = T::Float>,
    const N: usize,
>(
    share: Share<'_>,
    terms: T,
    estimate: fn(T) -> Option<E>,
) -> Option<[T::Float; N]> {
    let none = Mixed { exact: [Accumulator::ZERO; N], others: None };
    let all = Mutex::new(Some(none));
    share(&|mut runs| {
        let mine = Iterator::try_fold(&mut runs, none, |mut mine, run| {
            let run = terms.part(run.start * N..run.end * N);
            let rest = slices::add_while_cheap(&mut mine.exact, run, terms.is_streamed());
            if rest.len() > 0 {
                mine.join(Mixed { others: Some(estimate(rest)?), ..none })
            } else {
                Some(mine)
            }
        });
        let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
        *all = all.zip(mine).and_then(|(all, mine)| all.join(mine));
    });
    all.into_inner().ok()??.values()
}
