//! The arms of a `match`.

use super::Translated;
use super::code::Code;
use super::control::ValueSink;
use super::writer::Writer;
use crate::syntax::{Arm, ArmCase, Limit, Op};
use crate::types::{ScalarType, Type};

impl Writer<'_> {
    /// A chain of `if`s and not a `switch`, in which `break` would mean something else.
    pub(super) fn arms(&mut self, value: &Code, arms: &[Arm], sink: ValueSink) -> Translated<()> {
        let [arm, rest @ ..] = arms else { return Ok(()) };
        let outer = self.locals.len();
        self.bind(&arm.binding, value.clone(), None)?;
        let cases = arm.cases.iter().map(|case| self.case(value, case));
        let cases = cases.collect::<Translated<Vec<_>>>()?.into_iter();
        let matched = cases.reduce(|a, b| Code::infix(&a, "||", &b, Type::BOOL));
        let test = match (matched, arm.guard) {
            (Some(matched), Some(guard)) => self.short_circuit_with(Op::And, &matched, guard)?,
            (None, Some(guard)) => self.value(guard)?,
            // rustc has checked that the last arm takes whatever is left.
            (Some(matched), None) if !rest.is_empty() => matched,
            _ => Code::integer(1, ScalarType::Bool),
        };
        let otherwise = |this: &mut Self| {
            let bound = this.locals.split_off(outer);
            this.arms(value, rest, sink)?;
            this.locals.extend(bound);
            Ok(())
        };
        self.branch(&test, sink, [&|this| this.store(&arm.body, sink), &otherwise])?;
        self.locals.truncate(outer);
        Ok(())
    }

    fn case(&mut self, value: &Code, case: &ArmCase) -> Translated<Code> {
        let mut compare = |symbol: &str, limit: &Limit| {
            let limit = match (limit, &value.ty) {
                (&Limit::Literal(literal), &Type::Scalar(scalar)) => Code::integer(literal, scalar),
                (&Limit::Constant(leaf), _) => self.constant(leaf)?,
                _ => unreachable!("`match` takes scalars"),
            };
            Ok(Code::infix(value, symbol, &limit, Type::BOOL))
        };
        match case {
            ArmCase::Equal(only) => compare("==", only),
            ArmCase::Range(start, end, inclusive) => {
                let limits = [(">=", start), (if *inclusive { "<=" } else { "<" }, end)];
                let tests = (limits.into_iter())
                    .filter_map(|(symbol, limit)| Some(compare(symbol, limit.as_ref()?)));
                let tests = tests.collect::<Translated<Vec<_>>>()?.into_iter();
                let test = tests.reduce(|a, b| Code::infix(&a, "&&", &b, Type::BOOL));
                Ok(test.expect("a range pattern has an end"))
            }
        }
    }
}
