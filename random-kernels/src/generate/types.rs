//! The types of values.

use std::fmt;
use std::rc::Rc;

use super::list;

#[derive(Clone, PartialEq)]
pub(super) enum Ty {
    Bool,
    /// `i8` to `usize`, by name.
    Integer(&'static str),
    /// `f32` or `f64`, by width.
    Float(u32),
    /// `T: Float`.
    Generic,
    Vector(usize),
    Tensor(usize),
    HpReal,
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Located(Box<Ty>),
    /// A derived struct, and what its `T` is if it has one.
    Struct(Rc<Struct>, Option<Box<Ty>>),
}

#[derive(PartialEq)]
pub(super) struct Struct {
    pub(super) name: String,
    pub(super) fields: Vec<Ty>,
    pub(super) is_pod: bool,
}

pub(super) const INTEGERS: [&str; 10] =
    ["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];
pub(super) const CORE: [Ty; 5] =
    [Ty::Vector(2), Ty::Vector(3), Ty::Tensor(2), Ty::Tensor(3), Ty::HpReal];
pub(super) const F32: Ty = Ty::Float(32);
pub(super) const F64: Ty = Ty::Float(64);
pub(super) const U32: Ty = Ty::Integer("u32");
pub(super) const U64: Ty = Ty::Integer("u64");
pub(super) const USIZE: Ty = Ty::Integer("usize");

impl Ty {
    pub(super) fn array(&self, len: usize) -> Self {
        Self::Array(Box::new(self.clone()), len)
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self, Self::Integer(_))
    }

    pub(super) fn is_signed(&self) -> bool {
        matches!(self, Self::Integer(name) if name.starts_with('i'))
    }

    pub(super) fn is_float(&self) -> bool {
        matches!(self, Self::Float(_) | Self::Generic)
    }

    pub(super) fn is_number(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub(super) fn is_discrete(&self) -> bool {
        self.is_integer() || *self == Self::Bool
    }

    pub(super) fn is_vector_or_tensor(&self) -> bool {
        matches!(self, Self::Vector(_) | Self::Tensor(_))
    }

    /// Whether it has arithmetic, and can be a reduction's term.
    pub(super) fn is_arithmetic(&self) -> bool {
        self.is_number() || CORE.contains(self)
    }

    /// Whether an array on a device can hold it.
    pub(super) fn is_pod(&self) -> bool {
        match self {
            Self::Array(item, _) => item.is_pod(),
            Self::Struct(definition, _) => definition.is_pod,
            _ => self.is_arithmetic(),
        }
    }

    /// The bits of an integer or a float, and else 0.
    pub(super) fn width(&self) -> u32 {
        match self {
            Self::Integer(name) => name[1..].parse().unwrap_or(64),
            Self::Float(width) => *width,
            _ => 0,
        }
    }

    /// What follows a dot, with its type.
    pub(super) fn fields(&self) -> Vec<(String, Self)> {
        let axes = |n: usize, ty: Self| ["x", "y", "z"].map(|a| (a.into(), ty.clone()))[..n].into();
        match self {
            &Self::Vector(n) => axes(n, F64),
            &Self::Tensor(n) => axes(n, Self::Vector(n)),
            Self::Tuple(members) => (0..).map(|n: u8| n.to_string()).zip(members.clone()).collect(),
            Self::Located(value) => vec![("value".into(), (**value).clone()), ("id".into(), U64)],
            Self::Struct(definition, float) => {
                let float = float.as_deref().unwrap_or(&Self::Generic);
                let types = definition.fields.iter().map(|ty| ty.replace(&Self::Generic, float));
                (0..).map(|n: u8| format!("m{n}")).zip(types).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What an index in brackets gives, and how many there are.
    pub(super) fn items(&self) -> Option<(Self, usize)> {
        match *self {
            Self::Vector(n) => Some((F64, n)),
            Self::Tensor(n) => Some((Self::Vector(n), n)),
            Self::Array(ref item, len) => Some(((**item).clone(), len)),
            _ => None,
        }
    }

    /// Every item, or every field.
    pub(super) fn parts(&self) -> Vec<Self> {
        match self.items() {
            Some((item, len)) => vec![item; len],
            None => self.fields().into_iter().map(|(_, ty)| ty).collect(),
        }
    }

    /// Whether it is wanted, or has a part that is, at any depth.
    pub(super) fn holds(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|part| part.holds(wanted))
    }

    pub(super) fn is_generic(&self) -> bool {
        self.holds(&|ty| *ty == Self::Generic)
    }

    /// Its numbers, in order.
    pub(super) fn scalars(&self) -> Vec<Self> {
        match (self, self.parts()) {
            (Self::HpReal, _) => vec![F64; 2],
            (_, parts) if parts.is_empty() => vec![self.clone()],
            (_, parts) => parts.iter().flat_map(Self::scalars).collect(),
        }
    }

    /// The type that is written with `new` wherever this one is written with `old`.
    pub(super) fn replace(&self, old: &Self, new: &Self) -> Self {
        let inner = |ty: &Self| Box::new(ty.replace(old, new));
        match self {
            _ if self == old => new.clone(),
            Self::Array(item, len) => Self::Array(inner(item), *len),
            Self::Tuple(members) => Self::Tuple(members.iter().map(|ty| *inner(ty)).collect()),
            Self::Located(value) => Self::Located(inner(value)),
            Self::Struct(definition, Some(float)) => {
                Self::Struct(definition.clone(), Some(inner(float)))
            }
            _ => self.clone(),
        }
    }

    /// A literal or a pattern, from one for each of its parts.
    pub(super) fn assemble(&self, parts: Vec<String>) -> String {
        let name = match self {
            Self::Array(..) => return format!("[{}]", list(parts)),
            Self::Tuple(_) => return format!("({},)", list(parts)),
            Self::Located(_) => "Located".to_owned(),
            Self::Struct(definition, _) => definition.name.clone(),
            _ => self.to_string(),
        };
        let fields = self.fields().into_iter().zip(parts);
        let fields = fields.map(|((field, _), part)| format!("{field}: {part}"));
        format!("({name} {{ {} }})", list(fields))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Integer(name) => write!(f, "{name}"),
            Self::Float(width) => write!(f, "f{width}"),
            Self::Generic => write!(f, "T"),
            Self::Vector(n) => write!(f, "Real{n}"),
            Self::Tensor(n) => write!(f, "Real{n}x{n}"),
            Self::HpReal => write!(f, "HpReal"),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Tuple(members) => write!(f, "({},)", list(members)),
            Self::Located(value) => write!(f, "Located<{value}>"),
            Self::Struct(definition, None) => write!(f, "{}", definition.name),
            Self::Struct(definition, Some(float)) => write!(f, "{}<{float}>", definition.name),
        }
    }
}
