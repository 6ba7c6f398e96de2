//! `if`, `match` and jumps.

use super::scope::{Kind, Seen};
use super::types::Ty;
use super::{Generator, word_if};

impl Generator {
    pub(super) fn if_statement(&mut self, depth: usize) -> Option<String> {
        let mut text =
            format!("if {} {}", self.expression(&Ty::Bool, 2), self.block(2, depth, None));
        if self.dice.percent(20) {
            text += &format!(
                " else if {} {}",
                self.expression(&Ty::Bool, 1),
                self.block(1, depth, None)
            );
        }
        if self.dice.percent(50) {
            text += &format!(" else {}", self.block(2, depth, None));
        }
        Some(text + "\n")
    }

    pub(super) fn if_value(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let (condition, then) = (self.expression(&Ty::Bool, depth), self.expression(ty, depth));
        let otherwise = self.expression(ty, depth);
        Some(format!("(if {condition} {{\n{then}\n}} else {{\n{otherwise}\n}})"))
    }

    pub(super) fn match_statement(&mut self, depth: usize) -> Option<String> {
        Some(self.choice(&|g| g.block(1, depth, None)) + "\n")
    }

    pub(super) fn match_value(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(format!("({})", self.choice(&|g| g.expression(ty, depth))))
    }

    fn choice(&mut self, body: &dyn Fn(&mut Self) -> String) -> String {
        if self.dice.percent(20) {
            let value = self.expression(&Ty::Bool, 1);
            return format!(
                "match {value} {{\nfalse => {},\ntrue => {},\n}}",
                body(self),
                body(self)
            );
        }
        let ty = self.type_that(Ty::is_integer);
        let mut text = format!("match {} % 6 {{\n", self.expression(&ty, 1));
        for _ in 0..self.dice.between(1, 3) {
            text += &self.scoped(|g| format!("{} => {},\n", g.arm_pattern(&ty), body(g)));
        }
        format!("{text}_ => {},\n}}", body(self))
    }

    fn arm_pattern(&mut self, ty: &Ty) -> String {
        let low = self.dice.below(5) as i32 - if ty.is_signed() { 3 } else { 0 };
        let high = low + self.dice.between(1, 3) as i32;
        let mut pattern = match self.dice.below(7) {
            0 => format!("{low} | {high}"),
            1 => format!("{low}..{high}"),
            2 => format!("{ty}::MIN..={low}"),
            3 => format!("{high}.."),
            4 => {
                let name = self.name("CASE");
                self.items.push(format!("const {name}: {ty} = {low};"));
                name
            }
            5 => {
                let name = self.variable_name();
                self.declare(&name, Kind::Bounded(ty.clone(), (low.into(), high.into())), false);
                format!("{name} @ {low}..={high}")
            }
            _ => low.to_string(),
        };
        if self.dice.percent(25) {
            pattern += &format!(" if {}", self.expression(&Ty::Bool, 1));
        }
        pattern
    }

    /// `break`, `continue` or `return`, under a condition.
    pub(super) fn jump(&mut self, _: usize) -> Option<String> {
        let target = self.dice.pick_any(self.scope.loops.iter().cloned().enumerate());
        let Some((position, target)) = target.filter(|_| self.dice.percent(90)) else {
            return self.dice.percent(35).then(|| self.early_return());
        };
        let condition = self.expression(&Ty::Bool, 1);
        let is_innermost = position + 1 == self.scope.loops.len();
        let label = format!(" {}", target.label);
        let label = word_if(!is_innermost || self.dice.percent(30), &label);
        let jump = match target.value {
            _ if self.dice.percent(50) => format!("continue{label}"),
            Some(ty) => format!("break{label} {}", self.expression(&ty, 1)),
            None => format!("break{label}"),
        };
        Some(format!("if {condition} {{\n{jump};\n}}\n"))
    }

    /// Most indices go on, or the rest of the function would test nothing.
    fn early_return(&mut self) -> String {
        let value = self.expression(&self.type_that(Ty::is_integer), 1);
        let (statements, result) = self.ending();
        format!("if {value} % 5 == 3 {{\n{statements}return {result};\n}}\n")
    }

    /// The last statements of the function, and its result.
    pub(super) fn ending(&mut self) -> (&'static str, String) {
        let result =
            self.scope.result.clone().map(|ty| self.expression(&ty, 2)).unwrap_or_default();
        match self.scope.seen {
            Seen::Copied => ("*all_seen = seen;\n", result),
            Seen::Scattered => ("scatter_checksums(all_seen, &seen);\n", result),
            Seen::Returned => ("", format!("({result}, digest(&seen))")),
            Seen::Borrowed | Seen::Nowhere => ("", result),
        }
    }
}
