//! Moves flagged terms on an OpenCL or CUDA device, in two launches.

use isofold_core::Result;

use crate::backend::{Geometry, Module};
use crate::memory::{Access, Span};
use crate::program::{GroupRuns, Parameters, ProgramKey, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::terms::{DeviceTerms, Positions, TermType};
use crate::{GenericDeviceStorage, RunQueue};

pub(super) struct Moves<'a> {
    pub(super) term: TermType,
    pub(super) flags: Span<'a>,
    pub(super) target: Span<'a>,
    pub(super) keeps_rest: bool,
}

impl Moves<'_> {
    /// Waits for the number of flags that are set.
    ///
    /// # Safety
    /// Each term has a flag of 0 or 1. The target is exclusive, and has room for all the terms.
    pub(super) unsafe fn run(
        self,
        queue: &RunQueue,
        counts: &mut GenericDeviceStorage,
        terms: &dyn DeviceTerms,
        label: Label,
    ) -> Result<usize> {
        let (runs, mut total) = (GroupRuns::of(queue, terms.region().count)?, [0]);
        let counts = counts.room::<usize>(runs.groups + 1)?;
        let mut skeleton = SelectPasses { moves: self, runs, counts: counts.span() };
        // SAFETY: the skeleton runs each position once, and the counts give each its own element.
        unsafe { queue.run_program(&Positions::row_major(terms), &mut skeleton, label)? };
        counts.view().slice(runs.groups..).copy_to_slice(&mut total)?;
        Ok(total[0])
    }
}

struct SelectPasses<'a> {
    moves: Moves<'a>,
    runs: GroupRuns,
    counts: Span<'a>,
}

impl Skeleton for SelectPasses<'_> {
    fn key(&self) -> ProgramKey {
        self.moves.term.key::<SelectPasses<'static>>()
    }

    fn text(&self) -> SkeletonText {
        self.moves.term.skeleton(
            &(GroupRuns::counting_code("u64") + include_str!("select.h")),
            Some("iso_select"),
        )
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        Ok([Some(self.runs.geometry()); 2])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let Moves { term, flags, target, keeps_rest } = self.moves;
        self.runs.parameters(list);
        list.value("u32", "keeps_rest", &u32::from(keeps_rest).to_ne_bytes());
        list.scratch("counts", self.counts)?;
        list.array("u8", "flags", flags, Access::Read)?;
        list.array(term.c_type, "target", target, Access::Write)
    }
}
