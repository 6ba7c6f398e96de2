//! C expressions.

use super::bounds::Bounds;
use super::fact::Fact;
use super::names::field_name;
use crate::types::{Origin, ScalarType, Space, Type};

/// How tightly an expression binds, which decides where it needs parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Postfix,
    Prefix,
    Product,
    Sum,
    Loose,
    /// A list in braces, which only a declaration takes.
    Braces,
}

/// A C expression with no side effects. Those of the Rust expression are statements before it.
#[derive(Clone)]
pub(super) struct Code {
    pub(super) text: String,
    pub(super) ty: Type,
    pub(super) precedence: Precedence,
    /// Where it is stored, if it is a place whose address can be taken.
    pub(super) place: Option<Space>,
    /// Whether it is cheap to repeat, and no statement can change its value.
    pub(super) stable: bool,
    /// The least and greatest value of an integer, where they are known.
    pub(super) range: Option<Bounds>,
    pub(super) fact: Fact,
    /// Whether it is the `[T]` behind the slice that `text` names.
    pub(super) behind_slice: bool,
}

impl Code {
    pub(super) fn new(text: String, ty: Type, precedence: Precedence) -> Self {
        let fact = Fact::Unknown;
        Self {
            text,
            ty,
            precedence,
            place: None,
            stable: false,
            range: None,
            fact,
            behind_slice: false,
        }
    }

    /// A name that keeps its value.
    pub(super) fn fixed(text: String, ty: Type) -> Self {
        Self { stable: true, ..Self::new(text, ty, Precedence::Postfix) }
    }

    pub(super) fn unit() -> Self {
        Self::fixed(String::new(), Type::Unit)
    }

    pub(super) fn call(function: &str, arguments: &[Code], ty: Type) -> Self {
        let text = format!("{function}({})", list(arguments));
        Self::new(text, ty, Precedence::Postfix)
    }

    /// `left symbol right`, where the operator groups from the left.
    pub(super) fn infix(left: &Code, symbol: &str, right: &Code, ty: Type) -> Self {
        let (precedence, left_limit, right_limit) = match symbol {
            "*" | "/" | "%" => (Precedence::Product, Precedence::Product, Precedence::Prefix),
            "+" | "-" => (Precedence::Sum, Precedence::Sum, Precedence::Product),
            _ => (Precedence::Loose, Precedence::Sum, Precedence::Sum),
        };
        let (left, right) = (left.within(left_limit), right.within(right_limit));
        Self::new(format!("{left} {symbol} {right}"), ty, precedence)
    }

    pub(super) fn prefix(symbol: &str, operand: &Code, ty: Type) -> Self {
        let text = format!("{symbol}{}", operand.within(Precedence::Postfix));
        Self::new(text, ty, Precedence::Prefix)
    }

    /// The initializer of an array, a struct or a slice.
    pub(super) fn braces(members: &[Code], ty: Type) -> Self {
        let text = match matches!(ty, Type::Array(..)) || ty.as_record(Origin::Vector).is_some() {
            true => format!("{{{{{}}}}}", list(members)),
            false => format!("{{{}}}", list(members)),
        };
        let fact = Fact::of_parts(members.iter().map(|member| member.fact.clone()));
        Self { fact, ..Self::new(text, ty, Precedence::Braces) }
    }

    /// The initializer that holds the first of these scalars.
    pub(super) fn from_scalars(ty: &Type, scalars: impl IntoIterator<Item = Code>) -> Self {
        let mut scalars = scalars.into_iter();
        Self::from_fn(ty, &mut |_| scalars.next().expect("there is one for each of the type's"))
    }

    /// The initializer whose scalars, in the order of declaration, are what `next` gives.
    pub(super) fn from_fn(ty: &Type, next: &mut dyn FnMut(ScalarType) -> Code) -> Self {
        if let Type::Scalar(scalar) = *ty {
            return next(scalar);
        }
        let parts: Vec<_> = ty.parts().into_iter().map(|ty| Self::from_fn(ty, next)).collect();
        Self::braces(&parts, ty.clone())
    }

    pub(super) fn integer(value: i128, scalar: ScalarType) -> Self {
        let suffix = match scalar {
            ScalarType::Unsigned(32) => "u",
            ScalarType::Unsigned(64) => "ul",
            ScalarType::Signed(64) => "l",
            _ => "",
        };
        let text = match scalar {
            ScalarType::Bool => (value != 0).to_string(),
            ScalarType::Signed(8 | 16) | ScalarType::Unsigned(8 | 16) => {
                format!("({scalar}){value}")
            }
            // C reads a negative literal as a negated positive one, which the lowest does not have.
            ScalarType::Signed(bits) if value == -(1 << (bits - 1)) => {
                format!("({}{suffix} - 1)", value + 1)
            }
            _ => format!("{value}{suffix}"),
        };
        Self { range: Some((value, value)), ..Self::literal(text, scalar) }
    }

    pub(super) fn count(value: usize) -> Self {
        Self::integer(value as i128, ScalarType::Unsigned(usize::BITS))
    }

    /// The initializer of a constant whose scalars have these bits.
    pub(super) fn constant(ty: &Type, scalars: &[u64]) -> Self {
        let mut scalars = scalars.iter();
        Self::from_fn(ty, &mut |scalar| {
            Self::scalar(*scalars.next().expect("a value has its type's scalars"), scalar)
        })
    }

    /// A literal, or a call for a float that is not finite.
    pub(super) fn scalar(bits: u64, scalar: ScalarType) -> Self {
        let text = match scalar {
            ScalarType::Signed(_) => return Self::integer(bits.cast_signed().into(), scalar),
            ScalarType::Unsigned(_) | ScalarType::Bool => {
                return Self::integer(bits.into(), scalar);
            }
            _ if !scalar.is_finite(bits) => format!("{scalar}_from_bits({bits:#x})"),
            ScalarType::Float(32) => format!("{:?}f", f32::from_bits(bits as u32)),
            ScalarType::Float(_) => format!("{:?}", f64::from_bits(bits)),
        };
        Self::literal(text, scalar)
    }

    fn literal(text: String, scalar: ScalarType) -> Self {
        let precedence = match text.starts_with(['-', '(']) {
            true => Precedence::Prefix,
            false => Precedence::Postfix,
        };
        Self { precedence, ..Self::fixed(text, Type::Scalar(scalar)) }
    }

    /// The text, in parentheses if it binds less tightly than `limit`.
    pub(super) fn within(&self, limit: Precedence) -> String {
        match self.precedence <= limit {
            true => self.text.clone(),
            false => format!("({})", self.text),
        }
    }

    /// A member of this C struct.
    pub(super) fn member(&self, name: &str, ty: Type) -> Self {
        let pointer = (self.text.strip_prefix('*')).filter(|rest| {
            self.precedence == Precedence::Prefix && rest.starts_with(char::is_alphabetic)
        });
        let text = match pointer {
            Some(pointer) => format!("{pointer}->{name}"),
            None => format!("{}.{name}", self.within(Precedence::Postfix)),
        };
        Self { place: self.place, stable: self.stable, ..Self::new(text, ty, Precedence::Postfix) }
    }

    /// One item of an array, or one field of a struct.
    pub(super) fn part(&self, position: usize) -> Self {
        let part = match &self.ty {
            Type::Array(item, _) => self.member(&format!("item[{position}]"), (**item).clone()),
            Type::Record(record) => {
                let (name, ty) = &record.fields[position];
                self.member(&field_name(record, name), ty.clone())
            }
            _ => unreachable!("only arrays and structs have parts"),
        };
        Self { fact: self.fact.part(position), ..part }
    }

    pub(super) fn parts(&self) -> Vec<Code> {
        (0..self.ty.parts().len()).map(|position| self.part(position)).collect()
    }

    /// The scalars inside the value, in the order of declaration.
    pub(super) fn scalars(&self) -> Vec<Code> {
        match self.ty {
            Type::Scalar(_) => vec![self.clone()],
            _ => self.parts().iter().flat_map(Self::scalars).collect(),
        }
    }

    pub(super) fn known(&self) -> Option<i128> {
        self.range.and_then(|(low, high)| (low == high).then_some(low))
    }
}

fn list(items: &[Code]) -> String {
    let texts: Vec<_> = items.iter().map(|item| item.text.as_str()).collect();
    texts.join(", ")
}
