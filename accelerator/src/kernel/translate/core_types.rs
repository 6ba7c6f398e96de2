//! The operators, methods and constructors of the core types, which are calls into three headers.

use super::Translated;
use super::code::Code;
use super::writer::Writer;
use crate::kernel::syntax::Op;
use crate::kernel::types::{Origin, Scalar, Type};

/// The header that defines a core type and its functions.
pub(super) fn header(ty: &Type) -> Option<&'static str> {
    match core_name(ty)? {
        "Real2" | "Real2x2" => Some(include_str!("real2.h")),
        "Real3" | "Real3x3" => Some(include_str!("real3.h")),
        "HpReal" => Some(include_str!("hp_real.h")),
        _ => None,
    }
}

fn core_name(ty: &Type) -> Option<&'static str> {
    match ty {
        Type::Record(record) if record.origin == Origin::Core => Some(record.name),
        _ => None,
    }
}

fn method_result(own: &Type, method: &str, operands: &[Code]) -> Type {
    match (core_name(own), method) {
        (Some("Real2"), "cross")
        | (_, "dot" | "norm" | "trace" | "determinant" | "high" | "low") => {
            Type::Scalar(Scalar::Float(64))
        }
        (Some(vector), "outer") => {
            let tensor = if vector == "Real2" { "Real2x2" } else { "Real3x3" };
            let rows = ["x", "y", "z"].into_iter().zip(operands[0].parts());
            Type::named(tensor, Origin::Core, rows.map(|(row, _)| (row, own.clone())).collect())
        }
        (_, "mul_vector") => operands[1].ty.clone(),
        _ => own.clone(),
    }
}

impl Writer<'_> {
    /// A function of `owner`'s header.
    fn core_call(
        &mut self,
        owner: &Type,
        name: &str,
        arguments: &[Code],
        result: Type,
    ) -> Translated<Code> {
        let function = format!("{}_{name}", self.program.spell(owner)?);
        let is_operator = matches!(name, "add" | "sub" | "mul" | "div");
        match header(owner) {
            Some(text) if is_operator || text.contains(&format!(" {function}(")) => {
                Ok(Code::call(&function, arguments, result))
            }
            _ => Err(format!("`{name}` is of a trait, and not of the subset")),
        }
    }

    pub(super) fn core_method(&mut self, name: &str, operands: &[Code]) -> Translated<Code> {
        let own = &operands[0].ty;
        self.core_call(own, name, operands, method_result(own, name, operands))
    }

    pub(super) fn core_operator(&mut self, op: Op, left: Code, right: Code) -> Translated<Code> {
        let name = match op {
            Op::Add => "add",
            Op::Sub => "sub",
            Op::Mul => "mul",
            Op::Div => "div",
            _ => return self.equality(op, left, right),
        };
        let own = if core_name(&left.ty).is_some() { &left.ty } else { &right.ty }.clone();
        let mut widened = |side: Code| match side.ty == own {
            true => Ok(side),
            false => self.core_call(&own, "splat", &[side], own.clone()),
        };
        let operands = [widened(left)?, widened(right)?];
        self.core_call(&own, name, &operands, own.clone())
    }

    fn equality(&mut self, op: Op, left: Code, right: Code) -> Translated<Code> {
        let (compare, join) = if op == Op::Eq { ("==", "&&") } else { ("!=", "||") };
        let pairs = self.pin(left)?.scalars().into_iter().zip(self.pin(right)?.scalars());
        let tests = pairs.map(|(a, b)| Code::infix(&a, compare, &b, Type::BOOL));
        Ok(tests.reduce(|a, b| Code::infix(&a, join, &b, Type::BOOL)).expect("it has components"))
    }

    /// `new`, `splat` or `from`.
    pub(super) fn construct(
        &mut self,
        ty: &Type,
        name: &str,
        mut arguments: Vec<Code>,
    ) -> Translated<Code> {
        match (name, ty, arguments.first().map(|first| &first.ty)) {
            ("from", Type::Scalar(_), Some(Type::Scalar(_))) => self.cast(arguments.remove(0), ty),
            ("from", _, Some(Type::Array(..) | Type::Record(_))) => {
                let mut scalars = self.pin(arguments.remove(0))?.scalars().into_iter();
                Ok(Code::of_scalars(ty, &mut |_| scalars.next().expect("both have as many")))
            }
            _ => self.core_call(ty, name, &arguments, ty.clone()),
        }
    }
}
