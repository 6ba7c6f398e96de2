//! Many results on an OpenCL or CUDA device, in two launches at most.

use std::ops::Range;

use isofold_core::Result;
use isofold_core::internal::Axes;

use super::Grouping;
use crate::RunQueue;
use crate::backend::{Geometry, Module, Target};
use crate::memory::{Access, Span};
use crate::program::{ElementCode, Parameters, ProgramKey, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::reduce::device::{FoldOperation, FoldScratch};
use crate::reduce::layout::{FoldLayout, ResultSize, SUM_WORDS};
use crate::reduce::targets::{TARGET_NAMES, TargetArrays, list_targets};
use crate::terms::{DeviceTerms, Positions, Reciprocal};
use crate::tuning::{
    CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP, GPU_THREADS_PER_UNIT, MOST_PIECES, TEAM_SIZE,
    TERMS_OF_A_PIECE, TERMS_OF_A_THREAD,
};
use crate::unrounded::{CellArray, add_in_parts, spill_code};

#[derive(Clone, Copy)]
pub(super) enum ManyOutput<'a> {
    Targets(TargetArrays<'a>),
    /// The results are added to them.
    Cells(CellArray<'a>),
}

/// # Safety
/// The grouping fits the terms, which have no effect. The destination is exclusive, and has each of
/// the grouping's results.
pub(super) unsafe fn fold(
    queue: &RunQueue,
    scratch: &mut FoldScratch,
    operation: FoldOperation,
    grouping: &Grouping<'_>,
    terms: &dyn DeviceTerms,
    destination: ManyOutput<'_>,
    label: &Label,
) -> Result<()> {
    let (target, positions) = (queue.device().target()?, Positions::row_major(terms));
    let units = queue.device().compute_units();
    let (size, cut) = (ResultSize::of(operation.parts)?, Pieces::of(grouping, target, units));
    // A partial in C has at least one word and one pair.
    let partial_words = size.words.max(1) + 2 * size.sums.max(1);
    scratch.groups.grow_afresh(cut.pieces.max(1) * partial_words * size_of::<u64>())?;
    scratch
        .totals
        .grow_afresh((cut.accumulators * size.sums * SUM_WORDS + 1) * size_of::<u64>())?;
    let (narrow, weight, count) = (positions.form().narrow, terms.weight(), positions.count());
    let mut attempt = |results: Range<usize>, spills: Span<'_>| {
        let threads = [cut.pieces * cut.lanes, results.len()];
        let passes = threads
            .map(|threads| geometry(target, units, threads, count).filter(|_| !results.is_empty()));
        let mut skeleton = Many {
            scratch,
            operation,
            grouping,
            destination,
            cut,
            narrow,
            weight,
            results,
            spills,
            passes,
        };
        // SAFETY: the terms have no effect, and each result's thread has its elements to itself.
        let launched = unsafe { queue.run_program(&positions, &mut skeleton, label.clone()) };
        // The first pass may have run alone, and left the accumulators other than zero.
        launched.inspect_err(|_| scratch.totals.deallocate())
    };
    match destination {
        ManyOutput::Targets(_) => attempt(0..grouping.results(), Span::EMPTY),
        // SAFETY: the cells are exclusive, and an attempt leaves the scratch as it found it.
        ManyOutput::Cells(cells) => unsafe {
            add_in_parts(queue, &[cells], grouping.results(), &mut attempt)
        },
    }
}

/// On a CPU, a group is one thread that takes a run of the `threads` that a GPU would have.
fn geometry(target: Target, units: usize, threads: usize, terms: usize) -> Option<Geometry> {
    let groups = match target.cpu_shaped {
        true => threads
            .min(threads.saturating_add(terms).div_ceil(CPU_POSITIONS_PER_GROUP))
            .min(units * CPU_GROUPS_PER_UNIT),
        false => threads.div_ceil(target.group_size),
    };
    (threads > 0).then(|| Geometry::linear(groups, target.group_size))
}

/// How the results are cut in pieces, each for a team of threads. An uncut one has a single thread.
#[derive(Clone, Copy)]
struct Pieces {
    /// The threads of a team.
    lanes: usize,
    pieces: usize,
    /// For the results of several pieces.
    accumulators: usize,
}

impl Pieces {
    fn of(grouping: &Grouping<'_>, target: Target, units: usize) -> Self {
        let team = TEAM_SIZE.min(target.group_size);
        let axes = match grouping {
            Grouping::Axes { axes, .. } => axes,
            Grouping::Segments(segments) => {
                return Self {
                    lanes: team,
                    pieces: segments.piece_count(),
                    accumulators: segments.accumulators(),
                };
            }
        };
        // Neighbouring threads read neighbouring terms: those of one result, or of different ones.
        let lanes =
            if axes.keeps_the_fastest() && axes.kept.axis(0).0 >= TEAM_SIZE { 1 } else { team };
        let (results, terms) = (axes.kept.count(), axes.reduced.count());
        let filling =
            units * if target.cpu_shaped { CPU_GROUPS_PER_UNIT } else { GPU_THREADS_PER_UNIT };
        let most = (terms / (2 * TERMS_OF_A_THREAD * lanes)).clamp(1, MOST_PIECES);
        let each = filling.div_ceil(results.saturating_mul(lanes).max(1)).min(most);
        let each = if terms <= TERMS_OF_A_THREAD || each * lanes == 1 { 0 } else { each };
        Self { lanes, pieces: each * results, accumulators: if each > 1 { results } else { 0 } }
    }
}

struct Many<'a> {
    scratch: &'a FoldScratch,
    operation: FoldOperation,
    grouping: &'a Grouping<'a>,
    destination: ManyOutput<'a>,
    cut: Pieces,
    narrow: bool,
    weight: usize,
    results: Range<usize>,
    spills: Span<'a>,
    passes: [Option<Geometry>; 2],
}

impl Many<'_> {
    fn has_segments(&self) -> bool {
        matches!(self.grouping, Grouping::Segments(_))
    }

    fn adds(&self) -> bool {
        matches!(self.destination, ManyOutput::Cells(_))
    }

    /// A box has at most two groups of kept axes, and two of reduced ones.
    fn list_axes(&self, axes: &Axes, list: &mut dyn Parameters) {
        let (results, terms) = (axes.kept.count(), axes.reduced.count());
        list.value("u64", "result_count", &results.to_ne_bytes());
        list.size("pieces_of_each", self.cut.pieces / results.max(1));
        list.size("terms_of_each", if results == 0 { 0 } else { terms });
        for (group, [extent, inner, outer, multiplier, shift]) in [
            (
                &axes.kept,
                ["kept_extent", "kept_inner", "kept_outer", "kept_multiplier", "kept_shift"],
            ),
            (
                &axes.reduced,
                ["run_extent", "run_inner", "run_outer", "run_multiplier", "run_shift"],
            ),
        ] {
            list.size(extent, group.axis(0).0);
            list.size(inner, group.axis(0).1);
            list.size(outer, group.axis(1).1);
            Reciprocal::list(group.axis(0).0, self.narrow, [multiplier, shift], list);
        }
        // Results that have pieces are fewer than their terms, and so fit a `Size`.
        let divisor = if self.cut.pieces > 0 { results } else { 1 };
        Reciprocal::list(divisor, self.narrow, ["result_multiplier", "result_shift"], list);
    }
}

impl Skeleton for Many<'_> {
    fn key(&self) -> ProgramKey {
        let traits = usize::from(self.has_segments()) + 2 * usize::from(self.adds());
        // A single reduction has the variants 0 and 1.
        self.operation.key.variant(4 * self.cut.lanes + traits)
    }

    fn text(&self) -> SkeletonText {
        let layout = FoldLayout::of(self.operation.parts);
        let mut code = layout.code(self.weight, true) + &spill_code();
        for (name, value) in [
            ("HAS_SEGMENTS", self.has_segments().into()),
            ("ADDS", self.adds().into()),
            ("LANES", self.cut.lanes),
            ("TERMS_OF_A_THREAD", TERMS_OF_A_THREAD),
            ("TERMS_OF_A_PIECE", TERMS_OF_A_PIECE),
            ("MOST_PIECES", MOST_PIECES),
        ] {
            code += &format!("#define {name} {value}\n");
        }
        code += concat!(include_str!("../c/partial.h"), include_str!("../c/many.h"));
        let (term_fields, second_entry) = (Some(layout.term_fields()), Some("iso_results"));
        SkeletonText { term_fields, code, second_entry, ..SkeletonText::default() }
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        Ok(self.passes)
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let Range { start, end } = self.results;
        for (name, value) in
            [("first_result", start), ("end_result", end), ("piece_count", self.cut.pieces)]
        {
            list.value("u64", name, &value.to_ne_bytes());
        }
        list.scratch("partials", self.scratch.groups.span())?;
        list.scratch("accumulators", self.scratch.totals.span())?;
        match self.grouping {
            Grouping::Axes { axes, .. } => self.list_axes(axes, list),
            Grouping::Segments(segments) => {
                segments
                    .tables()
                    .into_iter()
                    .try_for_each(|(name, span)| list.array("u64", name, span, Access::Read))?;
            }
        }
        match self.destination {
            ManyOutput::Targets(targets) => list_targets(targets, list),
            ManyOutput::Cells(cells) => {
                list.scratch("spills", self.spills)?;
                list.array("u8", TARGET_NAMES[0], cells.span, Access::Write)
            }
        }
    }
}
