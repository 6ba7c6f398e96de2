//! The loops that run a kernel's native body.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use isofold_core::internal::{vectorize, vectorize_narrowly};
use isofold_core::{Error, ErrorKind, Result};

use super::call::{Entry, Kernel};
use super::domain::{Domain, Index, Point, Region};
use super::fault::Fault;
use super::parameter::{Parameter, Place};
use crate::RunQueue;
use crate::program::blame;
use crate::tuning::WEIGHT_WORTH_WIDEST_VECTORS;

/// The position of the index whose fault stopped a loop.
type Stopped = Result<(), (usize, Fault)>;

/// A kernel whose arguments are checked and located.
pub(super) struct Prepared<'a, E: Entry, D> {
    host: <E::Parameters as Parameter>::Host,
    region: Region<'a>,
    listed: &'a [usize],
    domain: PhantomData<fn() -> D>,
}

impl<'a, E: Entry, D: Domain> Prepared<'a, E, D> {
    pub(super) fn new(
        queue: &RunQueue,
        region: Region<'a>,
        kernel: &'a impl Kernel<Entry = E>,
    ) -> Result<Self> {
        let host = E::Parameters::on_host(kernel.arguments(), queue, &region)?;
        let listed = region.list.map_or(&[][..], |list| list.indices());
        Ok(Self { host, region, listed, domain: PhantomData })
    }

    /// Runs these positions of the region.
    ///
    /// # Safety
    /// They are in the region, and nothing else runs them.
    pub(super) unsafe fn run(&self, positions: Range<usize>) -> Result<()> {
        // SAFETY: the caller's promise holds for any part of the positions.
        despite_faults(E::NAME, positions, &|rest| unsafe { self.walk(rest, |_, _| ()) })
    }

    /// As `run`, and keeps what each position returns.
    ///
    /// # Safety
    /// As for `run`.
    pub(super) unsafe fn compute(
        &self,
        positions: Range<usize>,
        terms: &mut [MaybeUninit<E::Term>],
    ) -> Result<()> {
        assert_eq!(positions.len(), terms.len());
        let (first, terms) = (positions.start, terms.as_mut_ptr().cast::<E::Term>());
        // SAFETY: the caller's promise holds for any part of the positions, and each has its term.
        despite_faults(E::NAME, positions, &|rest| unsafe {
            self.walk(
                rest,
                #[inline(always)]
                move |position, term| terms.add(position - first).write(term),
            )
        })
    }

    /// Runs positions up to the first fault. A loop that leaves there, and does not skip it, is one
    /// that the compiler can vectorize.
    ///
    /// # Safety
    /// As for `run`.
    unsafe fn walk(
        &self,
        positions: Range<usize>,
        keep: impl Fn(usize, E::Term) + Copy,
    ) -> Stopped {
        with_simd::<E, _>(
            #[inline(always)]
            move || {
                // Copies, which no store to an output can change, stay in registers.
                let (host, region, keep) = (self.host, self.region, { keep });
                let Range { start: mut position, end } = positions;
                let rank = E::Index::RANK;
                macro_rules! run {
                    ($position:expr, $point:expr) => {
                        let place = Place { point: $point, rank, region: &region };
                        // SAFETY: the caller vouches for the position, and this is its index.
                        let arguments = unsafe { E::Parameters::at(&host, place) };
                        match E::run(E::Index::at(place.point), arguments) {
                            Ok(term) => keep($position, term),
                            Err(fault) => return Err(($position, fault)),
                        }
                    };
                }
                if D::LISTED {
                    let listed = &self.listed[..end];
                    while position < end {
                        run!(position, [listed[position], 0, 0]);
                        position += 1;
                    }
                    return Ok(());
                }
                let (mut point, last) = (region.point(position), rank - 1);
                while position < end {
                    let (first, mut step) = (point[last], 0);
                    let length = (region.end[last] - first).min(end - position);
                    while step < length {
                        point[last] = first + step;
                        run!(position + step, point);
                        step += 1;
                    }
                    position += length;
                    point = next_row(point, rank, &region);
                }
                Ok(())
            },
        )
    }
}

#[inline(always)]
fn with_simd<E: Entry, R>(work: impl FnOnce() -> R) -> R {
    if const { E::WEIGHT < WEIGHT_WORTH_WIDEST_VECTORS } {
        vectorize_narrowly(work)
    } else {
        vectorize(work)
    }
}

#[inline(always)]
fn next_row([a, b, _]: Point, rank: usize, region: &Region<'_>) -> Point {
    let [_, second, third] = region.start;
    match rank {
        3 if b + 1 < region.end[1] => [a, b + 1, third],
        _ => [a + 1, second, third],
    }
}

/// Walks all the positions, going on after each fault, and reports the first.
fn despite_faults(
    kernel: &str,
    mut positions: Range<usize>,
    walk: &dyn Fn(Range<usize>) -> Stopped,
) -> Result<()> {
    let mut first = None;
    while !positions.is_empty()
        && let Err((position, fault)) = walk(positions.clone())
    {
        first.get_or_insert(fault);
        positions.start = position + 1;
    }
    first.map_or(Ok(()), |fault| {
        Err(blame(kernel, Error::new(ErrorKind::Kernel, fault.to_string())))
    })
}
