//! The checks that can end an index's work.
//!
//! One that the launch can settle is a branch that `SETTLED` removes. That of an index which
//! depends on data has no branch: the function goes on with the index 0, and returns at its next
//! `CLine::ReturnIfFailed`. One of those comes before each write to an output and each round of a
//! long loop, so going on has no effect that can be seen.

use super::Translated;
use super::code::Code;
use super::conditions::{Comparison, FormulaId};
use super::lines::CLine;
use super::writer::Writer;
use crate::fault::{Cause, FaultSite};
use crate::syntax::Site;
use crate::types::Type;

/// A check, before it has a number.
pub(super) struct FaultCheck {
    pub(super) site: FaultSite,
    /// The C of its failure.
    pub(super) failed: String,
    /// The C of the fault's index and limit.
    pub(super) details: String,
    /// It cannot fail if any of these holds.
    pub(super) spared_by: Vec<Comparison>,
}

impl Writer<'_> {
    /// The comparison, if a launch knows both sides.
    pub(super) fn compare(
        &mut self,
        comparison: fn(FormulaId, FormulaId) -> Comparison,
        [low, high]: [&Code; 2],
    ) -> Option<Comparison> {
        Some(comparison(self.formula(low)?, self.formula(high)?))
    }

    /// The number by which a device reports this check's fault.
    fn site_number(&mut self, site: FaultSite) -> usize {
        self.can_fault = true;
        self.definitions.sites.push(site);
        self.definitions.sites.len()
    }

    pub(super) fn check(
        &mut self,
        FaultCheck { site, mut failed, details, spared_by }: FaultCheck,
    ) {
        if !spared_by.is_empty() {
            let bit = self.definitions.conditions.bit(spared_by);
            failed = format!("UNSETTLED({bit}) && {failed}");
        }
        let (number, early_return) = (self.site_number(site), self.early_return());
        self.emit(format!("if ({failed}) {{ fail(fault, {number}, {details}); {early_return} }}"));
    }

    /// The statement that ends the function after a fault.
    pub(super) fn early_return(&self) -> &'static str {
        match self.description.result {
            Type::Unit => "return;",
            _ => "return none;",
        }
    }

    /// The line that no index passes after a fault.
    #[must_use]
    pub(super) fn return_if_failed(&mut self) -> CLine {
        self.needs_no_fault = true;
        CLine::ReturnIfFailed
    }

    pub(super) fn emit_return_if_failed(&mut self) {
        let line = self.return_if_failed();
        self.lines.push(line);
    }

    /// Checks that a divisor or a step is not zero.
    pub(super) fn check_nonzero(&mut self, value: Code, site: FaultSite) -> Translated<Code> {
        if value.range.is_some_and(|(low, high)| low > 0 || high < 0) {
            return Ok(value);
        }
        let value = self.pin(value)?;
        let spared_by = Vec::from_iter(self.compare(Comparison::Below, [&Code::count(0), &value]));
        let failed = format!("{} == 0", value.text);
        self.check(FaultCheck { site, failed, details: "0, 0".into(), spared_by });
        Ok(value)
    }

    /// An index below `len`, which is `index` unless the check fails.
    pub(super) fn check_index(&mut self, index: Code, len: &Code, site: Site) -> Translated<Code> {
        let (index, site) = (self.pin(index)?, FaultSite(Cause::Index, site));
        if (index.range.zip(len.known())).is_some_and(|((_, high), len)| high < len) {
            return Ok(index);
        }
        let details = format!("{}, {}", index.text, len.text);
        let fits = self.compare(Comparison::Below, [&index, len]);
        let has_items = self.compare(Comparison::Below, [&Code::count(0), len]);
        // Each round of a long loop has a branch anyway.
        if fits.is_some() || has_items.is_none() || self.is_in_long_loop() {
            let failed = format!("{} >= {}", index.text, len.text);
            self.check(FaultCheck { site, failed, details, spared_by: Vec::from_iter(fits) });
            return Ok(index);
        }
        if len.known().is_none_or(|len| len == 0) {
            let (failed, spared_by) = (format!("{} == 0", len.text), Vec::from_iter(has_items));
            self.check(FaultCheck { site, failed, details: details.clone(), spared_by });
        }
        self.goes_on_after_fault = true;
        let (number, name) = (self.site_number(site), self.temporary_name());
        self.emit(format!("const u64 {name} = checked(fault, {number}, {details});"));
        Ok(Code::fixed(name, Type::USIZE))
    }
}
