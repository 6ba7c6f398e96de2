//! The types, tables and functions of one kernel's C.

use std::any::TypeId;

use super::code::Code;
use super::conditions::Conditions;
use super::fact::Fact;
use super::lines::{self, CLine};
use super::names::{Names, field_name};
use super::table::Table;
use super::writer::Writer;
use super::{Translated, bounds, sums};
use crate::description::Callee;
use crate::fault::FaultSite;
use crate::types::{Origin, Pointer, PointerKind, ScalarType, Space, Type};

pub(super) const LINE_WIDTH: usize = 100;

/// What a helper's translation depends on, for one argument.
#[derive(Clone, PartialEq)]
pub(super) struct HelperInput {
    pub(super) ty: Type,
    pub(super) fact: Fact,
}

impl HelperInput {
    pub(super) fn unknown(ty: Type) -> Self {
        Self { ty, fact: Fact::Unknown }
    }
}

/// A C function: a helper, for the inputs of one call.
#[derive(Clone)]
pub(super) struct Instance {
    pub(super) name: String,
    pub(super) result: Type,
    /// Whether it takes a `Fault*` first.
    pub(super) can_fault: bool,
    /// Whether it writes an output or runs a long loop, and so is not called after a fault.
    pub(super) needs_no_fault: bool,
    /// What it borrows and may hand out. It takes a pointer to room for each, last.
    pub(super) temporaries: Vec<Type>,
    /// Its variables, with those of its deepest chain of helpers.
    pub(super) local_bytes: usize,
}

/// The definitions written so far, each after those that it uses.
#[derive(Default)]
pub(super) struct Definitions {
    /// What defines the functions of the numbers that are used.
    headers: Vec<String>,
    typedefs: String,
    pub(super) tables: Vec<Table>,
    functions: String,
    pub(super) names: Names,
    types: Vec<(Type, String)>,
    instances: Vec<(TypeId, Vec<HelperInput>, Instance)>,
    /// The helpers being translated, outermost first.
    active: Vec<TypeId>,
    /// What each fault's number, less one, stands for.
    pub(super) sites: Vec<FaultSite>,
    pub(super) conditions: Conditions,
    /// Whether any statement assigns a slice or a grid, which changes its extents.
    pub(super) assigns_extents: bool,
    /// The bytes of all the variables so far.
    pub(super) declared_bytes: usize,
    /// Whether branches that cannot run are written too, as an unoptimized host build has them.
    pub(super) keeps_dead_code: bool,
}

impl Definitions {
    pub(super) fn text(&self) -> String {
        let tables: String = self.tables.iter().map(Table::text).collect();
        let parts = self.headers.iter().chain([&self.typedefs, &tables, &self.functions]);
        let parts = parts.map(|part| part.trim_end()).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n\n")
    }

    fn include(&mut self, header: &str) {
        if !self.headers.iter().any(|included| included == header) {
            self.headers.push(header.into());
        }
    }

    /// The name of a function of `integer.h` or `float.h`.
    pub(super) fn support(&mut self, scalar: ScalarType, function: &str) -> String {
        match scalar {
            ScalarType::Signed(bits) | ScalarType::Unsigned(bits) => {
                let (low, high) = bounds::of_type(scalar).expect("an integer has bounds");
                let [low, high] = [low, high].map(|limit| Code::integer(limit, scalar).text);
                let wide = bits.max(32);
                self.include(include_str!("integer.h"));
                self.include(&format!(
                    "INTEGER({scalar}, u{bits}, u{wide}, {bits}, {low}, {high})"
                ));
            }
            ScalarType::Float(bits) => {
                self.include(include_str!("float.h"));
                let whole = if bits == 32 { "0x1p23" } else { "0x1p52" };
                self.include(&format!("FLOAT({scalar}, {bits}, {whole})"));
            }
            ScalarType::Bool => {}
        }
        format!("{scalar}_{function}")
    }

    pub(super) fn instance(
        &mut self,
        callee: Callee,
        inputs: &[HelperInput],
    ) -> Translated<Instance> {
        let made = self.instances.iter().find(|(id, made, _)| *id == callee.id && made == inputs);
        if let Some((.., instance)) = made {
            return Ok(instance.clone());
        }
        let description = (callee.describe)();
        let label = description.function.name;
        if self.active.contains(&callee.id) {
            return Err(format!("`{label}` is recursive"));
        }
        self.active.push(callee.id);
        let name = self.names.fresh(label, "_fn");
        let written = Writer::new(self, &description).function(name, inputs);
        self.active.pop();
        let (instance, parameters, lines) =
            written.map_err(|why| format!("in `{label}`, {why}"))?;

        let (name, result) = (&instance.name, self.spell(&description.result)?);
        let mut head = format!("DEVICE {result} {name}({})", parameters.join(", "));
        if head.len() + " {".len() > LINE_WIDTH {
            head = format!("DEVICE {result} {name}(\n    {}\n)", parameters.join(",\n    "));
        }
        lines::print(&[CLine::Block(head, lines)], 0, &mut self.functions);
        self.functions.push('\n');
        self.instances.push((callee.id, inputs.to_vec(), instance.clone()));
        Ok(instance)
    }

    /// The C spelling of a type, defined if it is new. Arrays are structs, so that they can be
    /// copied and returned.
    pub(super) fn spell(&mut self, ty: &Type) -> Translated<String> {
        if let Some((_, name)) = self.types.iter().find(|(known, _)| known == ty) {
            return Ok(name.clone());
        }
        let (name, suffix, members) = match ty {
            Type::Unit => return Ok("void".into()),
            Type::Scalar(scalar) => return Ok(scalar.to_string()),
            Type::Array(_, 0) => return Err("an array has no items".into()),
            Type::Array(item, len) => {
                let item = self.spell_value(item)?;
                let name = format!("array{len}_{}", word(&item));
                (name, "", vec![format!("{item} item[{len}]")])
            }
            Type::Record(record) if record.origin == Origin::Vector => {
                let (item, len) = (self.spell(&record.fields[0].1)?, record.fields.len());
                (record.name.into(), "", vec![format!("{item} item[{len}]")])
            }
            Type::Record(record) if record.origin == Origin::LocalSum => {
                self.include(&sums::exact_header());
                ("local_sum".into(), "_type", vec![sums::local_sum_member(&record.fields[0].1)])
            }
            Type::Record(record) => {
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
                    PointerKind::Reference => return Ok(address),
                    PointerKind::Slice => ("slice".into(), vec!["u64 len".into()]),
                    PointerKind::Grid(n) => (format!("grid{n}"), vec![format!("Size extent[{n}]")]),
                    PointerKind::Scatter(n, _) => {
                        let members =
                            [&format!("Size extent[{n}]"), "GLOBAL u64* spills", "u32 number"];
                        (format!("scatter{n}"), members.map(Into::into).into())
                    }
                    PointerKind::InPlace(n) => {
                        let members = vec![
                            format!("Size extent[{n}], start[{n}], end[{n}]"),
                            format!("u64 divisor[{n}]"),
                            "GLOBAL const u8* listed".into(),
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
        self.typedef("struct", &name, &members);
        self.types.push((ty.clone(), name.clone()));
        Ok(name)
    }

    pub(super) fn spell_value(&mut self, ty: &Type) -> Translated<String> {
        match ty {
            Type::Unit => Err("`()` is used as a value".into()),
            _ => self.spell(ty),
        }
    }

    pub(super) fn spell_address(&mut self, pointer: &Pointer) -> Translated<String> {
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

    /// Defines a struct or a union with these members.
    pub(super) fn typedef(&mut self, keyword: &str, name: &str, members: &[String]) {
        let members: String = members.iter().map(|member| format!("    {member};\n")).collect();
        self.typedefs += &format!("typedef {keyword} {{\n{members}}} {name};\n\n");
    }
}

/// A type's spelling as part of a name.
fn word(spelled: &str) -> String {
    let spelled = spelled.replace("GLOBAL", "global").replace("CONSTANT", "constant");
    spelled.replace('*', "").replace(' ', "_")
}
