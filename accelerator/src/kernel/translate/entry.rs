//! The work of one position: it finds the index, builds the kernel's arguments from the program's
//! parameters, calls it, and hands on its fault or its term.

use super::code::{Binding, Code, Names, scalar_name};
use super::operator::convert;
use super::{Program, Translated};
use crate::kernel::description::Callee;
use crate::kernel::device::Indexing;
use crate::kernel::fault::Cause;
use crate::kernel::types::{Kind, Origin, Pointer, Scalar, Space, Type};
use crate::program::Source;

/// What the translation needs to know of an argument.
pub(in crate::kernel) struct Supplied {
    pub(in crate::kernel) name: &'static str,
    /// The items and bytes of a `Constant`.
    pub(in crate::kernel) constant: Option<(usize, usize)>,
}

/// Fills in the source, and gives what each fault's number, less one, stands for.
pub(in crate::kernel) fn write(
    source: &mut Source,
    kernel: Callee,
    supplied: Vec<Supplied>,
    indexing: Indexing,
    reduces: bool,
) -> Translated<Vec<(Cause, &'static str)>> {
    let mut entry = Entry {
        source,
        program: Program::default(),
        names: Names::default(),
        supplied: supplied.into_iter(),
        indexing,
    };
    let description = (kernel.describe)();
    let mut arguments = vec![entry.index(&description.parameters[0])?];
    for ty in &description.parameters[1..] {
        arguments.push(entry.argument(ty)?);
    }
    let Entry { source, mut program, .. } = entry;
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
    let instance = program.instance(kernel, &types)?;
    if instance.can_fault {
        source.body("Fault fault = {0, 0, 0};");
        arguments.insert(0, Code::fixed("&fault".into(), Type::Unit));
    }
    let call = Code::call(&instance.name, &arguments, instance.result);
    match reduces {
        true => source.body(&format!(
            "const {} result = {};",
            program.spell_value(&call.ty)?,
            call.text
        )),
        false => source.body(&format!("{};", call.text)),
    };
    if instance.can_fault {
        source.body("if (fault.site) RAISE_FAULT(fault.site, fault.index, fault.limit, 0);");
    }
    if reduces {
        let id = if indexing.rank == 1 { "index0" } else { "position" };
        hand_over(source, &Code::fixed("result".into(), call.ty), id);
    }
    source.define(&program.text());
    Ok(program.sites)
}

/// Sets the reducer's term.
fn hand_over(source: &mut Source, result: &Code, id: &str) {
    let members = match &result.ty {
        Type::Record(record) if record.origin == Origin::Tuple => result.parts(),
        _ => vec![result.clone()],
    };
    for (n, member) in members.iter().enumerate() {
        let mut scalars = member.scalars();
        let located = matches!(&member.ty, Type::Record(record) if record.name == "Located");
        let id = scalars.pop_if(|_| located).map_or(id.into(), |id| id.text);
        for (component, scalar) in scalars.iter().enumerate() {
            source.body(&format!("term->value{n}[{component}] = {};", scalar.text));
        }
        source.body(&format!("term->id{n} = {id};"));
    }
}

struct Entry<'a> {
    source: &'a mut Source,
    program: Program,
    names: Names,
    supplied: std::vec::IntoIter<Supplied>,
    indexing: Indexing,
}

impl Entry<'_> {
    fn index(&mut self, ty: &Type) -> Translated<Code> {
        let Indexing { rank, listed } = self.indexing;
        for n in 0..rank {
            self.source.value("u64", &format!("start{n}")).value("u64", &format!("end{n}"));
        }
        let mut rest = "position".to_owned();
        for n in (1..rank).rev() {
            let (extent, outer) = (format!("(end{n} - start{n})"), format!("outer{n}"));
            self.source.body(&format!("const u64 {outer} = {rest} / {extent};"));
            self.source
                .body(&format!("const u64 index{n} = start{n} + ({rest} - {outer} * {extent});"));
            rest = outer;
        }
        match listed {
            true => self.source.input("u64", "list").body("const u64 index0 = list[position];"),
            false => self.source.body(&format!("const u64 index0 = start0 + {rest};")),
        };
        let indices: Vec<_> = (0..rank).map(|n| word(format!("index{n}"))).collect();
        match ty {
            Type::Array(..) => self.declare("index", Code::braces(&indices, ty.clone())),
            _ => Ok(indices[0].clone()),
        }
    }

    fn declare(&mut self, name: &str, value: Code) -> Translated<Code> {
        let (ty, name) = (self.program.spell_value(&value.ty)?, self.names.fresh(name, "_"));
        self.source.body(&format!("{ty} {name} = {};", value.text));
        Ok(Code::fixed(name, value.ty))
    }

    fn argument(&mut self, declared: &Type) -> Translated<Code> {
        let borrows = |ty: &Type| ty.holds(|ty| matches!(ty, Type::Pointer(_)));
        match declared {
            Type::Pointer(pointer) if borrows(&pointer.to) => {
                let bundle = self.argument(&pointer.to)?;
                let ty =
                    Type::pointer(pointer.kind, bundle.ty.clone(), Space::Private, pointer.mutable);
                Ok(Code::prefix("&", &bundle, ty))
            }
            Type::Pointer(pointer) => self.array(pointer),
            Type::Record(record) if borrows(declared) => {
                let (mut record, mut members) = (record.clone(), Vec::new());
                for (_, ty) in &mut record.fields {
                    let member = self.argument(ty)?;
                    *ty = member.ty.clone();
                    members.push(member);
                }
                self.declare(
                    &record.name.to_lowercase(),
                    Code::braces(&members, Type::Record(record)),
                )
            }
            _ => self.value(declared),
        }
    }

    fn next(&mut self) -> Supplied {
        self.supplied.next().expect("each parameter has an argument")
    }

    /// A struct goes as one word for each scalar, since Rust's layout of it is not C's.
    fn value(&mut self, ty: &Type) -> Translated<Code> {
        let name = self.next().name;
        let parameter = self.names.fresh(name, "_value");
        if let Type::Scalar(scalar) = *ty {
            // OpenCL takes no `bool` as an argument.
            let passed = if scalar == Scalar::Bool { Scalar::Unsigned(8) } else { scalar };
            self.source.value(&scalar_name(passed), &parameter);
            let value = Code::fixed(parameter, ty.clone());
            return Ok(if passed == scalar { value } else { convert(&value, scalar) });
        }
        let count = Code::fixed(String::new(), ty.clone()).scalars().len();
        let words = Type::Array(Box::new(Type::USIZE), count);
        self.source.value(&self.program.spell(&words)?, &parameter);
        let mut words = Code::fixed(parameter, words).parts().into_iter();
        let value = Code::of_scalars(ty, &mut |scalar| {
            from_word(&words.next().expect("there is a word for each scalar"), scalar)
        });
        self.declare(name, value)
    }

    fn array(&mut self, declared: &Pointer) -> Translated<Code> {
        let (Supplied { name, constant }, rank) = (self.next(), self.indexing.rank);
        let (item, data) =
            (self.program.spell_value(&declared.to)?, self.names.fresh(name, "_data"));
        match constant {
            Some((items, bytes)) => self.source.constant(&item, &data, items, bytes),
            None if declared.mutable => self.source.output(&item, &data),
            None => self.source.input(&item, &data),
        };
        let space = if constant.is_some() { Space::Constant } else { Space::Global };
        let ty = Type::pointer(declared.kind, declared.to.clone(), space, declared.mutable);
        let dimensions = match (declared.kind, declared.mutable) {
            (Kind::Reference, false) => return Ok(Code::fixed(data, ty)),
            (Kind::Reference, true) => rank,
            (Kind::Slice, false) => 1,
            (Kind::Slice, true) => rank + 1,
            (Kind::Grid(dimensions) | Kind::InPlace(dimensions), _) => dimensions,
        };
        let extents: Vec<_> = (0..dimensions).map(|_| self.names.fresh(name, "_extent")).collect();
        extents.iter().for_each(|extent| _ = self.source.value("u64", extent));
        let own = || {
            (1..rank.min(dimensions)).fold(word("index0".into()), |row, n| {
                let row = Code::infix(&row, "*", &word(extents[n].clone()), Type::USIZE);
                Code::infix(&row, "+", &word(format!("index{n}")), Type::USIZE)
            })
        };
        let each =
            |prefix| (0..rank).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(", ");
        let members = match (declared.kind, declared.mutable) {
            (Kind::Reference, _) => return Ok(Code::fixed(format!("&{data}[{}]", own().text), ty)),
            (Kind::Slice, false) => format!("{data}, {}", extents[0]),
            (Kind::Slice, true) => {
                format!(
                    "{data} + {} * {len}, {len}",
                    own().within(Binding::Product),
                    len = extents[rank]
                )
            }
            (Kind::Grid(_), _) => format!("{data}, {{{}}}", extents.join(", ")),
            (Kind::InPlace(_), _) => {
                let mut members = "0".to_owned();
                if self.indexing.listed {
                    members = self.names.fresh(name, "_members");
                    self.source.input("u64", &members);
                }
                let (extents, start, end) = (extents.join(", "), each("start"), each("end"));
                format!(
                    "{data}, {{{extents}}}, {{{start}}}, {{{end}}}, {members}, &{data}[{}]",
                    own().text
                )
            }
        };
        self.declare(name, Code::fixed(format!("{{{members}}}"), ty))
    }
}

fn word(name: String) -> Code {
    Code::fixed(name, Type::USIZE)
}

fn from_word(word: &Code, scalar: Scalar) -> Code {
    match scalar {
        Scalar::Float(bits) => {
            let word = convert(word, Scalar::Unsigned(bits));
            Code::call(&format!("f{bits}_from_bits"), &[word], Type::Scalar(scalar))
        }
        _ => convert(word, scalar),
    }
}
