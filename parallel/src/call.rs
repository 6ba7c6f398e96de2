//! What a rank asked for and where: the part of an operation that ranks compare.

use std::any::{TypeId, type_name};
use std::fmt;
use std::panic::Location;

use isofold_core::internal::Unqualified;

use crate::OperationKind;

/// One call of an operation.
#[derive(Clone, Copy)]
pub(crate) struct RankCall {
    /// Where the statistics count it. The library's own calls are not counted.
    pub(crate) kind: Option<OperationKind>,
    name: &'static str,
    payload: Option<&'static Payload>,
    len: Option<usize>,
    peer: Peer,
    site: &'static Location<'static>,
}

/// The rank that a call names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peer {
    None,
    Root(u32),
    To { rank: u32, tag: u32 },
    From { rank: u32, tag: u32 },
}

struct Payload {
    id: fn() -> TypeId,
    element: fn() -> &'static str,
    element_bytes: usize,
    operator: Option<fn() -> &'static str>,
}

impl RankCall {
    #[track_caller]
    #[inline]
    pub(crate) fn new(kind: OperationKind) -> Self {
        Self { kind: Some(kind), ..Self::internal(kind.name()) }
    }

    #[track_caller]
    #[inline]
    pub(crate) fn internal(name: &'static str) -> Self {
        Self {
            kind: None,
            name,
            payload: None,
            len: None,
            peer: Peer::None,
            site: Location::caller(),
        }
    }

    /// For a form of an operation that cannot pair with its other forms.
    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn moving<T: 'static>(self) -> Self {
        let payload = &const {
            Payload {
                id: TypeId::of::<T>,
                element: type_name::<T>,
                element_bytes: size_of::<T>(),
                operator: None,
            }
        };
        Self { payload: Some(payload), ..self }
    }

    pub(crate) fn reducing<T: 'static, O: 'static>(self) -> Self {
        let payload = &const {
            Payload {
                id: TypeId::of::<(T, O)>,
                element: type_name::<T>,
                element_bytes: size_of::<T>(),
                operator: Some(type_name::<O>),
            }
        };
        Self { payload: Some(payload), ..self }
    }

    #[inline]
    pub(crate) fn with_len(self, len: usize) -> Self {
        Self { len: Some(len), ..self }
    }

    #[inline]
    pub(crate) fn with_peer(self, peer: Peer) -> Self {
        Self { peer, ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn site(&self) -> &'static Location<'static> {
        self.site
    }

    /// Whether two ranks' calls are the same collective. Their sites may differ.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        self.name == other.name && self.peer == other.peer && self.carries_the_same_as(other)
    }

    pub(crate) fn carries_the_same_as(&self, other: &Self) -> bool {
        self.len == other.len
            && match (self.payload, other.payload) {
                (Some(a), Some(b)) => std::ptr::eq(a, b) || (a.id)() == (b.id)(),
                (a, b) => a.is_none() && b.is_none(),
            }
    }

    /// Equal in two processes if the calls agree, or are the two ends of the same message.
    pub(crate) fn fingerprint(&self) -> u64 {
        use std::hash::{DefaultHasher, Hash, Hasher};
        let mut hasher = DefaultHasher::new();
        let types = self.payload.map(|payload| {
            ((payload.element)(), payload.element_bytes, payload.operator.map(|name| name()))
        });
        let collective = match self.peer {
            Peer::None => Some((self.name, None)),
            Peer::Root(root) => Some((self.name, Some(root))),
            Peer::To { .. } | Peer::From { .. } => None,
        };
        (collective, types, self.len).hash(&mut hasher);
        hasher.finish()
    }
}

impl fmt::Display for RankCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        if let Some(operator) = self.payload.and_then(|payload| payload.operator) {
            write!(f, " by {}", Unqualified(operator()))?;
        }
        match (self.len, self.payload.map(|payload| Unqualified((payload.element)()))) {
            (Some(len), Some(element)) => write!(f, " of {len} x {element}")?,
            (None, Some(element)) => write!(f, " of {element}")?,
            (Some(len), None) => write!(f, " of {len} bytes an item")?,
            (None, None) => {}
        }
        match self.peer {
            Peer::None => {}
            Peer::Root(root) => write!(f, " with root {root}")?,
            Peer::To { rank, tag } => write!(f, " to rank {rank} with tag {tag}")?,
            Peer::From { rank, tag } => write!(f, " from rank {rank} with tag {tag}")?,
        }
        write!(f, " at {}", self.site)
    }
}
