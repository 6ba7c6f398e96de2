//! Rust's coercions of references to a declared type.

use super::code::Code;
use super::place::{behind_all, deref};
use super::writer::Writer;
use super::{Translated, not_of_the_subset};
use crate::types::{Origin, PointerKind, Type};

/// How many references and `InPlace`s lie before a value.
fn depth(ty: &Type) -> usize {
    match ty {
        Type::Pointer(p) if matches!(p.kind, PointerKind::Reference | PointerKind::InPlace(_)) => {
            1 + depth(&p.to)
        }
        _ => 0,
    }
}

/// Whether a coercion may read a reference or a slice through it.
pub(super) fn is_double_reference(ty: &Type) -> bool {
    ty.as_pointer(PointerKind::Reference).is_some_and(|outer| outer.to.pointer_kind().is_some())
}

impl Writer<'_> {
    /// The value as the declared type. A coercion by a user's `Deref` is refused.
    pub(super) fn coerce(&mut self, mut value: Code, declared: &Type) -> Translated<Code> {
        let given = value.ty.clone();
        // A branch that jumps away has the unit type.
        if given == Type::Unit || given.is_like(declared) {
            return Ok(value);
        }
        match declared {
            Type::Pointer(to) if to.kind == PointerKind::Slice => {
                value = behind_all(value);
                if let Type::Array(_, len) = value.ty {
                    value = self.coerce_members(value, &Type::Array(to.to.clone().into(), len))?;
                }
                value = self.slice(value, to.mutable, None)?;
            }
            Type::Pointer(to) if to.kind == PointerKind::Reference => {
                while depth(&value.ty) >= depth(declared) {
                    value = deref(value);
                }
                value = self.coerce_members(value, &to.to)?;
                value = self.borrow(value, to.mutable)?;
            }
            _ => value = self.coerce_members(value, declared)?,
        }
        match value.ty.is_like(declared) {
            true => Ok(value),
            false => Err(not_of_the_subset("deref", &given)),
        }
    }

    /// As `coerce`, for a value that rustc coerced before it evaluated other operands.
    pub(super) fn coerce_late(&mut self, value: Code, declared: &Type) -> Translated<Code> {
        let given = &value.ty;
        if self.wrote_after_double_reference
            && is_double_reference(given)
            && !given.is_like(declared)
        {
            return Err(format!(
                "`{given}` becomes `{declared}` after a later operand has written: \
                 write the `*` out"
            ));
        }
        self.coerce(value, declared)
    }

    /// rustc coerces the members of an array or a tuple where it is written out.
    fn coerce_members(&mut self, value: Code, declared: &Type) -> Translated<Code> {
        let is_tuple = |ty: &Type| ty.as_record(Origin::Tuple).is_some();
        let is_array = matches!((&value.ty, declared), (Type::Array(..), Type::Array(..)));
        if value.ty.is_like(declared) || !(is_array || is_tuple(&value.ty) && is_tuple(declared)) {
            return Ok(value);
        }
        let mut members = Vec::new();
        for (member, declared) in self.pin(value)?.parts().into_iter().zip(declared.parts()) {
            let member = self.coerce_late(member, declared)?;
            members.push(self.without_braces(member)?);
        }
        let whole = if is_array { self.array(&members)? } else { self.tuple(&members) };
        self.pin(whole)
    }
}
