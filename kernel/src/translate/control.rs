//! Branches, and where a branching expression leaves its value.

use super::Translated;
use super::code::Code;
use super::coerce::is_double_reference;
use super::lines::CLine;
use super::place::same_type;
use super::writer::Writer;
use crate::syntax::{Expr, Node, Op};
use crate::types::Type;

/// What becomes of an expression's value. C's `if` and loops have none, so each branch disposes of
/// its own.
#[derive(Clone, Copy)]
pub(super) enum ValueSink {
    Discard,
    Return,
    Variable(usize),
}

/// A variable that each branch of an expression assigns.
pub(super) struct Collected<'a> {
    name: String,
    /// What Rust coerces each branch to, if the code says.
    declared: Option<&'a Type>,
    /// Its type, once a branch has shown it.
    ty: Option<Type>,
}

/// Emits one side of a branch.
type Side<'a, W> = &'a dyn Fn(&mut W) -> Translated<()>;

impl<'a> Writer<'a> {
    /// Declares a variable, and has every branch of `expr` assign it.
    pub(super) fn collect(
        &mut self,
        name: String,
        expr: &Expr,
        declared: Option<&'a Type>,
    ) -> Translated<Code> {
        let (line, result) = (self.lines.len(), self.results.len());
        self.results.push(Collected { name: name.clone(), declared, ty: None });
        self.store(expr, ValueSink::Variable(result))?;
        let Some(ty) = self.results[result].ty.clone() else {
            return Ok(Code::unit());
        };
        let declaration = format!("{};", self.declarator(&ty, &name)?);
        self.lines.insert(line, CLine::Text(declaration));
        Ok(Code::fixed(name, ty))
    }

    pub(super) fn store(&mut self, expr: &Expr, sink: ValueSink) -> Translated<()> {
        let rest =
            |this: &mut Self, expr: Option<Node>| expr.map_or(Ok(()), |e| this.store(e, sink));
        match *expr {
            Expr::Block(statements, tail) => self.block(statements, |this| rest(this, tail)),
            Expr::If(test, then, otherwise) => {
                let test = self.value(test)?;
                self.branch(
                    &test,
                    sink,
                    [&|this| this.store(then, sink), &|this| rest(this, otherwise)],
                )
            }
            Expr::Match(value, arms) => {
                let value = self.value(value)?;
                let value = self.pin(value)?;
                self.arms(&value, arms, sink)
            }
            Expr::Loop(label, test, body) => self.while_loop(label, test, body, sink),
            _ => {
                let value = self.value(expr)?;
                self.deliver(value, sink)
            }
        }
    }

    fn deliver(&mut self, mut value: Code, sink: ValueSink) -> Translated<()> {
        match sink {
            // A branch that jumps away has this type too.
            _ if value.ty == Type::Unit => {}
            ValueSink::Discard => {}
            ValueSink::Return => self.emit(format!("return {};", value.text)),
            ValueSink::Variable(result) => {
                if let Some(declared) = self.results[result].declared {
                    value = self.coerce(value, declared)?;
                }
                let Collected { name, ty, .. } = &mut self.results[result];
                same_type(ty.get_or_insert_with(|| value.ty.clone()), &value.ty)?;
                let assignment = format!("{name} = {};", value.text);
                self.emit(assignment);
            }
        }
        Ok(())
    }

    pub(super) fn branch(
        &mut self,
        test: &Code,
        sink: ValueSink,
        sides: [Side<'_, Self>; 2],
    ) -> Translated<()> {
        let [then, otherwise] = sides;
        let Some(known) = test.known().filter(|_| !self.definitions.keeps_dead_code) else {
            let (then, otherwise) = (self.nested(then)?.0, self.nested(otherwise)?.0);
            self.lines.push(CLine::If(test.text.clone(), then, otherwise));
            return Ok(());
        };
        let (live, dead) = if known == 0 { (otherwise, then) } else { (then, otherwise) };
        live(self)?;
        // The dead side decides the type if the live one jumps away, or may be coerced to it.
        if let ValueSink::Variable(result) = sink
            && self.results[result].ty.as_ref().is_none_or(|ty| ty.holds(is_double_reference))
        {
            self.nested(dead)?;
        }
        Ok(())
    }

    /// `&&` and `||`, whose right side may need statements.
    pub(super) fn short_circuit(&mut self, op: Op, left: &Expr, right: &Expr) -> Translated<Code> {
        let left = self.value(left)?;
        self.short_circuit_with(op, &left, right)
    }

    pub(super) fn short_circuit_with(
        &mut self,
        op: Op,
        left: &Code,
        right: &Expr,
    ) -> Translated<Code> {
        let (mut lines, right) = self.nested(|this| this.value(right))?;
        if lines.is_empty() {
            let symbol = if op == Op::And { "&&" } else { "||" };
            return Ok(Code::infix(left, symbol, &right, Type::BOOL));
        }
        let name = self.temporary_name();
        self.emit(format!("bool {name} = {};", left.text));
        if right.ty != Type::Unit {
            lines.push(CLine::Text(format!("{name} = {};", right.text)));
        }
        let test = if op == Op::And { name.clone() } else { format!("!{name}") };
        self.lines.push(CLine::If(test, lines, Vec::new()));
        Ok(Code::fixed(name, Type::BOOL))
    }
}
