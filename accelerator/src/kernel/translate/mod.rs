//! Writes the C of a kernel and of the helpers that it calls, in the dialect that OpenCL and CUDA
//! share. `docs/kernel-translation.md` has the whole picture.

mod aggregate;
mod arms;
mod bounds;
mod call;
mod code;
mod control;
mod core_types;
pub(super) mod entry;
mod loops;
mod operator;
mod place;
mod writer;

use std::any::TypeId;

use self::code::{Code, Line, Names, field_name, scalar_name};
use self::writer::Writer;
use super::description::Callee;
use super::fault::Cause;
use super::types::{Kind, Origin, Pointer, Scalar, Space, Type};

const SUPPORT: &str = include_str!("support.h");
const LINE_WIDTH: usize = 100;

/// Why a function that rustc accepted has no translation.
pub(crate) type Refusal = String;
pub(crate) type Translated<T> = Result<T, Refusal>;

/// A C function: a helper, for the types and memory spaces of one call's arguments.
#[derive(Clone)]
pub(crate) struct Instance {
    pub(crate) name: String,
    pub(crate) result: Type,
    /// Whether it takes a `Fault*` first.
    pub(crate) can_fault: bool,
}

/// The definitions written so far, each after those that it uses.
#[derive(Default)]
pub(crate) struct Program {
    definitions: String,
    names: Names,
    /// What defines the functions of the numbers and core types that are used.
    headers: Vec<String>,
    types: Vec<(Type, String)>,
    tables: Vec<(Type, Vec<u64>, String)>,
    instances: Vec<(TypeId, Vec<Type>, Instance)>,
    /// The helpers being translated, outermost first.
    active: Vec<TypeId>,
    /// What each fault's number, less one, stands for.
    pub(crate) sites: Vec<(Cause, &'static str)>,
}

impl Program {
    pub(crate) fn text(&self) -> String {
        let headers = self.headers.iter().map(|header| header.trim_end());
        let parts =
            [SUPPORT.trim_end()].into_iter().chain(headers).chain([self.definitions.trim_end()]);
        parts.collect::<Vec<_>>().join("\n\n")
    }

    fn include(&mut self, header: &str) {
        if !self.headers.iter().any(|included| included == header) {
            self.headers.push(header.into());
        }
    }

    /// The name of a function of `integer.h` or `float.h`.
    fn support(&mut self, scalar: Scalar, function: &str) -> String {
        let name = scalar_name(scalar);
        match scalar {
            Scalar::Signed(bits) | Scalar::Unsigned(bits) => {
                let (low, high) = bounds::of_type(scalar).expect("an integer has bounds");
                let [low, high] = [low, high].map(|limit| Code::integer(limit, scalar).text);
                let wide = bits.max(32);
                self.include(include_str!("integer.h"));
                self.include(&format!("INTEGER({name}, u{bits}, u{wide}, {bits}, {low}, {high})"));
            }
            Scalar::Float(bits) => {
                self.include(include_str!("float.h"));
                self.include(&format!("FLOAT({name}, {bits})"));
            }
            Scalar::Bool => {}
        }
        format!("{name}_{function}")
    }

    pub(crate) fn instance(&mut self, callee: Callee, arguments: &[Type]) -> Translated<Instance> {
        let made =
            (self.instances.iter()).find(|(id, types, _)| *id == callee.id && types == arguments);
        if let Some((.., instance)) = made {
            return Ok(instance.clone());
        }
        let description = (callee.describe)();
        let label = description.function.name;
        if self.active.contains(&callee.id) {
            return Err(format!("`{label}` is recursive"));
        }
        self.active.push(callee.id);
        let written = Writer::new(self, &description).function(arguments);
        self.active.pop();
        let (parameters, lines, can_fault) =
            written.map_err(|why| format!("in `{label}`, {why}"))?;

        let name = self.names.fresh(label, "_fn");
        let result = self.spell(&description.result)?;
        let mut head = format!("DEVICE {result} {name}({})", parameters.join(", "));
        if head.len() + " {".len() > LINE_WIDTH {
            head = format!("DEVICE {result} {name}(\n    {}\n)", parameters.join(",\n    "));
        }
        code::print(&[Line::Block(head, lines)], 0, &mut self.definitions);
        self.definitions.push('\n');
        let instance = Instance { name, result: description.result, can_fault };
        (self.instances).push((callee.id, arguments.to_vec(), instance.clone()));
        Ok(instance)
    }

    /// The C spelling of a type, defined if it is new. Arrays are structs, so that they can be
    /// copied and returned.
    pub(crate) fn spell(&mut self, ty: &Type) -> Translated<String> {
        if let Some((_, name)) = self.types.iter().find(|(known, _)| known == ty) {
            return Ok(name.clone());
        }
        let (name, suffix, members) = match ty {
            Type::Unit => return Ok("void".into()),
            Type::Scalar(scalar) => return Ok(scalar_name(*scalar)),
            Type::Array(_, 0) => return Err("an array has no items".into()),
            Type::Array(item, len) => {
                let item = self.spell_value(item)?;
                let name = format!("array{len}_{}", word(&item));
                (name, "", vec![format!("{item} item[{len}]")])
            }
            Type::Record(record) => {
                if let Some(header) = core_types::header(ty) {
                    self.include(header);
                    return Ok(record.name.into());
                }
                let members = record.fields.iter().map(|(name, ty)| {
                    let name = field_name(record, name);
                    Ok(format!("{} {name}", self.spell_value(ty)?))
                });
                let members = members.collect::<Translated<_>>()?;
                let suffix = if record.origin == Origin::Core { "" } else { "_type" };
                (record.name.into(), suffix, members)
            }
            Type::Pointer(pointer) => {
                let address = self.spell_address(pointer)?;
                let (name, members) = match pointer.kind {
                    Kind::Reference => return Ok(address),
                    Kind::Slice => ("slice".into(), vec!["u64 len".into()]),
                    Kind::Grid(n) => (format!("grid{n}"), vec![format!("u64 extent[{n}]")]),
                    Kind::InPlace(n) => {
                        let members = vec![
                            format!("u64 extent[{n}], start[{n}], end[{n}]"),
                            "GLOBAL const u64* members".into(),
                            format!("{address} own"),
                        ];
                        (format!("in_place{n}"), members)
                    }
                };
                let data = vec![format!("{address} data")];
                (format!("{name}_{}", word(&address)), "", [data, members].concat())
            }
        };
        let name = self.names.fresh(&name, suffix);
        let members: String = members.iter().map(|m| format!("    {m};\n")).collect();
        self.definitions += &format!("typedef struct {{\n{members}}} {name};\n\n");
        self.types.push((ty.clone(), name.clone()));
        Ok(name)
    }

    fn spell_value(&mut self, ty: &Type) -> Translated<String> {
        match ty {
            Type::Unit => Err("`()` is used as a value".into()),
            _ => self.spell(ty),
        }
    }

    fn spell_address(&mut self, pointer: &Pointer) -> Translated<String> {
        let qualifiers = match (pointer.space, pointer.mutable) {
            (Space::Private, true) => "",
            (Space::Private, false) => "const ",
            (Space::Global, true) => "GLOBAL ",
            (Space::Global, false) => "GLOBAL const ",
            (Space::Constant, _) => "CONSTANT ",
        };
        Ok(match self.spell_value(&pointer.to)? {
            target if target.ends_with('*') => format!("{target} {qualifiers}*"),
            target => format!("{qualifiers}{target}*"),
        })
    }

    /// The name of a table in constant memory that holds these scalars.
    fn table(&mut self, name: &str, ty: &Type, scalars: &[u64]) -> Translated<String> {
        let made = (self.tables.iter()).find(|(other, held, _)| other == ty && held == scalars);
        if let Some((.., name)) = made {
            return Ok(name.clone());
        }
        let (spelled, name) = (self.spell(ty)?, self.names.fresh(name, "_table"));
        let initializer = aggregate::constant(ty, &mut scalars.iter(), true).text;
        let mut line = format!("TABLE {spelled} {name} =");
        for piece in initializer.split(' ') {
            if line.len() + piece.len() >= LINE_WIDTH {
                self.definitions += &std::mem::replace(&mut line, "   ".into());
                self.definitions.push('\n');
            }
            line = line + " " + piece;
        }
        self.definitions += &(line + ";\n\n");
        (self.tables).push((ty.clone(), scalars.to_vec(), name.clone()));
        Ok(name)
    }
}

/// A type's spelling as part of a name.
fn word(spelled: &str) -> String {
    let spelled = spelled.replace("GLOBAL", "global").replace("CONSTANT", "constant");
    spelled.replace('*', "").replace(' ', "_")
}
