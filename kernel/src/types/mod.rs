//! The types of the subset, as the translator sees them.

mod typed;

use std::fmt;

use isofold_core::internal::Operator;

pub use self::typed::{Typed, Value};

/// A type of the subset.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "plumbing")]
pub enum Type {
    Unit,
    Scalar(ScalarType),
    Array(Box<Type>, usize),
    Record(Record),
    Pointer(Box<Pointer>),
}

/// `bool` or a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "plumbing")]
pub enum ScalarType {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

impl ScalarType {
    /// Whether the value with these bits is neither an infinity nor a NaN.
    pub(crate) fn is_finite(self, bits: u64) -> bool {
        match self {
            Self::Float(32) => f32::from_bits(bits as u32).is_finite(),
            Self::Float(_) => f64::from_bits(bits).is_finite(),
            _ => true,
        }
    }
}

/// A struct or a tuple.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub(crate) name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) fields: Vec<(String, Type)>,
    /// One for each field of a derived struct.
    pub(crate) visibilities: Vec<Visibility>,
}

/// Who sees a field: the modules that share all but the last `levels` names of this path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "plumbing")]
pub enum Visibility {
    Public,
    Within { module: &'static str, levels: usize },
}

impl Visibility {
    pub(crate) fn admits(self, user: &str) -> bool {
        let Self::Within { module, levels } = self else { return true };
        let shared = module.split("::").count().saturating_sub(levels).max(1);
        module.split("::").take(shared).eq(user.split("::").take(shared))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Tuple,
    /// A vector or a tensor. Its fields can be indexed, so C holds them in an array.
    Vector,
    /// `HpReal` or `Located`.
    Core,
    /// Its first field is the type of a term.
    LocalSum,
    Derived,
}

/// Anything that borrows.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub(crate) kind: PointerKind,
    pub(crate) to: Type,
    pub(crate) space: Space,
    pub(crate) mutable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PointerKind {
    Reference,
    Slice,
    Grid(usize),
    InPlace(usize),
    Scatter(usize, Operator),
}

/// OpenCL C types a pointer by the memory that it points into, and Rust does not. So a declared
/// type says `Private`, and the translator follows where each argument really is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Space {
    Private,
    Global,
    Constant,
}

impl Type {
    pub(crate) const BOOL: Self = Self::Scalar(ScalarType::Bool);
    pub(crate) const F64: Self = Self::Scalar(ScalarType::Float(64));
    pub(crate) const USIZE: Self = Self::Scalar(ScalarType::Unsigned(usize::BITS));

    /// A derived struct.
    pub fn record(
        name: &'static str,
        fields: impl Into<Vec<(&'static str, Type, Visibility)>>,
    ) -> Self {
        let fields = fields.into().into_iter().map(|(name, ty, seen)| ((name.into(), ty), seen));
        let (fields, visibilities) = fields.unzip();
        Self::Record(Record { name, origin: Origin::Derived, fields, visibilities })
    }

    pub(crate) fn named(
        name: &'static str,
        origin: Origin,
        fields: impl IntoIterator<Item = (impl Into<String>, Type)>,
    ) -> Self {
        let fields = fields.into_iter().map(|(name, ty)| (name.into(), ty));
        Self::Record(Record { name, origin, fields: fields.collect(), visibilities: Vec::new() })
    }

    pub(crate) fn tuple(members: Vec<Type>) -> Self {
        if members.is_empty() {
            return Self::Unit;
        }
        let fields = members.into_iter().enumerate().map(|(n, ty)| (n.to_string(), ty));
        Self::named("tuple", Origin::Tuple, fields)
    }

    pub(crate) fn pointer(kind: PointerKind, to: Type, space: Space, mutable: bool) -> Self {
        Self::Pointer(Box::new(Pointer { kind, to, space, mutable }))
    }

    pub(crate) fn as_record(&self, origin: Origin) -> Option<&Record> {
        match self {
            Self::Record(record) if record.origin == origin => Some(record),
            _ => None,
        }
    }

    pub(crate) fn pointer_kind(&self) -> Option<PointerKind> {
        match self {
            Self::Pointer(pointer) => Some(pointer.kind),
            _ => None,
        }
    }

    /// The types of an array's items or of a struct's fields.
    pub(crate) fn parts(&self) -> Vec<&Type> {
        match self {
            Self::Array(item, len) => vec![item; *len],
            Self::Record(record) => record.fields.iter().map(|(_, ty)| ty).collect(),
            _ => Vec::new(),
        }
    }

    /// The scalars inside it, in the order of declaration.
    pub(crate) fn scalars(&self) -> Vec<ScalarType> {
        match *self {
            Self::Scalar(scalar) => vec![scalar],
            _ => self.parts().into_iter().flat_map(Self::scalars).collect(),
        }
    }

    pub(crate) fn as_pointer(&self, kind: PointerKind) -> Option<&Pointer> {
        match self {
            Self::Pointer(pointer) if pointer.kind == kind => Some(pointer),
            _ => None,
        }
    }

    /// Whether it holds a reference, a slice or a grid.
    pub(crate) fn borrows(&self) -> bool {
        self.holds(|ty| matches!(ty, Self::Pointer(_)))
    }

    /// Its size in C, less any padding.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Unit => 0,
            Self::Scalar(ScalarType::Bool) => 1,
            Self::Scalar(
                ScalarType::Signed(n) | ScalarType::Unsigned(n) | ScalarType::Float(n),
            ) => *n as usize / 8,
            Self::Array(item, len) => item.bytes().saturating_mul(*len),
            Self::Record(record) => {
                record.fields.iter().fold(0, |bytes, (_, ty)| ty.bytes().saturating_add(bytes))
            }
            Self::Pointer(_) => size_of::<&[u8]>(),
        }
    }

    /// Whether rustc sees the two as one type, whatever memory they point into.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.is_like(b),
            (Self::Record(a), Self::Record(b)) => {
                (a.name, a.origin, a.fields.len()) == (b.name, b.origin, b.fields.len())
                    && a.fields.iter().zip(&b.fields).all(|(a, b)| a.0 == b.0 && a.1.is_like(&b.1))
            }
            (Self::Pointer(a), Self::Pointer(b)) => {
                (a.kind, a.mutable) == (b.kind, b.mutable) && a.to.is_like(&b.to)
            }
            _ => self == other,
        }
    }

    /// Whether this type or any inside it passes the test.
    pub(crate) fn holds(&self, test: fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::Unit | Self::Scalar(_) => false,
                Self::Array(item, _) => item.holds(test),
                Self::Record(record) => record.fields.iter().any(|(_, ty)| ty.holds(test)),
                Self::Pointer(pointer) => pointer.to.holds(test),
            }
    }
}

/// As Rust spells it, but that `usize` is `u64`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Record(record) if record.origin == Origin::Tuple => {
                let members: Vec<_> = record.fields.iter().map(|(_, ty)| ty.to_string()).collect();
                write!(f, "({})", members.join(", "))
            }
            Self::Record(record) => f.write_str(record.name),
            Self::Pointer(pointer) => {
                let (to, borrow) = (&pointer.to, if pointer.mutable { "&mut " } else { "&" });
                match pointer.kind {
                    PointerKind::Reference => write!(f, "{borrow}{to}"),
                    PointerKind::Slice => write!(f, "{borrow}[{to}]"),
                    PointerKind::Grid(n) => write!(f, "Grid<{to}, {n}>"),
                    PointerKind::InPlace(n) => write!(f, "InPlace<{to}, {n}>"),
                    PointerKind::Scatter(n, operator) => {
                        write!(f, "Scatter<{to}, {n}, {operator:?}>")
                    }
                }
            }
        }
    }
}

/// Its name in Rust, and in the C that kernels become.
impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bits) => write!(f, "i{bits}"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
        }
    }
}
