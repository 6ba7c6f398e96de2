//! Operators and casts.

use super::bounds::IntegerOp;
use super::code::Code;
use super::place::behind_all;
use super::writer::Writer;
use super::{Translated, not_of_the_subset};
use crate::fault::{Cause, FaultSite};
use crate::syntax::{Expr, Op, Site};
use crate::types::{ScalarType, Type};

pub(super) fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::Rem => "%",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::And => "&&",
        Op::Or => "||",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    }
}

pub(super) fn convert(value: &Code, to: ScalarType) -> Code {
    Code::prefix(&format!("({to})"), value, Type::Scalar(to))
}

/// The scalar whose bits are the low ones of a `u64`.
pub(super) fn from_word(word: &Code, scalar: ScalarType) -> Code {
    match scalar {
        ScalarType::Float(bits) => {
            let word = convert(word, ScalarType::Unsigned(bits));
            Code::call(&format!("f{bits}_from_bits"), &[word], Type::Scalar(scalar))
        }
        _ => convert(word, scalar),
    }
}

/// Undoes C's promotion of narrow types to `int`.
fn narrowed(value: Code, scalar: ScalarType) -> Code {
    match scalar {
        ScalarType::Signed(32..) | ScalarType::Unsigned(32..) => value,
        _ => convert(&value, scalar),
    }
}

impl Writer<'_> {
    /// A call of a function of `integer.h` or `float.h`.
    pub(super) fn support(
        &mut self,
        of: ScalarType,
        name: &str,
        arguments: &[Code],
        ty: Type,
    ) -> Code {
        Code::call(&self.definitions.support(of, name), arguments, ty)
    }

    pub(super) fn not(&mut self, operand: &Expr) -> Translated<Code> {
        let operand = behind_all(self.value(operand)?);
        Ok(match operand.ty {
            Type::Scalar(ScalarType::Bool) => Code::prefix("!", &operand, Type::BOOL),
            Type::Scalar(scalar) => {
                let operand = self.full_width(operand, scalar);
                narrowed(Code::prefix("~", &operand, operand.ty.clone()), scalar)
            }
            _ => return Err(not_of_the_subset("not", &operand.ty)),
        })
    }

    /// A literal's `l` suffix may mean 32 bits, as on Windows, so one that sets a width is cast.
    fn full_width(&self, value: Code, scalar: ScalarType) -> Code {
        match scalar {
            ScalarType::Signed(64) | ScalarType::Unsigned(64) if value.known().is_some() => {
                convert(&value, scalar)
            }
            _ => value,
        }
    }

    pub(super) fn negate(&mut self, operand: Code) -> Translated<Code> {
        match operand.ty.clone() {
            ty @ Type::Scalar(ScalarType::Float(_)) => Ok(Code::prefix("-", &operand, ty)),
            ty @ Type::Scalar(scalar) => Ok(self.support(scalar, "wrapping_neg", &[operand], ty)),
            _ => self.core_negation(operand),
        }
    }

    pub(super) fn binary(
        &mut self,
        op: Op,
        left: Code,
        right: Code,
        site: Site,
    ) -> Translated<Code> {
        let (&Type::Scalar(scalar), Type::Scalar(_)) = (&left.ty, &right.ty) else {
            return self.core_operator(op, left, right);
        };
        let (ty, operands) = (left.ty.clone(), [left.clone(), right.clone()]);
        let result = match (op, scalar) {
            (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge, _) => {
                Code::infix(&left, symbol(op), &right, Type::BOOL)
            }
            (Op::Rem, ScalarType::Float(_)) => self.support(scalar, "rem", &[left, right], ty),
            (Op::Div, ScalarType::Float(32)) => Code::call("f32_divide", &[left, right], ty),
            (_, ScalarType::Float(_)) => Code::infix(&left, symbol(op), &right, ty),
            (Op::Div | Op::Rem, _) => {
                let right = self.check_nonzero(right, FaultSite(Cause::DivisionByZero, site))?;
                let positive = right.range.is_some_and(|(low, _)| low > 0);
                match positive || matches!(scalar, ScalarType::Unsigned(_)) {
                    true => narrowed(Code::infix(&left, symbol(op), &right, ty), scalar),
                    false if op == Op::Div => self.support(scalar, "div", &[left, right], ty),
                    false => self.support(scalar, "rem", &[left, right], ty),
                }
            }
            (Op::Shl | Op::Shr, _) => self.shift(op, scalar, left, &right),
            (Op::Add | Op::Sub | Op::Mul, ScalarType::Unsigned(32..)) => {
                let left = match right.known() {
                    Some(_) => self.full_width(left, scalar),
                    None => left,
                };
                Code::infix(&left, symbol(op), &right, ty)
            }
            (Op::Add, _) => self.support(scalar, "wrapping_add", &[left, right], ty),
            (Op::Sub, _) => self.support(scalar, "wrapping_sub", &[left, right], ty),
            (Op::Mul, _) => self.support(scalar, "wrapping_mul", &[left, right], ty),
            _ => narrowed(Code::infix(&left, symbol(op), &right, ty), scalar),
        };
        Ok(self.derived(result, IntegerOp::Operator(op), operands.each_ref()))
    }

    fn shift(&mut self, op: Op, scalar: ScalarType, value: Code, count: &Code) -> Code {
        let ty = value.ty.clone();
        if let (ScalarType::Unsigned(bits @ 32..), Some(count)) = (scalar, count.known()) {
            let count = Code::integer(count.rem_euclid(bits.into()), ScalarType::Signed(32));
            return Code::infix(&self.full_width(value, scalar), symbol(op), &count, ty);
        }
        let name = if op == Op::Shl { "shl" } else { "shr" };
        self.support(scalar, name, &[value, convert(count, ScalarType::Unsigned(32))], ty)
    }

    pub(super) fn cast(&mut self, value: Code, ty: &Type) -> Translated<Code> {
        let (&Type::Scalar(from), &Type::Scalar(to)) = (&value.ty, ty) else {
            return Err("only numbers and `bool` can be cast".into());
        };
        Ok(match (from, to) {
            _ if from == to => Code { place: None, ..value },
            (ScalarType::Float(_), ScalarType::Signed(_) | ScalarType::Unsigned(_)) => {
                self.support(to, &format!("from_{from}"), &[value], ty.clone())
            }
            _ => self.derived_by_cast(convert(&value, to), &value, to),
        })
    }
}
