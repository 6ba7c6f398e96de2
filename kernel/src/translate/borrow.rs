//! References and slices.

use super::Translated;
use super::check::FaultCheck;
use super::code::{Code, Precedence};
use super::conditions::Comparison;
use super::fact::Fact;
use super::lines::CLine;
use super::place::{IndexedItems, deref};
use super::writer::Writer;
use crate::fault::{Cause, FaultSite};
use crate::syntax::{Expr, Node, Site};
use crate::types::{PointerKind, Space, Type};

impl Writer<'_> {
    /// Room for a temporary, which lasts as long as any reference to it can.
    ///
    /// Rust keeps a borrowed temporary beyond the block that makes it, and a borrowed constant for
    /// good. OpenCL has no private static, so a function that can hand a reference out has its
    /// caller hold the room.
    pub(super) fn storage(&mut self, ty: &Type) -> Translated<Code> {
        let mut room = Code::fixed(self.temporary_name(), ty.clone());
        if let Some(caller_temporaries) = &mut self.caller_temporaries {
            caller_temporaries.push(room.clone());
            room = Code::prefix("*", &room, ty.clone());
        } else {
            let declarator = self.declarator(ty, &room.text)?;
            self.hoisted.push(CLine::Text(format!("{declarator};")));
        }
        Ok(Code { place: Some(Space::Private), stable: false, ..room })
    }

    /// A copy of the value that can be borrowed.
    pub(super) fn stored(&mut self, value: Code) -> Translated<Code> {
        let (room, value) = (self.storage(&value.ty)?, self.without_braces(value)?);
        self.emit(format!("{} = {};", room.text, value.text));
        Ok(Code { fact: self.fact(&value), ..room })
    }

    pub(super) fn borrow(&mut self, value: Code, mutable: bool) -> Translated<Code> {
        if value.behind_slice {
            return self.slice(value, mutable, None);
        }
        let (place, space) = match value.place {
            Some(space) if !(mutable && space == Space::Constant) => (value, space),
            _ => (self.stored(value)?, Space::Private),
        };
        let ty = Type::pointer(PointerKind::Reference, place.ty.clone(), space, mutable);
        let reference = match place.text.strip_prefix('*') {
            Some(pointer) => Code::new(pointer.into(), ty, Precedence::Postfix),
            None => Code::prefix("&", &place, ty),
        };
        let fact = if mutable { place.fact.if_mutable() } else { place.fact };
        Ok(Code { fact, ..reference })
    }

    pub(super) fn subslice(
        &mut self,
        base: &Expr,
        (start, end): (Option<Node>, Option<Node>),
        written: bool,
        site: Site,
    ) -> Translated<Code> {
        let (base, mark) = (self.indexable(base)?, self.mark());
        let mut limits = self.values(start.into_iter().chain(end))?;
        let base = self.base_as_of(mark, base)?;
        let IndexedItems { len, .. } = IndexedItems::of(&base)?;
        let end = end.and_then(|_| limits.pop()).unwrap_or(len.clone());
        let start = self.pin(limits.pop().unwrap_or(Code::count(0)))?;
        let end = self.pin(end)?;
        for [bound, limit] in [[&end, &len], [&start, &end]] {
            let spared_by = Vec::from_iter(self.compare(Comparison::AtMost, [bound, limit]));
            let (bound, limit, site) = (&bound.text, &limit.text, FaultSite(Cause::Range, site));
            let (failed, details) = (format!("{bound} > {limit}"), format!("{bound}, {limit}"));
            self.check(FaultCheck { site, failed, details, spared_by });
        }
        let slice = self.slice(base, written, Some((&start, &end)))?;
        Ok(Code { behind_slice: true, ..slice })
    }

    /// An array or a slice, or a part of one, as a slice.
    pub(super) fn slice(
        &mut self,
        mut base: Code,
        mutable: bool,
        part: Option<(&Code, &Code)>,
    ) -> Translated<Code> {
        if matches!(base.ty, Type::Array(..) | Type::Record(_)) {
            base = deref(self.borrow(base, mutable)?);
        }
        let IndexedItems { mut first, mut len } = IndexedItems::of(&base)?;
        let space = first.place.unwrap_or(Space::Private);
        let ty = Type::pointer(PointerKind::Slice, first.ty.clone(), space, mutable);
        if let Some((start, end)) = part {
            first = Code::infix(&first, "+", start, first.ty.clone());
            len = Code::infix(end, "-", start, Type::USIZE);
        } else if ty == base.ty {
            base.behind_slice = false;
            return Ok(base);
        }
        self.slice_of(&first, len, ty)
    }

    /// A slice of type `ty`, whatever the C type of the address.
    pub(super) fn slice_of(&mut self, first: &Code, len: Code, ty: Type) -> Translated<Code> {
        let pointer = ty.as_pointer(PointerKind::Slice).expect("a slice's type");
        let cast = format!("({})", self.definitions.spell_address(pointer)?);
        let fact = self.formula(&len).map_or(Fact::Unknown, |len| Fact::Extents(vec![len]));
        self.pin(Code { fact, ..Code::braces(&[Code::prefix(&cast, first, Type::Unit), len], ty) })
    }
}
