//! A launch that keeps each term, for algorithms that must compute them only once.

use std::mem::MaybeUninit;

use isofold_core::{Element, Result};
use isofold_profile::Activity;

use crate::backend::host::Threads;
use crate::backend::{Geometry, Module};
use crate::memory::{Access, HostElements, Span};
use crate::program::{GroupRuns, Parameters, ProgramKey, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::terms::{self, Algorithm, DeviceTerms, HostTerms, Positions, Supply, TermType};
use crate::{ArrayViewMut, RunQueue};

/// Terms whose bytes are a number of the type `E`.
///
/// # Safety
/// The two have the same size and alignment, and a term has no padding.
pub(crate) unsafe trait StoredAs<E> {}

// SAFETY: an element is `Pod`.
unsafe impl<E: Element> StoredAs<E> for E {}
// SAFETY: a `bool` is one byte, 0 or 1.
unsafe impl StoredAs<u8> for bool {}

/// Sets each element of the target to the term of its position.
pub(crate) fn store<T: StoredAs<E> + Send, E: Element>(
    queue: &RunQueue,
    target: &mut ArrayViewMut<'_, E>,
    terms: &impl Supply<T>,
) -> Result<()> {
    let term = TermType::of::<E>();
    assert!(target.len() == terms.region().count && term.scalars == 1);
    terms::run(queue, terms, Store { queue, target: target.span(), term })
}

/// The target is exclusive, and has room for each term.
struct Store<'a> {
    queue: &'a RunQueue,
    target: Span<'a>,
    term: TermType,
}

impl<T: Send> Algorithm<T> for Store<'_> {
    type Output = ();

    const ACTIVITY: Activity = Activity::Kernel;

    fn name() -> String {
        "store".into()
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        let slots = HostElements::<MaybeUninit<T>>::of(self.target, self.queue)?;
        // SAFETY: the runs lie below the count, and do not overlap.
        let work: &(dyn Fn(std::ops::Range<usize>) -> _ + Sync) =
            &|run| unsafe { terms.compute(run.clone(), slots.part(run)) };
        threads.for_each_run(terms.count(), terms.cost() + size_of::<T>(), work)
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        let runs = GroupRuns::of(self.queue, terms.region().count)?;
        let mut skeleton = EachTerm { runs, target: self.target, term: self.term };
        // SAFETY: the skeleton runs each position once, and writes that position's element.
        unsafe { self.queue.run_program(&Positions::row_major(terms), &mut skeleton, label) }
    }
}

struct EachTerm<'a> {
    runs: GroupRuns,
    target: Span<'a>,
    term: TermType,
}

impl Skeleton for EachTerm<'_> {
    fn key(&self) -> ProgramKey {
        self.term.key::<EachTerm<'static>>()
    }

    fn text(&self) -> SkeletonText {
        self.term.skeleton(&(GroupRuns::counting_code("u32") + include_str!("store.h")), None)
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        Ok([Some(self.runs.geometry()).filter(|_| self.runs.count > 0), None])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        self.runs.parameters(list);
        list.array(self.term.c_type, "stored", self.target, Access::Write)
    }
}
