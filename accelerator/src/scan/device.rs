//! A scan on an OpenCL or CUDA device, in two launches at most.

use isofold_core::Result;
use isofold_core::internal::{LARGE, Operator};
use isofold_kernel::internal::exact_header;

use crate::backend::{Geometry, Module};
use crate::memory::{Access, Span};
use crate::program::{GroupRuns, Parameters, ProgramKey, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::reduce::{GROUP_SUM_CODE, SUM_WORDS};
use crate::terms::{DeviceTerms, Positions, TermType};
use crate::{GenericDeviceStorage, RunQueue};

#[derive(Clone, Copy)]
pub(super) struct DeviceScan<'a> {
    pub(super) term: TermType,
    pub(super) operator: Operator,
    /// The bits of a number that changes no other. An exact sum needs none.
    pub(super) identity: u64,
    /// As `with_start_words` gives it.
    pub(super) start: Option<Span<'a>>,
    pub(super) target: Span<'a>,
    pub(super) len: usize,
    pub(super) is_exclusive: bool,
}

impl DeviceScan<'_> {
    fn is_exact(&self) -> bool {
        self.operator == Operator::Sum && self.term.c_type.starts_with('f')
    }

    /// # Safety
    /// The terms have no effect. The target is exclusive, and has `len` elements: one for each term,
    /// or if the scan is exclusive perhaps one more.
    pub(super) unsafe fn run(
        self,
        queue: &RunQueue,
        carries: &mut GenericDeviceStorage,
        terms: &dyn DeviceTerms,
        label: Label,
    ) -> Result<()> {
        let runs = GroupRuns::of(queue, self.len.saturating_sub(self.is_exclusive.into()))?;
        let words = runs.groups * self.term.scalars * if self.is_exact() { SUM_WORDS } else { 1 };
        let mut skeleton =
            ScanPasses { scan: self, runs, carries: carries.room::<u64>(words)?.span() };
        // SAFETY: each group writes its own carry, and then the elements of its own positions.
        unsafe { queue.run_program(&Positions::row_major(terms), &mut skeleton, label) }
    }
}

struct ScanPasses<'a> {
    scan: DeviceScan<'a>,
    runs: GroupRuns,
    carries: Span<'a>,
}

impl Skeleton for ScanPasses<'_> {
    fn key(&self) -> ProgramKey {
        self.scan.term.key::<ScanPasses<'static>>().variant(self.scan.operator as usize)
    }

    fn text(&self) -> SkeletonText {
        let DeviceScan { term, operator, .. } = self.scan;
        let (kind, bits) = term.c_type.split_at(1);
        let mut code = format!(
            "#define BITS {bits}\n#define IS_FLOAT {}\n#define IS_SUM {}\n#define IS_MAX {}\n\
             #define FROM_BITS(word) {}\n#define TO_BITS(value) {}\n",
            u8::from(kind == "f"),
            u8::from(operator == Operator::Sum),
            u8::from(operator == Operator::Max),
            if kind == "f" {
                format!("f{bits}_from_bits((u{bits})(word))")
            } else {
                "((Value)(word))".into()
            },
            if kind == "f" { format!("f{bits}_to_bits(value)") } else { "((u64)(value))".into() },
        );
        code += &exact_header();
        code += &match self.scan.is_exact() {
            true => format!(
                "#define SUMS 1\n#define LARGE {LARGE:e}\n{GROUP_SUM_CODE}{}",
                include_str!("c/estimate.h")
            ),
            false => include_str!("c/plain.h").into(),
        };
        term.skeleton(
            &[&code, GroupRuns::CODE, include_str!("c/scan.h")].concat(),
            Some("iso_scan"),
        )
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        // The last group's carry is of no use.
        let with_groups = |groups: usize| {
            let geometry =
                Geometry { groups: [groups, self.scan.term.scalars, 1], ..self.runs.geometry() };
            (groups > 0 && self.scan.len > 0).then_some(geometry)
        };
        Ok([with_groups(self.runs.groups - 1), with_groups(self.runs.groups)])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let DeviceScan { term, identity, start, target, is_exclusive, .. } = self.scan;
        self.runs.parameters(list);
        list.value("u32", "shift", &u32::from(is_exclusive).to_ne_bytes());
        list.value("u32", "has_start", &u32::from(start.is_some()).to_ne_bytes());
        list.value("u64", "identity", &identity.to_ne_bytes());
        list.array("u64", "start", start.unwrap_or(Span::EMPTY), Access::Read)?;
        list.scratch("carries", self.carries)?;
        list.array(term.c_type, "target", target, Access::Write)
    }
}
