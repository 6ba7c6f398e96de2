//! The work of one index: the kernel's call, with arguments built from a program's parameters.

use super::Translated;
use super::code::{Code, Precedence};
use super::conditions::{Conditions, Formula, FormulaId};
use super::definitions::{Definitions, HelperInput};
use super::fact::Fact;
use super::names::Names;
use super::operator::{convert, from_word};
use crate::description::Callee;
use crate::fault::FaultSite;
use crate::types::{Origin, Pointer, PointerKind, ScalarType, Space, Type};

/// What the translation needs to know of an argument. A struct of arrays is one for each field.
pub struct Supplied {
    /// The name of its parameter.
    pub name: &'static str,
    /// Whether it is in constant memory.
    pub is_constant: bool,
    /// The size of what an array's parameter points to.
    pub item_bytes: usize,
}

/// The names under which a program declares one argument.
pub struct CParameter {
    /// That of a value, or of the pointer to an array's items.
    pub name: String,
    /// The type of the value or of an item. A value with parts is a `u64` for each scalar.
    pub c_type: String,
    /// An array's extents, each a `Size`.
    pub extents: Vec<String>,
}

/// The C of what a kernel returns, or of one member if that is a tuple.
#[derive(Clone)]
pub struct TermMember {
    /// Its numbers.
    pub scalars: Vec<String>,
    /// The id of a `Located`.
    pub id: Option<String>,
}

/// A kernel in C.
pub struct Translation {
    /// The types, tables and functions, which go after [`DIALECT`](super::DIALECT).
    pub definitions: String,
    /// One for each argument.
    pub parameters: Vec<CParameter>,
    /// Statements that run one index. Beside the parameters, the program declares for them:
    ///
    /// - a `Fault` named `fault`;
    /// - for each dimension `n`: `index{n}`, the domain's `start{n}` and `end{n}`, and its step as
    ///   `DIVISOR(n)`, which `iso_is_multiple` takes;
    /// - for an `InPlace`: `listed`, which is null or has a byte for each index, 1 in the domain;
    /// - for the scatter number `n`, whose cells are no parameter: `cells{n}` and `spills`.
    pub statements: Vec<String>,
    /// The result, after those statements.
    pub term: Vec<TermMember>,
    /// What each fault's number, less one, stands for.
    pub sites: Vec<FaultSite>,
    /// What decides `SETTLED`.
    pub conditions: Conditions,
    /// As [`local_bytes`](super::local_bytes) gives.
    pub local_bytes: usize,
    /// The size of each constant table in the definitions.
    pub tables: Vec<usize>,
}

/// Translates a kernel for these arguments, or says why no device can run it.
pub fn translate(kernel: Callee, supplied: Vec<Supplied>) -> Result<Translation, String> {
    let description = (kernel.describe)();
    let (index, declared) = description.parameters.split_first().expect("a kernel has an index");
    let mut entry = EntryWriter {
        definitions: Definitions::default(),
        names: Names::default(),
        supplied: supplied.into_iter(),
        parameters: Vec::new(),
        statements: Vec::new(),
        rank: index.parts().len().max(1),
        given: 0,
        scatters: 0,
    };
    let mut arguments = vec![entry.index(index)?];
    for ty in declared {
        arguments.push(entry.argument(ty)?);
    }
    let input = |value: &Code| HelperInput { ty: value.ty.clone(), fact: value.fact.clone() };
    let inputs: Vec<_> = arguments.iter().map(input).collect();
    let instance = entry.definitions.instance(kernel, &inputs)?;
    for ty in &instance.temporaries {
        let (spelled, name) = (entry.definitions.spell(ty)?, entry.names.fresh("room", "_"));
        entry.statements.push(format!("{spelled} {name};"));
        arguments.push(Code::fixed(format!("&{name}"), Type::Unit));
    }
    if instance.can_fault {
        arguments.insert(0, Code::fixed("&fault".into(), Type::Unit));
    }
    let call = Code::call(&instance.name, &arguments, instance.result);
    let mut term = Vec::new();
    match call.ty {
        Type::Unit => entry.statements.push(format!("{};", call.text)),
        _ => term = term_members(&entry.declare("result", call)?),
    }
    let EntryWriter { definitions, parameters, statements, .. } = entry;
    let (text, tables) = (definitions.text(), definitions.table_bytes());
    let Definitions { sites, conditions, assigns_extents, .. } = definitions;
    let conditions = if assigns_extents { Conditions::default() } else { conditions };
    let local_bytes = instance.local_bytes;
    Ok(Translation {
        definitions: text,
        parameters,
        statements,
        term,
        sites,
        conditions,
        local_bytes,
        tables,
    })
}

fn term_members(result: &Code) -> Vec<TermMember> {
    let members = match result.ty.as_record(Origin::Tuple) {
        Some(_) => result.parts(),
        None => vec![result.clone()],
    };
    let member = |member: Code| {
        let mut scalars: Vec<_> = member.scalars().into_iter().map(|scalar| scalar.text).collect();
        let record = member.ty.as_record(Origin::Core);
        let id = scalars.pop_if(|_| record.is_some_and(|record| record.name == "Located"));
        TermMember { scalars, id }
    };
    members.into_iter().map(member).collect()
}

struct EntryWriter {
    definitions: Definitions,
    names: Names,
    supplied: std::vec::IntoIter<Supplied>,
    parameters: Vec<CParameter>,
    statements: Vec<String>,
    rank: usize,
    /// How many extents and scalars the arguments so far have.
    given: usize,
    scatters: usize,
}

impl EntryWriter {
    fn index(&mut self, ty: &Type) -> Translated<Code> {
        let mut index = |n| {
            let fact = Fact::Integer(self.definitions.conditions.intern(Formula::Index(n)));
            Code { fact, ..usize_variable(format!("index{n}")) }
        };
        let mut indices: Vec<_> = (0..self.rank).map(&mut index).collect();
        match ty {
            Type::Array(..) => self.declare("index", Code::braces(&indices, ty.clone())),
            _ => Ok(indices.remove(0)),
        }
    }

    fn declare(&mut self, name: &str, value: Code) -> Translated<Code> {
        let (ty, name) = (self.definitions.spell_value(&value.ty)?, self.names.fresh(name, "_"));
        self.statements.push(format!("{ty} {name} = {};", value.text));
        Ok(Code { fact: value.fact, ..Code::fixed(name, value.ty) })
    }

    fn argument(&mut self, declared: &Type) -> Translated<Code> {
        match declared {
            Type::Pointer(pointer) if pointer.to.borrows() => {
                let bundle = self.argument(&pointer.to)?;
                let ty =
                    Type::pointer(pointer.kind, bundle.ty.clone(), Space::Private, pointer.mutable);
                let fact =
                    if pointer.mutable { bundle.fact.if_mutable() } else { bundle.fact.clone() };
                Ok(Code { fact, ..Code::prefix("&", &bundle, ty) })
            }
            Type::Pointer(pointer) => self.array(pointer),
            Type::Record(record) if declared.borrows() => {
                let (mut record, mut members) = (record.clone(), Vec::new());
                for (_, ty) in &mut record.fields {
                    let member = self.argument(ty)?;
                    *ty = member.ty.clone();
                    members.push(member);
                }
                let name = record.name.to_lowercase();
                self.declare(&name, Code::braces(&members, Type::Record(record)))
            }
            _ => self.value(declared),
        }
    }

    fn next_supplied(&mut self) -> Supplied {
        self.supplied.next().expect("each parameter has an argument")
    }

    fn next_given(&mut self, scalar: ScalarType) -> FormulaId {
        self.given += 1;
        self.definitions.conditions.intern(Formula::Given(self.given - 1, scalar))
    }

    fn with_next_fact(&mut self, value: Code, scalar: ScalarType) -> Code {
        match (self.next_given(scalar), scalar) {
            (_, ScalarType::Float(_) | ScalarType::Bool) => value,
            (formula, _) => Code { fact: Fact::Integer(formula), ..value },
        }
    }

    /// A struct goes as one word for each scalar, since Rust's layout of it is not C's.
    fn value(&mut self, ty: &Type) -> Translated<Code> {
        let label = self.next_supplied().name;
        let name = self.names.fresh(label, "_value");
        let count = ty.scalars().len();
        let passed = match ty {
            // OpenCL takes no `bool` as an argument.
            &Type::BOOL => Type::Scalar(ScalarType::Unsigned(8)),
            Type::Scalar(_) => ty.clone(),
            _ => Type::Array(Box::new(Type::USIZE), count),
        };
        let c_type = self.definitions.spell(&passed)?;
        self.parameters.push(CParameter { name: name.clone(), c_type, extents: Vec::new() });
        let parameter = Code::fixed(name, passed);
        if let Type::Scalar(scalar) = *ty {
            let value = if parameter.ty == *ty { parameter } else { convert(&parameter, scalar) };
            return Ok(self.with_next_fact(value, scalar));
        }
        let mut words = parameter.parts().into_iter();
        let value = Code::from_fn(ty, &mut |scalar| {
            let word = words.next().expect("there is a word for each scalar");
            self.with_next_fact(from_word(&word, scalar), scalar)
        });
        self.declare(label, value)
    }

    fn array(&mut self, declared: &Pointer) -> Translated<Code> {
        let (Supplied { name, is_constant, item_bytes }, rank) = (self.next_supplied(), self.rank);
        if declared.to.bytes() != item_bytes && !matches!(declared.kind, PointerKind::Scatter(..)) {
            return Err(format!("`{}` has padding, which C would lay out otherwise", declared.to));
        }
        let dimensions = match (declared.kind, declared.mutable) {
            (PointerKind::Reference, false) => 0,
            (PointerKind::Reference, true) => rank,
            (PointerKind::Slice, false) => 1,
            (PointerKind::Slice, true) => rank + 1,
            (
                PointerKind::Grid(dimensions)
                | PointerKind::InPlace(dimensions)
                | PointerKind::Scatter(dimensions, _),
                _,
            ) => dimensions,
        };
        let (c_type, data) =
            (self.definitions.spell_value(&declared.to)?, self.names.fresh(name, "_data"));
        let extents: Vec<_> = (0..dimensions).map(|_| self.names.fresh(name, "_extent")).collect();
        let mut formulas: Vec<_> =
            (0..dimensions).map(|_| self.next_given(ScalarType::Unsigned(usize::BITS))).collect();
        self.parameters.push(CParameter {
            name: data.clone(),
            c_type: c_type.clone(),
            extents: extents.clone(),
        });

        let space = if is_constant { Space::Constant } else { Space::Global };
        let ty = Type::pointer(declared.kind, declared.to.clone(), space, declared.mutable);
        let own = (1..rank.min(dimensions)).fold(usize_variable("index0".into()), |row, n| {
            let row = Code::infix(&row, "*", &usize_variable(extents[n].clone()), Type::USIZE);
            Code::infix(&row, "+", &usize_variable(format!("index{n}")), Type::USIZE)
        });
        let each =
            |prefix| (0..rank).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(", ");
        let (own_item, all_extents) = (format!("&{data}[{}]", own.text), extents.join(", "));
        let members = match (declared.kind, declared.mutable) {
            (PointerKind::Reference, false) => return Ok(Code::fixed(data, ty)),
            (PointerKind::Reference, true) => return Ok(Code::fixed(own_item, ty)),
            (PointerKind::Slice, false) => format!("{data}, {all_extents}"),
            (PointerKind::Slice, true) => {
                formulas.drain(..rank);
                format!(
                    "{data} + {} * {len}, {len}",
                    own.within(Precedence::Product),
                    len = extents[rank]
                )
            }
            (PointerKind::Grid(_), _) => format!("{data}, {{{all_extents}}}"),
            (PointerKind::Scatter(..), _) => {
                let number = self.scatters;
                self.scatters += 1;
                format!("(GLOBAL {c_type}*)cells{number}, {{{all_extents}}}, spills, {number}")
            }
            (PointerKind::InPlace(_), _) => {
                let (start, end) = (each("start"), each("end"));
                let steps = Vec::from_iter((0..rank).map(|n| format!("DIVISOR({n})"))).join(", ");
                format!(
                    "{data}, {{{all_extents}}}, {{{start}}}, {{{end}}}, {{{steps}}}, listed, {own_item}"
                )
            }
        };
        let value =
            Code { fact: Fact::Extents(formulas), ..Code::fixed(format!("{{{members}}}"), ty) };
        self.declare(name, value)
    }
}

fn usize_variable(name: String) -> Code {
    Code::fixed(name, Type::USIZE)
}
