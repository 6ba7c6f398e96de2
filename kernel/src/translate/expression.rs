//! The walk of the syntax tree: expressions, statements and `let`.

use super::code::Code;
use super::control::ValueSink;
use super::place::{behind_all, deref, field};
use super::writer::Writer;
use super::{Translated, not_of_the_subset};
use crate::syntax::{BindingPattern, Expr, Node, Op};
use crate::types::{Space, Type};

fn branches(expr: &Expr) -> bool {
    matches!(expr, Expr::If(..) | Expr::Match(..) | Expr::Loop(..))
}

impl Writer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Translated<Code> {
        let value = self.initializer(expr)?;
        self.without_braces(value)
    }

    /// The value, which may be a list in braces.
    fn initializer(&mut self, expr: &Expr) -> Translated<Code> {
        match *expr {
            Expr::Constant(leaf) => self.constant(leaf),
            Expr::Local(name) => {
                let local = self.locals.iter().rfind(|(local, _)| *local == name);
                Ok(local.expect("the macro saw this variable").1.clone())
            }
            Expr::Field(base, name) => field(self.value(base)?, name, self.module()),
            Expr::Index(base, index, site) => self.index(base, index, site),
            Expr::Range(base, start, end, written, site) => {
                self.subslice(base, (start, end), written, site)
            }
            Expr::Deref(pointer) => match self.value(pointer)? {
                pointer if pointer.ty.pointer_kind().is_some() => Ok(deref(pointer)),
                other => Err(not_of_the_subset("deref", &other.ty)),
            },
            Expr::Origin(receiver, leaf, method) => match *self.leaf_type(leaf) {
                Type::Unit => self.value(receiver),
                _ => Err(format!("`{method}` of a generic type is not a method of `Float`")),
            },
            Expr::Operand(receiver) => self.value(receiver).map(behind_all),
            Expr::Borrow(place, mutable) => {
                let place = self.value(place)?;
                self.borrow(place, mutable)
            }
            Expr::Tuple(members) => self.values(members).map(|members| self.tuple(&members)),
            Expr::Array(items) => self.values(items).and_then(|items| self.array(&items)),
            Expr::Repeat(item, leaf) => {
                let name = self.temporary_name();
                self.repeat(name, item, leaf)
            }
            Expr::Record(leaf, fields, rest) => self.record(leaf, fields, rest),
            Expr::Not(operand) => self.not(operand),
            Expr::Neg(operand) => {
                let operand = self.value(operand)?;
                self.negate(operand)
            }
            Expr::Binary(op @ (Op::And | Op::Or), left, right, _) => {
                self.short_circuit(op, left, right)
            }
            Expr::Binary(op, left, right, site) => {
                let operands = self.operands([left, right])?;
                self.binary(op, operands[0].clone(), operands[1].clone(), site)
            }
            Expr::Cast(operand, leaf) => {
                let operand = self.value(operand)?;
                self.cast(operand, self.leaf_type(leaf))
            }
            Expr::Call(leaf, arguments) => self.call_helper(leaf, arguments),
            Expr::Method(name, operands, site) => self.method(name, operands, site),
            Expr::Associated(leaf, arguments) => self.associated(leaf, arguments),
            Expr::Native(name, arguments) => {
                let arguments = self.values(arguments)?;
                Ok(Code::call(name, &arguments, arguments[0].ty.clone()))
            }
            Expr::Block(statements, tail) => {
                let value = self.block(statements, |this| match tail {
                    Some(tail) => this.initializer(tail),
                    None => Ok(Code::unit()),
                })?;
                Ok(Code { place: None, ..value })
            }
            Expr::If(..) | Expr::Match(..) | Expr::Loop(..) => {
                let name = self.temporary_name();
                self.collect(name, expr, None)
            }
            _ => self.statement(expr).map(|()| Code::unit()),
        }
    }

    fn statement(&mut self, expr: &Expr) -> Translated<()> {
        match *expr {
            Expr::Let(ref pattern, ty, value) => self.local(pattern, ty, value),
            Expr::Assign(place, value) => {
                let value = self.value(value)?;
                self.assign(place, value)
            }
            Expr::Update(op, place, value, site) => {
                let (value, mark) = (self.value(value)?, self.mark());
                let place = self.value(place)?;
                let value = self.as_of(mark, value)?;
                let result = self.binary(op, place.clone(), value, site)?;
                self.write(&place, result)
            }
            Expr::For(label, ref pattern, items, body) => {
                self.for_loop(label, pattern, items, body)
            }
            Expr::Break(label, value) => self.break_loop(label, value),
            Expr::Continue(label) => self.continue_loop(label),
            Expr::Return(value) => {
                if let Some(value) = value {
                    self.store(value, ValueSink::Return)?;
                }
                if self.description.result == Type::Unit {
                    self.emit("return;".into());
                }
                Ok(())
            }
            _ => unreachable!("`initializer` takes every other expression"),
        }
    }

    pub(super) fn block<T>(
        &mut self,
        statements: &[Expr],
        tail: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<T> {
        // Every variable has a C name of its own, so a block needs no braces.
        let outer = self.locals.len();
        (statements.iter()).try_for_each(|statement| self.store(statement, ValueSink::Discard))?;
        let result = tail(self);
        self.locals.truncate(outer);
        result
    }

    fn local(
        &mut self,
        pattern: &BindingPattern,
        ty: Option<usize>,
        value: Option<Node>,
    ) -> Translated<()> {
        let declared = ty.map(|leaf| self.leaf_type(leaf));
        let borrows = declared.is_some_and(Type::borrows);
        let (name, variable) = match (pattern, value, declared) {
            // These two are built in their variable, with no copy.
            (&BindingPattern::Name(name, mutable), Some(value), _)
                if branches(value) || matches!(value, Expr::Repeat(..)) =>
            {
                let variable = self.names.fresh(name, "_");
                let mut variable = match *value {
                    Expr::Repeat(item, leaf) => self.repeat(variable, item, leaf)?,
                    _ => self.collect(variable, value, declared)?,
                };
                (variable.place, variable.stable) = (Some(Space::Private), !mutable);
                (name, variable)
            }
            (_, Some(value), _) => {
                let mut value = self.initializer(value)?;
                if let Some(declared) = declared {
                    value = self.coerce(value, declared)?;
                }
                return self.bind(pattern, value, None);
            }
            (&BindingPattern::Name(name, _), None, Some(ty)) if !borrows => {
                let variable = self.variable(name, ty, true);
                let declarator = self.declarator(ty, &variable.text)?;
                self.emit(format!("{declarator};"));
                (name, variable)
            }
            _ => return Err("a `let` without a value must declare one plain variable".into()),
        };
        self.locals.push((name, variable));
        Ok(())
    }
}
