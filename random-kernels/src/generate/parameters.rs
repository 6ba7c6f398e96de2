//! The parameters of kernels and helpers, and the structs that bundle them.

use super::indices::{Extent, Interval};
use super::scope::{Kind, Variable};
use super::types::Ty;
use super::{Generator, list, word_if};

/// What the name of a `Parameter::Knob` starts with. No launch makes one large.
pub(super) const KNOB: &str = "knob";

#[derive(Clone)]
pub(super) struct Parameter {
    pub(super) form: Form,
    /// Its type, or that of its items.
    pub(super) ty: Ty,
    pub(super) is_mutable: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Value,
    /// An index in this interval.
    Bounded(Interval),
    /// A small integer that launches move by one.
    Knob(i128),
    Reference,
    Slice(Extent),
    /// A reference to an array of `N` items, which are at least this many.
    AnyArray(usize),
    Grid(Vec<Extent>),
    /// With its dimensions, and the index of an element outside the domain.
    InPlace(usize, String),
}

impl Parameter {
    pub(super) fn new(form: Form, ty: Ty, is_mutable: bool) -> Self {
        Self { form, ty, is_mutable }
    }

    fn borrows(&self) -> bool {
        !matches!(self.form, Form::Value | Form::Bounded(_) | Form::Knob(_))
    }

    fn spell(&self, in_struct: bool) -> String {
        let (ty, lifetime) = (&self.ty, word_if(in_struct, "'a, "));
        let borrow = format!("&{}{}", word_if(in_struct, "'a "), word_if(self.is_mutable, "mut "));
        match &self.form {
            Form::Value | Form::Bounded(_) | Form::Knob(_) => ty.to_string(),
            Form::Reference => format!("{borrow}{ty}"),
            Form::Slice(_) => format!("{borrow}[{ty}]"),
            Form::AnyArray(_) => format!("{borrow}[{ty}; N]"),
            Form::Grid(extents) => format!("Grid<{lifetime}{ty}, {}>", extents.len()),
            Form::InPlace(rank, _) => format!("InPlace<{lifetime}{ty}, {rank}>"),
        }
    }

    /// What the body sees of it under this name.
    fn variables(&self, name: &str, owner: usize, is_writable: bool) -> Vec<Variable> {
        let (ty, is_writable) = (self.ty.clone(), is_writable && self.is_mutable);
        let variable =
            |text: String, kind, is_writable| Variable { text, kind, owner, is_writable };
        let named = |kind| vec![variable(name.to_owned(), kind, is_writable)];
        let target = variable(format!("(*{name})"), Kind::Value(ty.clone()), is_writable);
        match &self.form {
            Form::Value => named(Kind::Value(ty)),
            &Form::Bounded(interval) => named(Kind::Bounded(ty, interval)),
            &Form::Knob(value) => named(Kind::Bounded(ty, (value, value))),
            Form::Reference => vec![target],
            &Form::Slice(extent) => named(Kind::Slice(ty, extent)),
            &Form::AnyArray(len) => named(Kind::Slice(ty, Extent::Fixed(len))),
            Form::Grid(extents) => named(Kind::Grid(ty, extents.clone())),
            Form::InPlace(_, outside) => {
                vec![target, variable(format!("{name}[{outside}]"), Kind::Neighbour(ty), false)]
            }
        }
    }
}

/// A struct with a lifetime, which holds a function's first parameters.
#[derive(Clone)]
pub(super) struct Bundle {
    pub(super) name: String,
    /// The `&` or `&mut` by which the function takes it, if any.
    pub(super) borrow: &'static str,
    fields: Vec<String>,
}

impl Bundle {
    /// A call's arguments, with the first in a literal of the struct, which starts with `path`.
    pub(super) fn gather(&self, path: &str, mut arguments: Vec<String>) -> Vec<String> {
        let fields = self.fields.iter().zip(arguments.drain(..self.fields.len()));
        let fields = list(fields.map(|(field, argument)| format!("{field}: {argument}")));
        arguments.insert(0, format!("{path} {{ {fields} }}"));
        arguments
    }
}

impl Generator {
    /// Brings the parameters into scope. Gives their declarations, and the bundle if there is one.
    pub(super) fn declare_parameters(
        &mut self,
        all: &[Parameter],
    ) -> (Vec<String>, Option<Bundle>) {
        let names: Vec<_> = (all.iter())
            .map(|one| self.name(if matches!(one.form, Form::Knob(_)) { KNOB } else { "p" }))
            .collect();
        let mut count = if self.dice.percent(35) { self.dice.below(all.len() + 1) } else { 0 };
        let has_length = |one: &Parameter| matches!(one.form, Form::AnyArray(_));
        if all[..count].iter().any(has_length) || !all[..count].iter().any(Parameter::borrows) {
            count = 0;
        }
        let mut declarations = Vec::new();
        let bundle = (count > 0).then(|| {
            let (declaration, bundle) = self.declare_bundle(&all[..count], &names[..count]);
            declarations.push(declaration);
            bundle
        });
        for (parameter, name) in all.iter().zip(&names).skip(count) {
            let is_held = matches!(parameter.form, Form::Value | Form::InPlace(..));
            let binding = word_if(is_held && parameter.is_mutable, "mut ");
            declarations.push(format!("{binding}{name}: {}", parameter.spell(false)));
            let owner = self.serial();
            self.scope.variables.extend(parameter.variables(name, owner, true));
        }
        (declarations, bundle)
    }

    fn declare_bundle(&mut self, held: &[Parameter], fields: &[String]) -> (String, Bundle) {
        let (name, is_generic) = (self.name("Bundle"), held.iter().any(|one| one.ty.is_generic()));
        let writes = held.iter().any(|one| one.is_mutable && one.borrows());
        let borrow = self.dice.pick(&["", "&mut ", "&"][..3 - usize::from(writes)]);
        let generics = word_if(is_generic, ", T: Float");
        let mut text = format!("#[derive(KernelStruct)]\nstruct {name}<'a{generics}> {{\n");
        for (parameter, field) in held.iter().zip(fields) {
            text += &format!("{field}: {},\n", parameter.spell(true));
            let (path, owner) = (format!("bundle.{field}"), self.serial());
            self.scope.variables.extend(parameter.variables(&path, owner, borrow != "&"));
        }
        self.items.push(text + "}");
        let (binding, generics) = (word_if(borrow.is_empty(), "mut "), word_if(is_generic, ", T"));
        let declaration = format!("{binding}bundle: {borrow}{name}<'_{generics}>");
        (declaration, Bundle { name, borrow, fields: fields.to_vec() })
    }
}
