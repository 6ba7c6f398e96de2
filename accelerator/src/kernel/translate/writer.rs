//! The state of one function's translation, and its variables.

use super::code::{Binding, Code, Line, Names};
use super::control::{Collected, Sink};
use super::loops::Loop;
use super::place::{behind_all, deref, field};
use super::{Program, Translated};
use crate::kernel::description::{Description, Leaf};
use crate::kernel::fault::Cause;
use crate::kernel::syntax::{Expr, Pattern};
use crate::kernel::types::{Kind, Space, Type};

pub(super) struct Writer<'a> {
    pub(super) program: &'a mut Program,
    pub(super) description: &'a Description,
    /// The statements of the innermost C block.
    pub(super) lines: Vec<Line>,
    /// Declarations for the top of the function.
    pub(super) hoisted: Vec<Line>,
    pub(super) locals: Vec<(&'static str, Code)>,
    pub(super) loops: Vec<Loop>,
    /// What `Sink::Variable` refers to.
    pub(super) results: Vec<Collected<'a>>,
    pub(super) names: Names,
    temporaries: usize,
    /// How many statements so far may have changed a variable or an output.
    pub(super) writes: usize,
    pub(super) can_fault: bool,
}

/// A moment in the translation of an expression.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    lines: usize,
    writes: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(program: &'a mut Program, description: &'a Description) -> Self {
        Self {
            program,
            description,
            lines: Vec::new(),
            hoisted: Vec::new(),
            locals: Vec::new(),
            loops: Vec::new(),
            results: Vec::new(),
            names: Names::default(),
            temporaries: 0,
            writes: 0,
            can_fault: false,
        }
    }

    /// The C parameters, the statements, and whether they can fault.
    pub(super) fn function(
        mut self,
        arguments: &[Type],
    ) -> Translated<(Vec<String>, Vec<Line>, bool)> {
        let function = self.description.function;
        let mut parameters = Vec::new();
        for (pattern, ty) in function.parameters.iter().zip(arguments) {
            let (name, mutable) = match *pattern {
                Pattern::Name(name, mutable) => (name, mutable),
                _ => ("argument", false),
            };
            let variable = self.variable(name, ty, mutable);
            parameters.push(format!("{} {}", self.program.spell_value(ty)?, variable.text));
            match pattern {
                Pattern::Name(..) => self.locals.push((name, variable)),
                _ => self.bind(pattern, variable, None)?,
            }
        }
        self.store(&function.body, Sink::Return)?;
        if self.can_fault {
            parameters.insert(0, "Fault* fault".into());
            if self.description.result != Type::Unit {
                let result = self.program.spell(&self.description.result)?;
                (self.hoisted).push(Line::Text(format!("const {result} none = {{0}};")));
            }
        }
        self.hoisted.append(&mut self.lines);
        Ok((parameters, self.hoisted, self.can_fault))
    }

    pub(super) fn emit(&mut self, statement: String) {
        self.lines.push(Line::Text(statement));
    }

    /// The statements that `inside` emits, kept apart. Its variables go out of scope.
    pub(super) fn nested<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<(Vec<Line>, T)> {
        let (outer, locals) = (std::mem::take(&mut self.lines), self.locals.len());
        let result = inside(self)?;
        self.locals.truncate(locals);
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    pub(super) fn leaf_type(&self, leaf: usize) -> &'a Type {
        match &self.description.leaves[leaf] {
            Leaf::Type(ty) | Leaf::Constant(_, ty, _) => ty,
            Leaf::Helper(_) => unreachable!("the macro refers to a type here"),
        }
    }

    /// Ends the index's work if `failed`.
    pub(super) fn check(&mut self, failed: &str, cause: Cause, site: &'static str, details: &str) {
        self.program.sites.push((cause, site));
        let (number, leave) = (self.program.sites.len(), self.leave_on_fault());
        self.emit(format!("if ({failed}) {{ fail(fault, {number}, {details}); {leave} }}"));
    }

    pub(super) fn leave_on_fault(&mut self) -> &'static str {
        self.can_fault = true;
        match self.description.result {
            Type::Unit => "return;",
            _ => "return none;",
        }
    }

    pub(super) fn temporary_name(&mut self) -> String {
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }

    pub(super) fn variable(&mut self, name: &str, ty: &Type, mutable: bool) -> Code {
        Code {
            place: Some(Space::Private),
            stable: !mutable,
            ..Code::fixed(self.names.fresh(name, "_"), ty.clone())
        }
    }

    fn declaration(&mut self, variable: &Code, value: &Code) -> Translated<Line> {
        let ty = self.program.spell_value(&value.ty)?;
        let fixed = if variable.stable && !ty.ends_with('*') { "const " } else { "" };
        let (name, value) = (&variable.text, &value.text);
        Ok(Line::Text(format!("{fixed}{ty} {name} = {value};")))
    }

    fn copy_at(&mut self, line: usize, value: Code) -> Translated<Code> {
        let copy = Code::fixed(self.temporary_name(), value.ty.clone());
        let declaration = self.declaration(&copy, &value)?;
        self.lines.insert(line, declaration);
        Ok(Code { range: value.range, ..copy })
    }

    /// The present value, in a form that may be repeated and used later.
    pub(super) fn pin(&mut self, value: Code) -> Translated<Code> {
        match value.stable {
            true => Ok(value),
            false => self.copy_at(self.lines.len(), value),
        }
    }

    /// The value in a form that an expression takes.
    pub(super) fn settle(&mut self, value: Code) -> Translated<Code> {
        match value.binding {
            Binding::Braces => self.pin(value),
            _ => Ok(value),
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { lines: self.lines.len(), writes: self.writes }
    }

    /// The value as it was at `mark`. This is what keeps Rust's order of evaluation.
    pub(super) fn as_of(&mut self, mark: Mark, value: Code) -> Translated<Code> {
        match value.stable || mark.writes == self.writes {
            true => Ok(value),
            false => self.copy_at(mark.lines, value),
        }
    }

    /// Evaluates from left to right, passing each value through `adjust` as it comes.
    pub(super) fn in_order<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        mut adjust: impl FnMut(&mut Self, usize, Code) -> Translated<Code>,
    ) -> Translated<Vec<Code>> {
        let mut evaluated = Vec::new();
        for (position, expr) in exprs.into_iter().enumerate() {
            let value = self.value(expr)?;
            evaluated.push((adjust(self, position, value)?, self.mark()));
        }
        // From the last, so that an inserted line moves no mark that is still needed.
        let kept = evaluated.into_iter().rev();
        let kept = kept.map(|(value, mark)| self.as_of(mark, value));
        let mut values = kept.collect::<Translated<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }

    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Translated<Vec<Code>> {
        self.in_order(exprs, |_, _, value| Ok(value))
    }

    /// The values behind any references.
    pub(super) fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Translated<Vec<Code>> {
        self.in_order(exprs, |_, _, value| Ok(behind_all(value)))
    }

    /// Declares the pattern's variables. Under a reference they borrow, mutably if `Some(true)`.
    pub(super) fn bind(
        &mut self,
        pattern: &Pattern,
        mut value: Code,
        mut borrow: Option<bool>,
    ) -> Translated<()> {
        match pattern {
            Pattern::Blank => return Ok(()),
            Pattern::Deref(target) => return self.bind(target, deref(value), None),
            Pattern::Name(name, mutable) => {
                if let Some(mutably) = borrow {
                    value = self.borrow(value, mutably)?;
                }
                return self.declare(name, *mutable, value);
            }
            Pattern::Items(_) | Pattern::Fields(_) => {}
        }
        while let Some(pointer) = value.ty.as_pointer(Kind::Reference) {
            borrow = Some(pointer.mutable && borrow != Some(false));
            value = deref(value);
        }
        if value.place.is_none() {
            value = self.pin(value)?;
        }
        match pattern {
            Pattern::Fields(fields) => (fields.iter())
                .try_for_each(|(name, part)| self.bind(part, field(value.clone(), name)?, borrow)),
            Pattern::Items(items) => (items.iter().zip(value.parts()))
                .try_for_each(|(pattern, part)| self.bind(pattern, part, borrow)),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, name: &'static str, mutable: bool, value: Code) -> Translated<()> {
        let mut variable = Code::unit();
        if value.ty != Type::Unit {
            variable = self.variable(name, &value.ty, mutable);
            variable.range = value.range.filter(|_| !mutable);
            let declaration = self.declaration(&variable, &value)?;
            self.lines.push(declaration);
        }
        self.locals.push((name, variable));
        Ok(())
    }
}
