//! What a launch can know of a value before it runs, followed through expressions and calls.

use super::bounds::{self, Bounds, IntegerOp};
use super::code::Code;
use super::conditions::{Conditions, Formula, FormulaId};
use super::writer::Writer;
use crate::types::{ScalarType, Type};

/// An integer with a wider range than this is taken to be data, whose checks no launch settles.
const WIDEST_RANGE: i128 = 1 << 12;

/// A reference has the fact of what it points to.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Fact {
    #[default]
    Unknown,
    Integer(FormulaId),
    /// Of each item or field.
    Parts(Vec<Fact>),
    /// Of a slice or a grid.
    Extents(Vec<FormulaId>),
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
                Self::Integer(conditions.intern(Formula::Of(IntegerOp::Either, scalar, a, b)))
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
    fn intern(&mut self, formula: Formula) -> FormulaId {
        self.definitions.conditions.intern(formula)
    }

    /// The integer's formula, unless it depends on data.
    pub(super) fn formula(&mut self, value: &Code) -> Option<FormulaId> {
        match (&value.fact, value.range) {
            (&Fact::Integer(formula), _) => Some(formula),
            (_, Some((low, high))) if high - low <= WIDEST_RANGE => {
                Some(self.intern(Formula::Within((low, high))))
            }
            _ => None,
        }
    }

    /// The value's fact, or else one made of its range.
    pub(super) fn fact(&mut self, value: &Code) -> Fact {
        self.formula(value).map_or_else(|| value.fact.clone(), Fact::Integer)
    }

    /// `result`, with what follows from its being this operation on these operands.
    pub(super) fn derived(
        &mut self,
        result: Code,
        operation: IntegerOp,
        [left, right]: [&Code; 2],
    ) -> Code {
        let (
            &Type::Scalar(scalar @ (ScalarType::Signed(_) | ScalarType::Unsigned(_))),
            Some(a),
            Some(b),
        ) = (&result.ty, widest_bounds(left), widest_bounds(right))
        else {
            return result;
        };
        let mut fact = Fact::Unknown;
        if left.fact != Fact::Unknown || right.fact != Fact::Unknown {
            let any = operation.is_bounded_by_right().then_some(Formula::Within(a));
            let left = self.formula(left).or_else(|| any.map(|any| self.intern(any)));
            if let Some((left, right)) = left.zip(self.formula(right)) {
                fact = Fact::Integer(self.intern(Formula::Of(operation, scalar, left, right)));
            }
        }
        Code { range: operation.apply(scalar, a, b), fact, ..result }
    }

    /// `result`, with what follows from its being a cast of `value`.
    pub(super) fn derived_by_cast(&mut self, result: Code, value: &Code, to: ScalarType) -> Code {
        let fact = match (&value.fact, to) {
            (&Fact::Integer(formula), ScalarType::Signed(_) | ScalarType::Unsigned(_)) => {
                Fact::Integer(self.intern(Formula::Cast(formula, to)))
            }
            _ => Fact::Unknown,
        };
        let range = widest_bounds(value).and_then(|bounds| bounds::within(bounds, to));
        Code { range, fact, ..result }
    }
}
