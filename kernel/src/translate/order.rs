//! Rust's order of evaluation. A value that a later operand changes is copied before that operand.

use super::Translated;
use super::code::Code;
use super::coerce::is_double_reference;
use super::place::behind_all;
use super::writer::Writer;
use crate::syntax::Expr;

/// A moment in the translation of an expression.
#[derive(Clone, Copy)]
pub(super) struct EvaluationPoint {
    lines: usize,
    writes: usize,
}

impl Writer<'_> {
    pub(super) fn mark(&self) -> EvaluationPoint {
        EvaluationPoint { lines: self.lines.len(), writes: self.writes }
    }

    pub(super) fn has_written_since(&self, mark: EvaluationPoint) -> bool {
        mark.writes != self.writes
    }

    /// The value as it was at `mark`.
    pub(super) fn as_of(&mut self, mark: EvaluationPoint, value: Code) -> Translated<Code> {
        if !self.has_written_since(mark) {
            return Ok(value);
        }
        self.wrote_after_double_reference |= value.ty.holds(is_double_reference);
        if value.stable { Ok(value) } else { self.copy_at(mark.lines, value) }
    }

    /// Evaluates from left to right, passing each value through `adjust` as it comes.
    pub(super) fn in_order<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        mut adjust: impl FnMut(&mut Self, usize, Code) -> Translated<Code>,
    ) -> Translated<Vec<Code>> {
        let mut evaluated = Vec::new();
        for (position, expr) in exprs.into_iter().enumerate() {
            let value = self.value(expr)?;
            evaluated.push((adjust(self, position, value)?, self.mark()));
        }
        // From the last, so that an inserted line moves no mark that is still needed.
        let kept = evaluated.into_iter().rev();
        let kept = kept.map(|(value, mark)| self.as_of(mark, value));
        let mut values = kept.collect::<Translated<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }

    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Translated<Vec<Code>> {
        self.in_order(exprs, |_, _, value| Ok(value))
    }

    /// The values behind any references.
    pub(super) fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Translated<Vec<Code>> {
        self.in_order(exprs, |_, _, value| Ok(behind_all(value)))
    }
}
