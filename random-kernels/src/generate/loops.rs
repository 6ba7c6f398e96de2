//! Loops. Each ends after a few rounds, whatever the data and even if an index has wrapped.

use std::mem;

use super::indices::Index;
use super::parameters::KNOB;
use super::scope::{Kind, Loop};
use super::types::{Ty, USIZE};
use super::{Generator, word_if};

impl Generator {
    /// The label, and the statements of the body. The variable is as `declare` takes it.
    fn body(
        &mut self,
        depth: usize,
        value: Option<&Ty>,
        (text, kind, is_writable): (&str, Kind, bool),
    ) -> (String, String) {
        let label = self.name("'loop");
        self.scope.loops.push(Loop { label: label.clone(), value: value.cloned() });
        let body = self.scoped(|g| {
            let first = g.scope.variables.len();
            g.declare(text, kind, is_writable);
            g.notes(first) + &g.statements(g.dice.between(1, 3), depth)
        });
        self.scope.loops.pop();
        (label, body)
    }

    pub(super) fn for_range(&mut self, depth: usize) -> Option<String> {
        let (rounds, is_inclusive) = (self.dice.between(1, 4), self.dice.percent(40));
        let (dots, length) = if is_inclusive { ("..=", rounds - 1) } else { ("..", rounds) };
        let (first, last) = (self.variable_name(), rounds as i128 - 1);
        let from_first = format!("{first}{dots}{first} + {length}");
        let (start, range, kind) = match (self.dice.below(10), self.small_argument()) {
            (0 | 1, _) => {
                let ty = Ty::Integer(self.dice.pick(&["i32", "isize", "i8"]));
                let range = format!("-1_{ty}{dots}{}", length as i32 - 1);
                (None, range, Kind::Bounded(ty, (-1, last - 1)))
            }
            // Around an index, as in a stencil.
            (2 | 3, _) => {
                let Index { text, interval: (low, high) } = self.index_below(700, false);
                (Some(text), from_first, Kind::Bounded(USIZE, (low, high + last)))
            }
            // Anywhere in a type, and often at an end of it, where C's counter would overflow.
            (4 | 5, _) => {
                let ty = self.integer_type();
                let start = match self.dice.below(3) {
                    0 => format!("{ty}::MAX - {length}"),
                    1 => format!("{ty}::MIN"),
                    _ => self.expression(&ty, 1),
                };
                (Some(start), from_first, Kind::Value(ty))
            }
            (6..9, Some((count, value))) => {
                let last = value - i128::from(!is_inclusive);
                (None, format!("0{dots}{count}"), Kind::Bounded(USIZE, (0, last)))
            }
            _ => (None, format!("0_usize{dots}{length}"), Kind::Bounded(USIZE, (0, last))),
        };
        let before = start.map(|start| format!("let {first} = {start};\n")).unwrap_or_default();
        let mut items = format!("({range}){}", word_if(self.dice.percent(30), ".rev()"));
        if self.dice.percent(30) {
            let step =
                if self.dice.percent(15) { "usize::MAX".into() } else { self.small_positive() };
            items += &format!(".step_by({step})");
        }
        let name = self.variable_name();
        let (label, body) = self.body(depth, None, (&name, kind, false));
        Some(format!("{before}{label}: for {name} in {items} {{\n{body}}}\n"))
    }

    /// A count that the launch gives, and its value when everything fits.
    fn small_argument(&self) -> Option<(String, i128)> {
        self.dice.pick_any(self.usable(false).filter_map(|variable| match variable.kind {
            Kind::Bounded(_, (value @ 1.., _)) if variable.text.contains(KNOB) => {
                Some((format!("({} as usize)", variable.text), value))
            }
            _ => None,
        }))
    }

    /// A loop over an array's values, or over references to the items of an array or a slice.
    pub(super) fn for_items(&mut self, depth: usize) -> Option<String> {
        let name = self.variable_name();
        if self.dice.percent(30) {
            let (item, len) = (self.part_type(3), self.dice.between(1, 3));
            let array = self.expression(&item.array(len), 1);
            let (label, body) = self.body(depth, None, (&name, Kind::Value(item), false));
            return Some(format!("{label}: for {name} in {array} {{\n{body}}}\n"));
        }
        self.scoped(|g| {
            let writes = g.dice.percent(40);
            let whole = g.borrow_sequence(&|_| true, writes)?;
            let (before, slice, _) = g.subslice(&whole);
            let (pattern, text) = match writes || g.dice.percent(50) {
                true => (name.clone(), format!("(*{name})")),
                false => (format!("&{name}"), name),
            };
            let (label, body) = g.body(depth, None, (&text, Kind::Value(whole.item), writes));
            Some(format!("{before}{label}: for {pattern} in {slice} {{\n{body}}}\n"))
        })
    }

    pub(super) fn while_loop(&mut self, depth: usize) -> Option<String> {
        let (count, rounds) = (self.variable_name(), self.dice.between(1, 4));
        let counter = Kind::Bounded(USIZE, (1, rounds as i128));
        if self.dice.percent(35)
            && let Some(flaw) = self.flaw(None)
        {
            // If a failed read gave zero and the work went on, this would never end.
            let (step, row) = (self.variable_name(), flaw.text);
            let counter = Kind::Bounded(USIZE, (1, rounds as i128 + 2));
            let (label, body) = self.body(depth, None, (&count, counter, false));
            return Some(format!(
                "let (mut {count}, {step}) = (0_usize, flaws[{row}][0] as usize);\n\
                 {label}: while {count} < {rounds} {{\n{count} += {step};\n{body}}}\n"
            ));
        }
        // A jump in the condition would need a label.
        let outer = mem::take(&mut self.scope.loops);
        let condition = self.expression(&Ty::Bool, 1);
        self.scope.loops = outer;
        let (label, body) = self.body(depth, None, (&count, counter, false));
        let head = match self.dice.below(3) {
            0 => format!("while {count} < {rounds} && {condition} {{"),
            1 => format!("while {count} != {rounds} {{"),
            _ => format!("loop {{\nif {count} >= {rounds} {{\nbreak;\n}}"),
        };
        Some(format!("let mut {count} = 0_usize;\n{label}: {head}\n{count} += 1;\n{body}}}\n"))
    }

    pub(super) fn loop_value(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let (count, rounds) = (self.variable_name(), self.dice.between(1, 3));
        let outer = mem::take(&mut self.scope.loops);
        let last = self.expression(ty, depth);
        self.scope.loops = outer;
        let counter = Kind::Bounded(USIZE, (1, rounds as i128));
        let (label, body) = self.body(0, Some(ty), (&count, counter, false));
        Some(format!(
            "({{\nlet mut {count} = 0_usize;\n{label}: loop {{\n\
             if {count} == {rounds} {{\nbreak {last};\n}}\n{count} += 1;\n{body}}}\n}})"
        ))
    }
}
