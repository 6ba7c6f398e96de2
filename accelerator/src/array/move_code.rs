//! The device code of fill, take and put.

use isofold_core::Result;

use super::moves::Direction;
use crate::memory::{Access, Span};
use crate::program::{Form, Parameters, ProgramKey};
use crate::terms::{DeviceTerms, Region};

/// The widest integer that elements of some size are made of, as a power of two. Moving these
/// lets a few kernels serve every type, with neighbouring threads on neighbouring addresses.
#[derive(Clone, Copy)]
pub(super) struct MoveUnit(usize);

impl MoveUnit {
    pub(super) fn of(element_bytes: usize) -> Self {
        Self(element_bytes.trailing_zeros().min(3) as usize)
    }

    pub(super) fn bytes(self) -> usize {
        1 << self.0
    }

    pub(super) fn name(self) -> &'static str {
        ["u8", "u16", "u32", "u64"][self.0]
    }

    /// Declares `Pattern`, which passes these bytes by value.
    pub(super) fn pattern_type(self, pattern: &[u8]) -> String {
        format!(
            "typedef struct {{ {} units[{}]; }} Pattern;",
            self.name(),
            pattern.len() / self.bytes()
        )
    }

    pub(super) fn form(self, arrays: &[Span<'_>]) -> Form {
        let narrow = arrays.iter().all(|span| Form::is_narrow(span.len() / self.bytes()));
        Form { narrow, settled: 0 }
    }
}

/// The target is exclusive, and the region is its units.
pub(super) struct Fill<'a> {
    pub(super) target: Span<'a>,
    pub(super) pattern: &'a [u8],
    pub(super) unit: MoveUnit,
    pub(super) region: Region<'a>,
}

impl Fill<'_> {
    fn units(&self) -> usize {
        self.pattern.len() / self.unit.bytes()
    }
}

// SAFETY: each index writes its own unit of an exclusive target.
unsafe impl DeviceTerms for Fill<'_> {
    fn name(&self) -> &str {
        "fill"
    }

    fn key(&self) -> ProgramKey {
        ProgramKey::of::<Fill<'static>>().variant(self.pattern.len())
    }

    fn region(&self) -> &Region<'_> {
        &self.region
    }

    fn form(&self) -> Form {
        self.unit.form(&[self.target])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        list.value("Pattern", "pattern", self.pattern);
        list.array(self.unit.name(), "target", self.target, Access::Write)
    }

    fn definitions(&self) -> String {
        self.unit.pattern_type(self.pattern)
    }

    fn statements(&self) -> Vec<String> {
        vec![format!("target[index0] = pattern.units[index0 % {}];", self.units())]
    }
}

/// The target is exclusive, the list fits the indexed side, and a put's list has no repeat. The
/// region is the list's items, and then the units of one if there are several.
pub(super) struct Move<'a> {
    pub(super) direction: Direction,
    pub(super) target: Span<'a>,
    pub(super) source: Span<'a>,
    pub(super) list: Span<'a>,
    pub(super) unit: MoveUnit,
    pub(super) region: Region<'a>,
}

// SAFETY: each index writes a unit of its own, in an exclusive target, and the list fits.
unsafe impl DeviceTerms for Move<'_> {
    fn name(&self) -> &str {
        self.direction.name()
    }

    fn key(&self) -> ProgramKey {
        ProgramKey::of::<Direction>().variant(2 * self.unit.0 + self.direction as usize)
    }

    fn region(&self) -> &Region<'_> {
        &self.region
    }

    fn form(&self) -> Form {
        self.unit.form(&[self.target, self.source])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        list.array(self.unit.name(), "target", self.target, Access::Write)?;
        list.array(self.unit.name(), "source", self.source, Access::Read)?;
        list.array("u64", "items", self.list, Access::Read)
    }

    fn statements(&self) -> Vec<String> {
        let within = if self.region.rank == 1 { "" } else { " * end1 + index1" };
        let (packed, listed) = (format!("index0{within}"), format!("(Size)items[index0]{within}"));
        vec![match self.direction {
            Direction::Take => format!("target[{packed}] = source[{listed}];"),
            Direction::Put => format!("target[{listed}] = source[{packed}];"),
        }]
    }
}
