//! The variables that a pattern declares.

use super::Translated;
use super::code::Code;
use super::place::{deref, field};
use super::writer::Writer;
use crate::syntax::BindingPattern;
use crate::types::{PointerKind, Type};

impl Writer<'_> {
    /// Declares the pattern's variables. Under a reference they borrow, mutably if `Some(true)`.
    pub(super) fn bind(
        &mut self,
        pattern: &BindingPattern,
        mut value: Code,
        mut borrow: Option<bool>,
    ) -> Translated<()> {
        match pattern {
            BindingPattern::Blank => return Ok(()),
            BindingPattern::Deref(target) => return self.bind(target, deref(value), None),
            BindingPattern::Name(name, mutable) => {
                // Before edition 2024, `mut` binds a copy even under a reference.
                if let Some(mutably) = borrow.filter(|_| !mutable) {
                    value = self.borrow(value, mutably)?;
                }
                return self.declare(name, *mutable, value);
            }
            BindingPattern::Items(_) | BindingPattern::Fields(_) => {}
        }
        while let Some(pointer) = value.ty.as_pointer(PointerKind::Reference) {
            borrow = Some(pointer.mutable && borrow != Some(false));
            value = deref(value);
        }
        if value.place.is_none() {
            value = self.pin(value)?;
        }
        match pattern {
            BindingPattern::Fields(fields) => (fields.iter()).try_for_each(|(name, part)| {
                self.bind(part, field(value.clone(), name, self.module())?, borrow)
            }),
            BindingPattern::Items(items) => (items.iter().zip(value.parts()))
                .try_for_each(|(pattern, part)| self.bind(pattern, part, borrow)),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, name: &'static str, mutable: bool, value: Code) -> Translated<()> {
        let mut variable = Code::unit();
        if value.ty != Type::Unit {
            variable = self.variable(name, &value.ty, mutable);
            (variable.range, variable.fact) = match mutable {
                true => (None, value.fact.if_mutable()),
                false => (value.range, value.fact.clone()),
            };
            let declaration = self.declaration(&variable, &value)?;
            self.lines.push(declaration);
        }
        self.locals.push((name, variable));
        Ok(())
    }
}
