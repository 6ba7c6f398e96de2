//! What the function being written can use at this point, under Rust's rules of borrowing.

use super::Generator;
use super::indices::{Extent, Interval};
use super::sums::Accumulator;
use super::types::Ty;

/// How many checksums each index has. Notes take them in turn, so a slot hints at the culprit.
pub(super) const SLOTS: usize = 12;

#[derive(Clone)]
pub(super) struct Variable {
    /// A name, or a place such as `(*name)` or `name.field`.
    pub(super) text: String,
    pub(super) kind: Kind,
    /// Variables with one owner are borrowed together.
    pub(super) owner: usize,
    pub(super) is_writable: bool,
}

#[derive(Clone)]
pub(super) enum Kind {
    Value(Ty),
    /// An integer whose interval is known for the launch in which everything fits.
    Bounded(Ty, Interval),
    Slice(Ty, Extent),
    Grid(Ty, Vec<Extent>),
    /// An element of an `InPlace` outside the domain. It shares an owner with the index's own.
    Neighbour(Ty),
}

impl Kind {
    /// Its type, or that of its items.
    pub(super) fn ty(&self) -> &Ty {
        match self {
            Self::Value(ty) | Self::Neighbour(ty) => ty,
            Self::Bounded(ty, _) | Self::Slice(ty, _) | Self::Grid(ty, _) => ty,
        }
    }
}

#[derive(Clone)]
pub(super) struct Loop {
    pub(super) label: String,
    /// What its `break` gives.
    pub(super) value: Option<Ty>,
}

/// Where the checksums `seen` are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Seen {
    #[default]
    Nowhere,
    Borrowed,
    /// In a local array, which is copied to an output at the end. So writes to outputs are rare.
    Copied,
    /// In a local array, which becomes a term at the end.
    Returned,
    /// In a local array, which is added to a scatter at the end.
    Scattered,
}

#[derive(Default)]
pub(super) struct Scope {
    pub(super) variables: Vec<Variable>,
    pub(super) accumulators: Vec<Accumulator>,
    /// The owners that are borrowed, and whether mutably.
    pub(super) borrows: Vec<(usize, bool)>,
    pub(super) loops: Vec<Loop>,
    /// The function's own `const` and `use` items.
    pub(super) items: String,
    pub(super) result: Option<Ty>,
    pub(super) seen: Seen,
    /// Whether it has `flaws` and `id`.
    pub(super) has_flaws: bool,
    pub(super) is_generic: bool,
    /// Whether only constants may be used.
    pub(super) is_folding: bool,
    /// How many calls away the kernel is.
    pub(super) call_depth: usize,
}

impl Generator {
    pub(super) fn declare(&mut self, text: &str, kind: Kind, is_writable: bool) {
        let owner = self.serial();
        self.scope.variables.push(Variable { text: text.to_owned(), kind, owner, is_writable });
    }

    /// The variables and constants that may be read, or those that may be written.
    pub(super) fn usable(&self, writes: bool) -> impl Iterator<Item = &Variable> {
        let variables = if self.scope.is_folding { &[][..] } else { &self.scope.variables };
        variables.iter().chain(&self.constants).filter(move |variable| {
            let forbids = |&(owner, mutably)| owner == variable.owner && (mutably || writes);
            (variable.is_writable || !writes) && !self.scope.borrows.iter().any(forbids)
        })
    }

    /// The variables, accumulators and borrows that `inside` adds end with it.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, borrows) = (self.scope.variables.len(), self.scope.borrows.len());
        let accumulators = self.scope.accumulators.len();
        let result = inside(self);
        self.scope.accumulators.truncate(accumulators);
        self.scope.variables.truncate(variables);
        self.scope.borrows.truncate(borrows);
        result
    }

    /// Statements that stir the variables from the `first` on into the checksums.
    pub(super) fn notes(&mut self, first: usize) -> String {
        if self.scope.seen == Seen::Nowhere {
            return String::new();
        }
        let note = |(n, variable): (usize, &Variable)| match &variable.kind {
            Kind::Value(ty) | Kind::Bounded(ty, _) => {
                note(&variable.text, ty, (self.serial + n) % SLOTS)
            }
            _ => String::new(),
        };
        self.scope.variables[first..].iter().enumerate().map(note).collect()
    }
}

fn note(value: &str, ty: &Ty, slot: usize) -> String {
    match ty {
        _ if ty.is_discrete() => format!("note(&mut seen[{slot}], {value} as u64);\n"),
        _ if ty.is_float() => format!("note_float(&mut seen[{slot}], {value});\n"),
        _ if ty.is_arithmetic() => {
            format!("note_{}(&mut seen[{slot}], {value});\n", ty.to_string().to_lowercase())
        }
        Ty::Array(item, _) => format!("for each in {value} {{\n{}}}\n", note("each", item, slot)),
        _ => (ty.fields().iter())
            .map(|(field, ty)| note(&format!("{value}.{field}"), ty, slot))
            .collect(),
    }
}
