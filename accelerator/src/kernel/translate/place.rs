//! Fields, indexing, borrowing and assignment.

use super::Translated;
use super::code::{Binding, Code, Line, field_name};
use super::writer::Writer;
use crate::kernel::fault::Cause;
use crate::kernel::syntax::{Expr, Node, Site};
use crate::kernel::types::{Kind, Origin, Pointer, Space, Type};

/// `*value`.
pub(super) fn deref(value: Code) -> Code {
    let Type::Pointer(pointer) = &value.ty else {
        return value;
    };
    let to = pointer.to.clone();
    let target = match (pointer.kind, value.text.strip_prefix('&')) {
        (Kind::Reference, Some(place)) if place.starts_with(char::is_alphabetic) => {
            Code::new(place.into(), to, Binding::Postfix)
        }
        (Kind::Reference, _) => Code::prefix("*", &value, to),
        (Kind::InPlace(_), _) => Code::prefix("*", &value.member("own", Type::Unit), to),
        (Kind::Slice | Kind::Grid(_), _) => {
            return Code { behind_slice: true, ..value };
        }
    };
    Code { place: Some(pointer.space), ..target }
}

pub(super) fn behind_references(mut value: Code) -> Code {
    while value.ty.as_pointer(Kind::Reference).is_some() {
        value = deref(value);
    }
    value
}

/// As a method call sees its receiver: behind references, and an `InPlace`'s own element.
pub(super) fn behind_all(value: Code) -> Code {
    let value = behind_references(value);
    match &value.ty {
        Type::Pointer(pointer) if matches!(pointer.kind, Kind::InPlace(_)) => deref(value),
        _ => value,
    }
}

pub(super) fn field(base: Code, name: &str) -> Translated<Code> {
    let base = behind_all(base);
    if let Type::Record(record) = &base.ty
        && let Some((_, ty)) = record.fields.iter().find(|(field, _)| field == name)
    {
        return Ok(base.member(&field_name(record, name), ty.clone()));
    }
    Err(format!("the field `{name}` is not one of a derived struct"))
}

/// An array or a slice: the C expression of its items, how many they are, and where.
pub(super) struct Items {
    first: Code,
    pub(super) len: Code,
}

impl Items {
    pub(super) fn of(base: &Code) -> Translated<Self> {
        let (first, len) = match &base.ty {
            Type::Array(item, len) => (base.member("item", (**item).clone()), Code::count(*len)),
            Type::Pointer(slice) if slice.kind == Kind::Slice => {
                (data(base, slice), base.member("len", Type::USIZE))
            }
            // A vector's components, or a tensor's rows.
            Type::Record(record) if record.origin == Origin::Core => {
                let first = &base.parts()[0];
                let address = Code::fixed(format!("(&{})", first.text), first.ty.clone());
                (Code { place: base.place, ..address }, Code::count(record.fields.len()))
            }
            _ => return Err("only arrays and slices have items".into()),
        };
        Ok(Self { first, len })
    }

    pub(super) fn at(&self, index: &Code) -> Code {
        item(&self.first, index)
    }
}

fn data(base: &Code, pointer: &Pointer) -> Code {
    Code { place: Some(pointer.space), ..base.member("data", pointer.to.clone()) }
}

fn item(first: &Code, index: &Code) -> Code {
    let text = format!("{}[{}]", first.text, index.text);
    Code { place: first.place, ..Code::new(text, first.ty.clone(), Binding::Postfix) }
}

/// How many references and `InPlace`s lie before a value.
fn depth(ty: &Type) -> usize {
    match ty {
        Type::Pointer(p) if matches!(p.kind, Kind::Reference | Kind::InPlace(_)) => {
            1 + depth(&p.to)
        }
        _ => 0,
    }
}

pub(super) fn same_type(a: &Type, b: &Type) -> Translated<()> {
    match a == b {
        true => Ok(()),
        false => Err("one variable or expression borrows from different kinds of memory \
                      (local, array, constant) or from arrays of different lengths; \
                      copy the values, branch around the whole use, or write `&array[..]`"
            .into()),
    }
}

impl Writer<'_> {
    /// A value that can be indexed more than once.
    fn indexable(&mut self, base: &Expr) -> Translated<Code> {
        let base = behind_references(self.value(base)?);
        match base.place {
            Some(_) => Ok(base),
            None => self.pin(base),
        }
    }

    pub(super) fn check_index(&mut self, index: Code, len: &Code, site: Site) -> Translated<Code> {
        let index = self.pin(index)?;
        let proven = (index.range.zip(len.known())).is_some_and(|((_, high), len)| high < len);
        if !proven {
            let (at, len) = (&index.text, &len.text);
            self.check(&format!("{at} >= {len}"), Cause::Index, site, &format!("{at}, {len}"));
        }
        Ok(index)
    }

    pub(super) fn index(&mut self, base: &Expr, index: &Expr, site: Site) -> Translated<Code> {
        let base = self.indexable(base)?;
        let grid = match &base.ty {
            Type::Pointer(pointer) if pointer.kind != Kind::Slice => pointer,
            _ => {
                let (items, index) = (Items::of(&base)?, self.value(index)?);
                return Ok(items.at(&self.check_index(index, &items.len, site)?));
            }
        };
        let indices = match index {
            Expr::Array(indices) => self.values(*indices)?,
            _ => match self.value(index)? {
                single if single.ty == Type::USIZE => vec![single],
                array => self.pin(array)?.parts(),
            },
        };
        let (mut position, mut inside) = (Code::unit(), Vec::new());
        for (dimension, index) in indices.into_iter().enumerate() {
            let [extent, start, end] = ["extent", "start", "end"]
                .map(|name| base.member(&format!("{name}[{dimension}]"), Type::USIZE));
            let index = self.check_index(index, &extent, site)?;
            inside.push(format!("{} <= {at} && {at} < {}", start.text, end.text, at = index.text));
            position = match dimension {
                0 => index,
                _ => {
                    let row = Code::infix(&position, "*", &extent, Type::USIZE);
                    Code::infix(&row, "+", &index, Type::USIZE)
                }
            };
        }
        if let Kind::InPlace(_) = grid.kind {
            position = self.pin(position)?;
            let members = base.member("members", Type::Unit).text;
            inside.push(format!("is_member({members}, {})", position.text));
            let details = format!("{}, 0", position.text);
            self.check(&inside.join(" && "), Cause::InsideDomain, site, &details);
        }
        Ok(item(&data(&base, grid), &position))
    }

    pub(super) fn subslice(
        &mut self,
        base: &Expr,
        (start, end): (Option<Node>, Option<Node>),
        site: Site,
    ) -> Translated<Code> {
        let base = self.indexable(base)?;
        let Items { len, .. } = Items::of(&base)?;
        let mut limits = self.values(start.into_iter().chain(end))?;
        let end = end.and_then(|_| limits.pop()).unwrap_or(len.clone());
        let start = self.pin(limits.pop().unwrap_or(Code::count(0)))?;
        let end = self.pin(end)?;
        for (bound, limit) in [(&end.text, &len.text), (&start.text, &end.text)] {
            let details = format!("{bound}, {limit}");
            self.check(&format!("{bound} > {limit}"), Cause::Range, site, &details);
        }
        // An array may be a C constant, so the borrow that follows decides how it is pointed to.
        let mut slice = self.slice(base, false, Some((&start, &end)))?;
        slice.behind_slice = true;
        Ok(slice)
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
        let Items { mut first, mut len } = Items::of(&base)?;
        let space = first.place.unwrap_or(Space::Private);
        let ty = Type::pointer(Kind::Slice, first.ty.clone(), space, mutable);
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
        let pointer = ty.as_pointer(Kind::Slice).expect("a slice's type");
        let cast = format!("({})", self.program.spell_address(pointer)?);
        self.pin(Code::braces(&[Code::prefix(&cast, first, Type::Unit), len], ty))
    }

    pub(super) fn borrow(&mut self, value: Code, mutable: bool) -> Translated<Code> {
        if value.behind_slice {
            return self.slice(value, mutable, None);
        }
        let (place, space) = match value.place {
            Some(space) if !(mutable && space == Space::Constant) => (value, space),
            // Rust may keep a borrowed temporary alive beyond the block that makes it.
            _ => {
                let (name, value) = (self.temporary_name(), self.settle(value)?);
                let spelled = self.program.spell_value(&value.ty)?;
                self.hoisted.push(Line::Text(format!("{spelled} {name};")));
                self.emit(format!("{name} = {};", value.text));
                (Code::fixed(name, value.ty), Space::Private)
            }
        };
        let ty = Type::pointer(Kind::Reference, place.ty.clone(), space, mutable);
        Ok(match place.text.strip_prefix('*') {
            Some(pointer) => Code::new(pointer.into(), ty, Binding::Postfix),
            None => Code::prefix("&", &place, ty),
        })
    }

    /// Rust's coercions of a reference to a declared type.
    pub(super) fn coerce(&mut self, mut value: Code, declared: &Type) -> Translated<Code> {
        match declared {
            Type::Pointer(to) if to.kind == Kind::Slice => {
                self.slice(behind_all(value), to.mutable, None)
            }
            Type::Pointer(to) if to.kind == Kind::Reference => {
                let own = value.ty.as_pointer(Kind::Reference).map(|from| from.mutable);
                if own == Some(to.mutable) && depth(&value.ty) == depth(declared) {
                    return Ok(value);
                }
                while depth(&value.ty) >= depth(declared) {
                    value = deref(value);
                }
                self.borrow(value, to.mutable)
            }
            _ => Ok(value),
        }
    }

    /// `place = value`, where the place may destructure.
    pub(super) fn assign(&mut self, place: &Expr, value: Code) -> Translated<()> {
        match place {
            Expr::Blank => {}
            Expr::Tuple(places) | Expr::Array(places) => {
                for (place, part) in places.iter().zip(self.pin(value)?.parts()) {
                    self.assign(place, part)?;
                }
            }
            _ if value.ty == Type::Unit => {}
            _ => {
                let mark = self.mark();
                let place = self.value(place)?;
                let value = self.as_of(mark, value)?;
                let value = self.coerce(value, &place.ty)?;
                self.write(&place, value)?;
            }
        }
        Ok(())
    }

    pub(super) fn write(&mut self, place: &Code, value: Code) -> Translated<()> {
        same_type(&place.ty, &value.ty)?;
        let value = self.settle(value)?;
        let place = match place.place {
            Some(Space::Private | Space::Global) => place,
            // Rust writes to a copy of a constant or a temporary, which nothing reads.
            Some(Space::Constant) | None => return Ok(()),
        };
        self.emit(format!("{} = {};", place.text, value.text));
        self.writes += 1;
        Ok(())
    }
}
