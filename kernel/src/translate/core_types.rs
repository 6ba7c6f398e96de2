//! The operators and methods of the core types.

use super::code::Code;
use super::operator::symbol;
use super::writer::Writer;
use super::{Translated, arithmetic, not_of_the_subset};
use crate::syntax::Op;
use crate::types::{Origin, ScalarType, Type};

fn is_vector(ty: &Type) -> bool {
    ty.as_record(Origin::Vector).is_some()
}

fn is_hp_real(ty: &Type) -> bool {
    ty.as_record(Origin::Core).is_some_and(|record| record.name == "HpReal")
}

impl Writer<'_> {
    pub(super) fn core_method(&mut self, name: &str, operands: Vec<Code>) -> Translated<Code> {
        let own = operands[0].ty.clone();
        let helper = match &own {
            _ if is_hp_real(&own) && matches!(name, "high" | "low") => {
                return Ok(operands[0].member(name, Type::F64));
            }
            Type::Record(record) if record.origin != Origin::Derived => {
                arithmetic::method(record.name, name)
            }
            _ => None,
        };
        self.call(helper.ok_or_else(|| not_of_the_subset(name, &own))?, operands)
    }

    pub(super) fn core_negation(&mut self, operand: Code) -> Translated<Code> {
        let (ty, scalars) = (operand.ty.clone(), self.pin(operand)?.scalars());
        let mut negated: Vec<_> = scalars.iter().map(|x| Code::prefix("-", x, Type::F64)).collect();
        if is_hp_real(&ty) {
            // A low part of zero stays positive.
            let zero = Code::scalar(0, ScalarType::Float(64));
            negated[1] = Code::infix(&zero, "-", &scalars[1], Type::F64);
        } else if !is_vector(&ty) {
            return Err(not_of_the_subset("neg", &ty));
        }
        Ok(Code::from_scalars(&ty, negated))
    }

    /// An operator between anything but two scalars.
    pub(super) fn core_operator(&mut self, op: Op, left: Code, right: Code) -> Translated<Code> {
        let (own, other) = match left.ty {
            Type::Scalar(_) => (right.ty.clone(), left.ty.clone()),
            _ => (left.ty.clone(), right.ty.clone()),
        };
        let of_hp_real = match op {
            Op::Add => Some("plus"),
            Op::Sub => Some("minus"),
            Op::Mul => Some("times"),
            Op::Div => Some("over"),
            _ => None,
        };
        match (of_hp_real, op) {
            (Some(method), _) if is_hp_real(&own) && other == own => {
                self.core_method(method, vec![left, right])
            }
            (Some(_), _) if is_vector(&own) && (other == own || other == Type::F64) => {
                let pairs = self.component_pairs(left, right)?.into_iter();
                let results = pairs.map(|(a, b)| Code::infix(&a, symbol(op), &b, Type::F64));
                Ok(Code::from_scalars(&own, results))
            }
            (_, Op::Eq | Op::Ne) if (is_vector(&own) || is_hp_real(&own)) && other == own => {
                let pairs = self.component_pairs(left, right)?.into_iter();
                let tests = pairs.map(|(a, b)| Code::infix(&a, symbol(op), &b, Type::BOOL));
                let join = if op == Op::Eq { "&&" } else { "||" };
                let all = tests.reduce(|a, b| Code::infix(&a, join, &b, Type::BOOL));
                Ok(all.expect("it has components"))
            }
            _ => Err(format!(
                "`{}` between `{}` and `{}` is not of the subset; call a `#[kernel]` helper",
                symbol(op),
                left.ty,
                right.ty
            )),
        }
    }

    /// A scalar goes with each component of the other side.
    fn component_pairs(&mut self, left: Code, right: Code) -> Translated<Vec<(Code, Code)>> {
        let (left, right) = (self.pin(left)?.scalars(), self.pin(right)?.scalars());
        let count = left.len().max(right.len());
        Ok(left.into_iter().cycle().zip(right.into_iter().cycle()).take(count).collect())
    }
}
