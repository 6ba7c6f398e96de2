//! The loops that run a kernel's native body.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use isofold_core::internal::Ids;
use isofold_core::{Error, ErrorKind, Result};
use isofold_kernel::__kernel::Value;
use isofold_kernel::internal::{Batch, Fault, Progression, Written, local_bytes};

use super::CheckedRegion;
use super::call::{Entry, Erased, Kernel};
use super::parameter::{Cursor, Parameter};
use super::per_type::PerType;
use crate::RunQueue;
use crate::program::blame;
use crate::terms::HostTerms;
use crate::terms::domain::{Domain, Index, Region};
use crate::tuning::{PREFETCHED_POSITIONS, WEIGHT_WORTH_WIDEST_VECTORS};

/// A kernel with more runs on a stack of its own.
const ORDINARY_LOCAL_BYTES: usize = 32 << 10;

/// A build without optimization keeps several copies of each value on the stack.
const STACK_PER_LOCAL_BYTE: usize = 32;

/// The position of the index whose fault stopped a loop.
type Stopped = Result<(), (usize, Fault)>;

/// A kernel whose arguments are checked and located.
pub(super) struct HostCall<'a, E: Entry, D> {
    host: <E::Parameters as Parameter>::Host,
    region: Region<'a>,
    listed: &'a [usize],
    marks: &'a [u8],
    cost: usize,
    local_bytes: usize,
    domain: PhantomData<fn() -> D>,
}

impl<'a, E: Entry, D: Domain> HostCall<'a, E, D> {
    pub(super) fn new(
        queue: &RunQueue,
        CheckedRegion { region, marks, cost, .. }: CheckedRegion<'a>,
        kernel: &'a impl Kernel<Entry = E>,
    ) -> Result<Self> {
        Ok(Self {
            host: E::Parameters::on_host(kernel.arguments(), queue, &region)?,
            region,
            listed: region.listed_on_host(queue)?.unwrap_or_default(),
            marks: marks.map_or(Ok(&[][..]), |marks| marks.view().on_host(queue))?,
            cost,
            local_bytes: measure(kernel)?,
            domain: PhantomData,
        })
    }

    /// Runs positions up to the first fault. A loop that leaves there, and does not skip it, is one
    /// that the compiler can vectorize.
    ///
    /// # Safety
    /// As for `HostTerms::run`. `host` is this call's, and is bound as `Parameter::at` asks.
    unsafe fn walk(
        &self,
        host: &<E::Parameters as Parameter>::Host,
        positions: Range<usize>,
        keep: impl Fn(usize, E::Term) + Copy,
    ) -> Stopped {
        with_simd::<E, _>(
            #[inline(always)]
            move || {
                // Copies, which no store to an output can change, stay in registers.
                let (host, region, keep) = (*host, self.region, { keep });
                let Range { start: mut position, end } = positions;
                let rank = E::Index::RANK;
                let written = match (D::LISTED, D::STEPPED) {
                    (true, _) => Written::Listed(self.marks),
                    (_, true) => Written::Stepped(std::array::from_fn(|n| {
                        Progression::new(region.start[n], region.extents[n], region.step[n])
                    })),
                    _ => Written::Box(region.start, region.end),
                };
                macro_rules! run {
                    ($position:expr, $point:expr) => {
                        let cursor = Cursor { point: $point, rank, written };
                        // SAFETY: this is the index of a position that nothing else runs.
                        let arguments = unsafe { E::Parameters::at(&host, cursor) };
                        match E::run(E::Index::at(cursor.point), arguments) {
                            Ok(term) => keep($position, term),
                            Err(fault) => return Err(($position, fault)),
                        }
                    };
                }
                if D::LISTED {
                    let listed = &self.listed[..end];
                    while position < end {
                        let ahead = listed[(position + PREFETCHED_POSITIONS).min(end - 1)];
                        E::Parameters::prefetch(&host, ahead);
                        run!(position, [listed[position], 0, 0, 0]);
                        position += 1;
                    }
                    return Ok(());
                }
                let (mut point, last) = (region.point(position), rank - 1);
                let step = if D::STEPPED { region.step[last] } else { 1 };
                while position < end {
                    let (first, mut offset) = (point[last], 0);
                    let length = region.rest_of_row(point, rank, D::STEPPED).min(end - position);
                    while offset < length {
                        point[last] = first + offset * step;
                        run!(position + offset, point);
                        offset += 1;
                    }
                    position += length;
                    point = region.next_row(point, rank);
                }
                Ok(())
            },
        )
    }
}

// SAFETY: `compute` keeps the term of each position that does not fault.
unsafe impl<E: Entry, D: Domain> HostTerms<E::Term> for HostCall<'_, E, D> {
    fn count(&self) -> usize {
        self.region.count
    }

    fn cost(&self) -> usize {
        self.cost
    }

    fn ids<'a>(&'a self, positions: Range<usize>, room: &'a mut [u64]) -> Ids<'a> {
        match (D::LISTED, self.region.rank) {
            (true, _) => Ids::Listed(bytemuck::cast_slice(&self.listed[positions])),
            (false, 1) if D::STEPPED => {
                let index = |position| self.region.point(position)[0] as u64;
                room.iter_mut().zip(positions).for_each(|(id, position)| *id = index(position));
                Ids::Listed(room)
            }
            (false, 1) => Ids::From((self.region.start[0] + positions.start) as u64),
            (false, _) => Ids::From(positions.start as u64),
        }
    }

    unsafe fn run(&self, positions: Range<usize>, batches: &[Batch<'_>]) -> Result<()> {
        let mut host = self.host;
        E::Parameters::bind(&mut host, batches);
        // SAFETY: the rest are among the positions, which nothing else runs. This thread blocks
        // while any other has the batches.
        let walk = &|rest| unsafe { self.walk(&host, rest, |_, _| ()) };
        with_stack(E::NAME, self.local_bytes, positions, walk)
    }

    unsafe fn compute(
        &self,
        positions: Range<usize>,
        terms: &mut [MaybeUninit<E::Term>],
    ) -> Result<()> {
        const {
            let depth = <E::Term as Value>::TUPLE_DEPTH;
            assert!(depth <= 1, "a reducer takes no nested tuples from a kernel: return one tuple");
        }
        assert!(positions.len() == terms.len() && E::Parameters::SCATTERS == 0);
        let (first, terms) =
            (positions.start, AtomicPtr::new(terms.as_mut_ptr().cast::<E::Term>()));
        // SAFETY: the rest are among the positions, which nothing else runs, and each has its term.
        let walk = &|rest| unsafe {
            let terms = terms.load(Relaxed);
            self.walk(
                &self.host,
                rest,
                #[inline(always)]
                move |position, term| terms.add(position - first).write(term),
            )
        };
        with_stack(E::NAME, self.local_bytes, positions, walk)
    }
}

#[inline(always)]
fn with_simd<E: Entry, R>(work: impl FnOnce() -> R) -> R {
    if const { E::WEIGHT < WEIGHT_WORTH_WIDEST_VECTORS } {
        E::vectorize::<false, R>(work)
    } else {
        E::vectorize::<true, R>(work)
    }
}

/// The bytes of the kernel's variables, unless they are too many.
fn measure(kernel: &dyn Erased) -> Result<usize> {
    static LOCAL_BYTES: PerType<usize> = PerType::new();
    let bytes = *LOCAL_BYTES.get_or_make(kernel.key(), || Ok(local_bytes(kernel.callee())))?;
    let fits = super::require_local_room(bytes);
    fits.map(|()| bytes).map_err(|error| kernel.blame(error))
}

type Walk<'a> = &'a (dyn Fn(Range<usize>) -> Stopped + Sync);

/// As `despite_faults`, on a stack that has room for the kernel's variables.
fn with_stack(
    kernel: &str,
    local_bytes: usize,
    positions: Range<usize>,
    walk: Walk<'_>,
) -> Result<()> {
    if local_bytes <= ORDINARY_LOCAL_BYTES || positions.is_empty() {
        return despite_faults(kernel, positions, walk);
    }
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_PER_LOCAL_BYTE * local_bytes);
        let thread = builder.spawn_scoped(scope, || despite_faults(kernel, positions, walk));
        let thread = thread.map_err(|cause| {
            let message = format!("no stack for its {local_bytes} bytes of variables: {cause}");
            blame(kernel, Error::new(ErrorKind::OutOfMemory, message))
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Walks all the positions, going on after each fault, and reports the first.
fn despite_faults(kernel: &str, mut positions: Range<usize>, walk: Walk<'_>) -> Result<()> {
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
