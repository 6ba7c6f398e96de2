//! Fields, indexing and assignment.

use super::Translated;
use super::check::FaultCheck;
use super::code::{Code, Precedence};
use super::conditions::{Comparison, Formula};
use super::fact::Fact;
use super::order::EvaluationPoint;
use super::writer::Writer;
use crate::fault::{Cause, FaultSite};
use crate::syntax::{Expr, Site};
use crate::types::{Origin, Pointer, PointerKind, Space, Type};

/// `*value`.
pub(super) fn deref(value: Code) -> Code {
    let Type::Pointer(pointer) = &value.ty else {
        return value;
    };
    let to = pointer.to.clone();
    let target = match (pointer.kind, value.text.strip_prefix('&')) {
        (PointerKind::Reference, Some(place)) if place.starts_with(char::is_alphabetic) => {
            Code::new(place.into(), to, Precedence::Postfix)
        }
        (PointerKind::Reference, _) => Code::prefix("*", &value, to),
        (PointerKind::InPlace(_), _) => Code::prefix("*", &value.member("own", Type::Unit), to),
        (PointerKind::Slice | PointerKind::Grid(_) | PointerKind::Scatter(..), _) => {
            return Code { behind_slice: true, ..value };
        }
    };
    let fact =
        if pointer.kind == PointerKind::Reference { value.fact.clone() } else { Fact::Unknown };
    Code { place: Some(pointer.space), fact, ..target }
}

pub(super) fn behind_references(mut value: Code) -> Code {
    while value.ty.as_pointer(PointerKind::Reference).is_some() {
        value = deref(value);
    }
    value
}

/// As a method call sees its receiver: behind references, and an `InPlace`'s own element.
pub(super) fn behind_all(value: Code) -> Code {
    let value = behind_references(value);
    match &value.ty {
        Type::Pointer(pointer) if matches!(pointer.kind, PointerKind::InPlace(_)) => deref(value),
        _ => value,
    }
}

/// Where `module` cannot see the struct's own field, rustc took one behind a `Deref`.
pub(super) fn field(base: Code, name: &str, module: &str) -> Translated<Code> {
    let base = behind_all(base);
    if let Type::Record(record) = &base.ty
        && let Some(position) = record.fields.iter().position(|(field, _)| field == name)
        && record.visibilities.get(position).is_none_or(|visibility| visibility.admits(module))
    {
        return Ok(base.part(position));
    }
    Err(format!("`{name}` is not a field of `{}` itself", base.ty))
}

/// A grid's extent, whose C type is `Size`.
pub(super) fn extent(grid: &Code, dimension: &Code) -> Code {
    let fact = dimension.known().map(|known| grid.fact.extent(known as usize));
    let text = dimension.known().map_or(dimension.text.clone(), |known| known.to_string());
    Code { fact: fact.unwrap_or_default(), ..grid.member(&format!("extent[{text}]"), Type::USIZE) }
}

/// An array, a vector or a slice: the C expression of its items, and how many they are.
pub(super) struct IndexedItems {
    /// It has the type and the place of one item, and the fact of them all.
    pub(super) first: Code,
    pub(super) len: Code,
}

impl IndexedItems {
    pub(super) fn of(base: &Code) -> Translated<Self> {
        let (item, len) = match &base.ty {
            Type::Pointer(slice) if slice.kind == PointerKind::Slice => {
                let len = Code { fact: base.fact.extent(0), ..base.member("len", Type::USIZE) };
                return Ok(Self { first: data(base, slice), len });
            }
            Type::Array(item, len) => (&**item, *len),
            Type::Record(vector) if vector.origin == Origin::Vector => {
                (&vector.fields[0].1, vector.fields.len())
            }
            other => return Err(format!("`{other}` is not an array or a slice itself")),
        };
        let first = Code { fact: base.fact.clone(), ..base.member("item", item.clone()) };
        Ok(Self { first, len: Code::count(len) })
    }
}

fn data(base: &Code, pointer: &Pointer) -> Code {
    Code { place: Some(pointer.space), ..base.member("data", pointer.to.clone()) }
}

fn item(first: &Code, index: &Code) -> Code {
    let text = format!("{}[{}]", first.text, index.text);
    Code { place: first.place, ..Code::new(text, first.ty.clone(), Precedence::Postfix) }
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
    pub(super) fn indexable(&mut self, base: &Expr) -> Translated<Code> {
        let base = behind_references(self.value(base)?);
        match (base.place, &base.ty) {
            (Some(_), _) => Ok(base),
            (None, Type::Pointer(_)) => self.pin(base),
            // Rust lets a reference to an item of a constant outlive the expression.
            (None, _) => self.stored(base),
        }
    }

    /// What `base` meant at `mark`, since an index may point its reference elsewhere.
    pub(super) fn base_as_of(&mut self, mark: EvaluationPoint, base: Code) -> Translated<Code> {
        let (Some(space), Type::Array(..) | Type::Record(_)) = (base.place, &base.ty) else {
            return self.as_of(mark, base);
        };
        if base.stable || !self.has_written_since(mark) {
            return Ok(base);
        }
        // rustc has checked whether the place may be written.
        let ty =
            Type::pointer(PointerKind::Reference, base.ty.clone(), space, space != Space::Constant);
        let cast = format!("({})", self.definitions.spell(&ty)?);
        let address = Code::prefix(&cast, &Code::prefix("&", &base, Type::Unit), ty);
        Ok(Code { fact: base.fact, ..deref(self.as_of(mark, address)?) })
    }

    /// The item at an index that is in bounds.
    pub(super) fn item(&mut self, IndexedItems { first, .. }: &IndexedItems, index: &Code) -> Code {
        let fact = match (index.known(), &first.fact) {
            (Some(known), Fact::Parts(items)) => items.get(known as usize).cloned(),
            (_, all) => Some(all.any_item(&first.ty, &mut self.definitions.conditions)),
        };
        Code { fact: fact.unwrap_or_default(), ..item(first, index) }
    }

    pub(super) fn index(&mut self, base: &Expr, index: &Expr, site: Site) -> Translated<Code> {
        let (base, mark) = (self.indexable(base)?, self.mark());
        let mut indices = match index {
            Expr::Array(indices) => self.values(*indices)?,
            _ => match self.value(index)? {
                array if matches!(array.ty, Type::Array(..)) => self.pin(array)?.parts(),
                single => vec![single],
            },
        };
        let base = self.base_as_of(mark, base)?;
        match &base.ty {
            Type::Pointer(grid) if grid.kind != PointerKind::Slice => {
                let position = self.position_in_grid(&base, indices, site)?;
                Ok(item(&data(&base, grid), &position))
            }
            _ => {
                let items = IndexedItems::of(&base)?;
                let index = self.check_index(indices.remove(0), &items.len, site)?;
                Ok(self.item(&items, &index))
            }
        }
    }

    pub(super) fn position_in_grid(
        &mut self,
        grid: &Code,
        mut indices: Vec<Code>,
        site: Site,
    ) -> Translated<Code> {
        let mut position = Code::unit();
        for (dimension, index) in indices.iter_mut().enumerate() {
            let extent = extent(grid, &Code::count(dimension));
            *index = self.check_index(index.clone(), &extent, site)?;
            let narrowed = Code::prefix("(Size)", index, Type::USIZE);
            position = match dimension {
                0 => narrowed,
                _ => {
                    let row = Code::infix(&position, "*", &extent, Type::USIZE);
                    Code::infix(&row, "+", &narrowed, Type::USIZE)
                }
            };
        }
        if let Some(PointerKind::InPlace(_)) = grid.ty.pointer_kind() {
            position = self.pin(position)?;
            self.check_outside_domain(grid, &indices, &position, site);
        }
        Ok(position)
    }

    fn check_outside_domain(&mut self, grid: &Code, indices: &[Code], position: &Code, site: Site) {
        let (mut inside, mut spared_by) = (Vec::new(), Vec::new());
        for (dimension, index) in indices.iter().enumerate() {
            let [start, end, divisor] = ["start", "end", "divisor"]
                .map(|name| grid.member(&format!("{name}[{dimension}]"), Type::USIZE).text);
            let at = index.within(Precedence::Product);
            inside.push(format!("{start} <= {at} && {at} < {end}"));
            inside.push(format!("iso_is_multiple({at} - {start}, {divisor})"));
            if let Some(read) = self.formula(index) {
                let own = self.definitions.conditions.intern(Formula::Index(dimension));
                spared_by.extend([Comparison::Below(read, own), Comparison::Below(own, read)]);
            }
        }
        let (listed, position) = (grid.member("listed", Type::Unit).text, &position.text);
        inside.push(format!("({listed} == 0 || {listed}[{position}] != 0)"));
        let (site, details) = (FaultSite(Cause::InsideDomain, site), format!("{position}, 0"));
        self.check(FaultCheck { site, failed: inside.join(" && "), details, spared_by });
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
                let value = self.coerce_late(value, &place.ty)?;
                self.write(&place, value)?;
            }
        }
        Ok(())
    }

    pub(super) fn write(&mut self, place: &Code, value: Code) -> Translated<()> {
        same_type(&place.ty, &value.ty)?;
        let value = self.without_braces(value)?;
        let place = match place.place {
            Some(Space::Private | Space::Global) => place,
            // Rust writes to a copy of a constant or a temporary, which nothing reads.
            Some(Space::Constant) | None => return Ok(()),
        };
        if place.place == Some(Space::Global) {
            self.emit_return_if_failed();
        }
        let has_extents =
            |ty: &Type| ty.pointer_kind().is_some_and(|kind| kind != PointerKind::Reference);
        self.definitions.assigns_extents |= place.ty.holds(has_extents);
        self.emit(format!("{} = {};", place.text, value.text));
        self.writes += 1;
        Ok(())
    }
}
