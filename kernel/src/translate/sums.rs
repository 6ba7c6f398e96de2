//! Exact sums in a kernel: the methods of `LocalSum` and `Scatter`.

use isofold_core::internal::{
    DIGITS, Operator, SAW_MINUS_INFINITY, SAW_MINUS_ZERO, SAW_NAN, SAW_OTHER_TERM,
    SAW_PLUS_INFINITY,
};

use super::code::Code;
use super::operator::from_word;
use super::place::behind_references;
use super::writer::Writer;
use super::{Translated, not_of_the_subset};
use crate::syntax::{Expr, Site};
use crate::types::{Origin, PointerKind, ScalarType, Type};

/// The C of pairs, of one thread's accumulator, and of its rounding. A program may have it twice.
pub fn exact_header() -> String {
    let constants = [
        ("DIGITS", DIGITS as u64),
        ("SAW_NAN", SAW_NAN),
        ("SAW_PLUS_INFINITY", SAW_PLUS_INFINITY),
        ("SAW_MINUS_INFINITY", SAW_MINUS_INFINITY),
        ("SAW_MINUS_ZERO", SAW_MINUS_ZERO),
        ("SAW_OTHER", SAW_OTHER_TERM),
    ];
    let constants = constants.map(|(name, value)| format!("#define {name} {value}\n")).concat();
    format!("#ifndef DIGITS\n{constants}{}#endif\n", include_str!("exact.h"))
}

/// The type of a `LocalSum`'s terms.
fn term_of(ty: &Type) -> Option<&Type> {
    ty.as_record(Origin::LocalSum).map(|sum| &sum.fields[0].1)
}

/// The members of a `LocalSum` in C: a part for each float, or one integer.
pub(super) fn local_sum_member(term: &Type) -> String {
    match term {
        Type::Scalar(ScalarType::Signed(_) | ScalarType::Unsigned(_)) => "u64 part[1]".into(),
        _ => format!("iso_LocalSum part[{}]", term.scalars().len()),
    }
}

fn part(sum: &Code, component: usize) -> String {
    sum.member(&format!("part[{component}]"), Type::Unit).text
}

impl Writer<'_> {
    pub(super) fn new_local_sum(&mut self, ty: &Type) -> Translated<Code> {
        let sum = Code::fixed(self.temporary_name(), ty.clone());
        let term = term_of(ty).expect("`LocalSum::new` gives a sum");
        let declarator = self.declarator(ty, &sum.text)?;
        self.emit(format!("{declarator};"));
        for (component, scalar) in term.scalars().into_iter().enumerate() {
            let part = part(&sum, component);
            self.emit(match scalar {
                ScalarType::Float(_) => format!("iso_local_start(&{part});"),
                _ => format!("{part} = 0;"),
            });
        }
        Ok(sum)
    }

    pub(super) fn local_sum_value(&mut self, sum: &Expr) -> Translated<Code> {
        let sum = self.indexable(sum)?;
        let term = term_of(&sum.ty).ok_or_else(|| not_of_the_subset("value", &sum.ty))?;
        let mut parts = (0..).map(|component| part(&sum, component));
        self.pin(Code::from_fn(term, &mut |scalar| {
            let part = parts.next().expect("the numbers do not run out");
            let word = match scalar {
                ScalarType::Float(bits) => format!("iso_local_value(&{part}, {bits})"),
                _ => part,
            };
            from_word(&Code::fixed(word, Type::USIZE), scalar)
        }))
    }

    pub(super) fn add(&mut self, operands: &[Expr], site: Site) -> Translated<Code> {
        match operands {
            [sum, term] => self.add_to_local_sum(sum, term)?,
            _ => self.scatter(operands, site)?,
        }
        self.writes += 1;
        Ok(Code::unit())
    }

    fn add_to_local_sum(&mut self, sum: &Expr, term: &Expr) -> Translated<()> {
        let (sum, mark) = (self.indexable(sum)?, self.mark());
        term_of(&sum.ty).ok_or_else(|| not_of_the_subset("add", &sum.ty))?;
        let term = self.value(term)?;
        let (sum, term) = (self.base_as_of(mark, sum)?, self.pin(term)?);
        for (component, number) in term.scalars().iter().enumerate() {
            let (part, text) = (part(&sum, component), &number.text);
            self.emit(match number.ty {
                Type::Scalar(ScalarType::Float(_)) => {
                    format!("iso_local_add(&{part}, (f64)({text}));")
                }
                _ => format!("{part} += (u64)({text});"),
            });
        }
        Ok(())
    }

    /// The program that runs the kernel defines the two functions that this calls.
    fn scatter(&mut self, operands: &[Expr], site: Site) -> Translated<()> {
        let values = self.in_order(operands, |_, _, value| Ok(behind_references(value)))?;
        let (Some(PointerKind::Scatter(_, operator)), [target, index, term]) =
            (values[0].ty.pointer_kind(), &values[..])
        else {
            return Err(not_of_the_subset("add", &values[0].ty));
        };
        let (target, index, term) =
            (self.pin(target.clone())?, self.pin(index.clone())?, self.pin(term.clone())?);
        let indices = if let Type::Array(..) = index.ty { index.parts() } else { vec![index] };
        let position = self.position_in_grid(&target, indices, site)?;
        let position = self.pin(position)?.text;
        self.emit_return_if_failed();
        let [cells, spills, number] =
            ["data", "spills", "number"].map(|name| target.member(name, Type::Unit).text);
        let numbers = term.scalars();
        for (component, Code { text, ty, .. }) in numbers.iter().enumerate() {
            let place =
                format!("(GLOBAL u8*){cells}, (u64){position} * {} + {component}", numbers.len());
            let (kind, bits, word) = match *ty {
                Type::Scalar(ScalarType::Float(_)) if operator == Operator::Sum => {
                    self.emit(format!(
                        "iso_scatter_exact({place}, (f64)({text}), {spills}, {number});"
                    ));
                    continue;
                }
                Type::Scalar(ScalarType::Float(bits)) => {
                    ("FLOAT", bits, format!("f{bits}_to_bits({text})"))
                }
                Type::Scalar(ScalarType::Signed(bits)) => {
                    ("SIGNED", bits, format!("(u{bits})({text})"))
                }
                _ => ("UNSIGNED", 8 * ty.bytes() as u32, text.clone()),
            };
            let rule = format!("{operator:?}").to_uppercase();
            self.emit(format!(
                "iso_scatter_bits({place}, {word}, SCATTER_{rule}, SCATTER_{kind}, {bits});"
            ));
        }
        Ok(())
    }
}
