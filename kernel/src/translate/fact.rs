//! What a launch can know of a value before it runs, followed through expressions and calls.

use super::bounds::{self, Bounds, Operation};
use super::code::Code;
use super::conditions::{Conditions, Formula, Symbol};
use super::writer::Writer;
use crate::types::{Scalar, Type};

/// An integer with a wider range than this is taken to be data, whose checks no launch settles.
const WIDEST_RANGE: i128 = 1 << 12;

/// A reference has the fact of what it points to.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Fact {
    #[default]
    Unknown,
    Integer(Symbol),
    /// Of each item or field.
    Parts(Vec<Fact>),
    /// Of a slice or a grid.
    Extents(Vec<Symbol>),
}

impl Fact {
    pub(super) fn of_parts(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        if parts.iter().all(|part| *part == Self::Unknown) {
            return Self::Unknown;
        }
        Self::Parts(parts)
    }

    pub(super) fn part(&self, position: usize) -> Self {
        match self {
            Self::Parts(parts) => parts[position].clone(),
            _ => Self::Unknown,
        }
    }

    pub(super) fn extent(&self, dimension: usize) -> Self {
        match self {
            Self::Extents(all) => all.get(dimension).copied().map_or(Self::Unknown, Self::Integer),
            _ => Self::Unknown,
        }
    }

    /// What stays true in a place that can be written. Extents do, since no condition counts in a
    /// kernel that ever assigns a slice or a grid.
    pub(super) fn if_mutable(&self) -> Self {
        match self {
            Self::Unknown | Self::Integer(_) => Self::Unknown,
            Self::Parts(parts) => Self::of_parts(parts.iter().map(Self::if_mutable)),
            Self::Extents(_) => self.clone(),
        }
    }

    /// The fact of an item at an index that is not known.
    pub(super) fn any_item(&self, item: &Type, conditions: &mut Conditions) -> Self {
        let Self::Parts(items) = self else { return Self::Unknown };
        let either = |a: Self, b: Self| a.either(&b, item, conditions);
        items.iter().cloned().reduce(either).unwrap_or_default()
    }

    fn either(&self, other: &Self, ty: &Type, conditions: &mut Conditions) -> Self {
        match (self, other, ty) {
            _ if self == other => self.clone(),
            (&Self::Integer(a), &Self::Integer(b), &Type::Scalar(scalar)) => {
                Self::Integer(conditions.symbol(Formula::Of(Operation::Either, scalar, a, b)))
            }
            (Self::Parts(a), Self::Parts(b), Type::Array(..) | Type::Record(_)) => {
                let parts = a.iter().zip(b).zip(ty.parts());
                Self::of_parts(parts.map(|((a, b), ty)| a.either(b, ty, conditions)))
            }
            _ => Self::Unknown,
        }
    }
}

fn widest_bounds(value: &Code) -> Option<Bounds> {
    let Type::Scalar(scalar) = value.ty else { return None };
    value.range.or(bounds::of_type(scalar))
}

impl Writer<'_> {
    fn symbol_of(&mut self, formula: Formula) -> Symbol {
        self.definitions.conditions.symbol(formula)
    }

    /// The integer's formula, unless it depends on data.
    pub(super) fn symbol(&mut self, value: &Code) -> Option<Symbol> {
        match (&value.fact, value.range) {
            (&Fact::Integer(symbol), _) => Some(symbol),
            (_, Some((low, high))) if high - low <= WIDEST_RANGE => {
                Some(self.symbol_of(Formula::Within((low, high))))
            }
            _ => None,
        }
    }

    /// The value's fact, or else one made of its range.
    pub(super) fn fact(&mut self, value: &Code) -> Fact {
        self.symbol(value).map_or_else(|| value.fact.clone(), Fact::Integer)
    }

    /// `result`, with what follows from its being this operation on these operands.
    pub(super) fn derived(
        &mut self,
        result: Code,
        operation: Operation,
        [left, right]: [&Code; 2],
    ) -> Code {
        let (&Type::Scalar(scalar @ (Scalar::Signed(_) | Scalar::Unsigned(_))), Some(a), Some(b)) =
            (&result.ty, widest_bounds(left), widest_bounds(right))
        else {
            return result;
        };
        let mut fact = Fact::Unknown;
        if left.fact != Fact::Unknown || right.fact != Fact::Unknown {
            let any = operation.is_bounded_by_right().then_some(Formula::Within(a));
            let left = self.symbol(left).or_else(|| any.map(|any| self.symbol_of(any)));
            if let Some((left, right)) = left.zip(self.symbol(right)) {
                fact = Fact::Integer(self.symbol_of(Formula::Of(operation, scalar, left, right)));
            }
        }
        Code { range: operation.apply(scalar, a, b), fact, ..result }
    }

    /// `result`, with what follows from its being a cast of `value`.
    pub(super) fn derived_by_cast(&mut self, result: Code, value: &Code, to: Scalar) -> Code {
        let fact = match (&value.fact, to) {
            (&Fact::Integer(symbol), Scalar::Signed(_) | Scalar::Unsigned(_)) => {
                Fact::Integer(self.symbol_of(Formula::Cast(symbol, to)))
            }
            _ => Fact::Unknown,
        };
        let range = widest_bounds(value).and_then(|bounds| bounds::within(bounds, to));
        Code { range, fact, ..result }
    }
}
