//! An expression of a wanted type.

use std::mem;

use super::types::{F64, Ty};
use super::{Generator, list};

/// It gives `None` if it cannot make that type here.
type Form = fn(&mut Generator, &Ty, usize) -> Option<String>;

const FORMS: &[(usize, Form)] = &[
    (60, Generator::operation),
    (12, Generator::composed),
    (8, Generator::folded),
    (8, |g, ty, _| Some(g.leaf(ty))),
    (8, |g, ty, depth| g.call(Some(ty), depth)),
    (5, Generator::with_effects),
    (4, Generator::if_value),
    (2, Generator::match_value),
    (2, Generator::part_of_a_value),
    (1, Generator::loop_value),
];

impl Generator {
    /// Its operands nest `depth` deep at most.
    pub(super) fn expression(&mut self, ty: &Ty, depth: usize) -> String {
        if depth == 0 || self.fuel <= 0 {
            return self.leaf(ty);
        }
        self.fuel -= 1;
        // The first few forms need no variables.
        let forms = if self.scope.is_folding { &FORMS[..4] } else { FORMS };
        loop {
            if let Some(text) = self.dice.weighted(forms)(self, ty, depth - 1) {
                return text;
            }
        }
    }

    /// A variable's value if possible, since constants alone would test little.
    fn leaf(&mut self, ty: &Ty) -> String {
        if self.dice.percent(if self.scope.is_folding { 75 } else { 12 }) {
            return self.constant(ty);
        }
        if self.dice.percent(90)
            && let Some(place) = self.varied_place(&|found| found == ty)
        {
            return place.text;
        }
        if *ty == Ty::Bool {
            let compared = self.type_that(Ty::is_number);
            return format!("({} < {})", self.leaf(&compared), self.leaf(&compared));
        }
        if ty.is_number()
            && let Some(place) = self.varied_place(&Ty::is_number)
            && self.may_cast(&place.ty, ty)
        {
            return format!("({} as {ty})", place.text);
        }
        let composed = if self.fuel > 0 { self.composed(ty, 0) } else { None };
        composed.unwrap_or_else(|| self.constant(ty))
    }

    /// A value that is made of its parts.
    fn composed(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let parts = if *ty == Ty::HpReal { vec![F64; 2] } else { ty.parts() };
        let first = parts.first()?;
        self.fuel -= 1;
        match ty {
            Ty::Array(item, len) if self.dice.percent(if *len > 3 { 70 } else { 20 }) => {
                return Some(format!("[{}; {len}]", self.expression(item, depth)));
            }
            Ty::Struct(definition, _) if parts.len() > 1 && self.dice.percent(30) => {
                let (first, rest) = (self.expression(first, depth), self.expression(ty, depth));
                return Some(format!("({} {{ m0: {first}, ..{rest} }})", definition.name));
            }
            _ => {}
        }
        let parts: Vec<_> = parts.iter().map(|part| self.expression(part, depth / 2)).collect();
        Some(match *ty == Ty::HpReal || ty.is_vector_or_tensor() && self.dice.percent(70) {
            true => format!("{ty}::new({})", list(parts)),
            false => ty.assemble(parts),
        })
    }

    /// An operation on constants alone.
    pub(super) fn folded(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let was_folding = mem::replace(&mut self.scope.is_folding, true);
        let text = self.operation(ty, depth.min(self.dice.below(2)));
        self.scope.is_folding = was_folding;
        text
    }

    /// A block whose statements may change what the other operands read, or jump away.
    fn with_effects(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        if ty.is_arithmetic()
            && self.dice.percent(50)
            && let Some(place) = self.place(&|found| found == ty, true)
        {
            // The same place on both sides, so that the order of evaluation shows.
            let (place, value) = (place.text, self.expression(ty, 0));
            let after = self.expression(ty, depth);
            return Some(format!("({place} - {{\n{place} = {value};\n{after}\n}})"));
        }
        Some(format!("({})", self.block(1, depth, Some(ty))))
    }

    /// A field or an item of a value that is in no variable.
    fn part_of_a_value(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let whole = match self.any_type() {
            whole if whole.parts().contains(ty) => whole,
            _ if ty.scalars().len() > 3 => return None,
            _ if self.dice.percent(50) => ty.array(2),
            _ => Ty::Tuple(vec![self.part_type(4), ty.clone()]),
        };
        let value = self.expression(&whole, depth + 1);
        Some(self.descend(value, whole, &|found| found == ty).0)
    }
}
