//! Rounds pairs, with their spills, where they are.

use isofold_core::Result;
use isofold_core::internal::{Rule, Spill, Spills};
use isofold_profile::Activity;

use super::spill_code;
use crate::memory::{Access, Buffer, HostElements, Span};
use crate::program::{Form, Parameters, ProgramKey};
use crate::terms::{DeviceTerms, Region};
use crate::{MemoryKind, RunQueue, launch};

/// With `adds_old`, each number of the target is one more term of its sum.
///
/// # Safety
/// The caller has the target to itself. It has a number for each of the rule's cells.
pub(crate) unsafe fn round(
    queue: &RunQueue,
    rule: &dyn Rule,
    cells: Span<'_>,
    spills: &Spills,
    target: Span<'_>,
    adds_old: bool,
) -> Result<()> {
    let (spills, cell_bytes, number_bytes) =
        (spills.in_order(), rule.cell_bytes(), rule.number_bytes());
    let count = cells.len() / cell_bytes;
    let label = queue.label(Activity::Reduction, || ("round", cells.len() + target.len()));
    let Some(threads) = queue.host_threads() else {
        let spills = Buffer::from_bytes(queue, MemoryKind::Device, bytemuck::cast_slice(&spills))?;
        let (bits, region) = (8 * number_bytes, Region::of_range(count));
        return launch::on_device(
            queue,
            &Round { cells, spills: spills.span(), target, bits, adds_old, region },
            label,
        );
    };
    let _timer = label.time_on_host();
    let (cells, target) = (HostElements::of(cells, queue)?, HostElements::of(target, queue)?);
    threads.for_each_run(count, cell_bytes + number_bytes, |run| {
        let bytes = |each: usize| run.start * each..run.end * each;
        // SAFETY: both hold these cells, the target is exclusive, and runs do not overlap.
        let (cells, numbers) =
            unsafe { (cells.shared_part(bytes(cell_bytes)), target.part(bytes(number_bytes))) };
        rule.round(run.start, cells, &spills, numbers, adds_old);
        Ok(())
    })
}

/// The target is exclusive, the region is its numbers, and the spills are in order.
struct Round<'a> {
    cells: Span<'a>,
    spills: Span<'a>,
    target: Span<'a>,
    bits: usize,
    adds_old: bool,
    region: Region<'a>,
}

// SAFETY: each index writes its own number of an exclusive target, and reads its own pair.
unsafe impl DeviceTerms for Round<'_> {
    fn name(&self) -> &str {
        "round"
    }

    fn key(&self) -> ProgramKey {
        ProgramKey::of::<Round<'static>>().variant(self.bits + usize::from(self.adds_old))
    }

    fn region(&self) -> &Region<'_> {
        &self.region
    }

    fn form(&self) -> Form {
        Form { narrow: true, settled: 0 }
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        list.value("u64", "spill_count", &(self.spills.len() / size_of::<Spill>()).to_ne_bytes());
        list.array("u64", "spills", self.spills, Access::Read)?;
        list.array("iso_Pair", "cells", self.cells, Access::Read)?;
        list.array(
            if self.bits == 64 { "u64" } else { "u32" },
            "target",
            self.target,
            Access::Write,
        )
    }

    fn definitions(&self) -> String {
        spill_code() + include_str!("round.h")
    }

    fn statements(&self) -> Vec<String> {
        let Self { bits, adds_old, .. } = *self;
        let old =
            if adds_old { format!("(f64)f{bits}_from_bits(target[index0])") } else { "0.0".into() };
        vec![format!(
            "target[index0] = (u{bits})iso_round_cell(cells[index0], {adds_old}, {old}, index0, spills, spill_count, {bits});"
        )]
    }
}
