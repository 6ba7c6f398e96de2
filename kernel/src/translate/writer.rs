//! The state of one function's translation, and its variables.

use super::Translated;
use super::code::{Code, Precedence};
use super::control::{Collected, ValueSink};
use super::definitions::{Definitions, HelperInput, Instance};
use super::lines::{self, CLine};
use super::loops::Loop;
use super::names::Names;
use crate::description::{Description, Leaf};
use crate::syntax::BindingPattern;
use crate::types::{PointerKind, Space, Type};

pub(super) struct Writer<'a> {
    pub(super) definitions: &'a mut Definitions,
    pub(super) description: &'a Description,
    /// The statements of the innermost C block.
    pub(super) lines: Vec<CLine>,
    /// Declarations for the top of the function.
    pub(super) hoisted: Vec<CLine>,
    pub(super) locals: Vec<(&'static str, Code)>,
    pub(super) loops: Vec<Loop>,
    /// What `ValueSink::Variable` refers to.
    pub(super) results: Vec<Collected<'a>>,
    pub(super) names: Names,
    temporary_names: usize,
    /// The temporaries that the caller holds. `None` unless a reference can leave the function.
    pub(super) caller_temporaries: Option<Vec<Code>>,
    /// How many statements so far may have changed a variable or an output.
    pub(super) writes: usize,
    /// Whether an operand wrote after an earlier one gave a `&&T`.
    pub(super) wrote_after_double_reference: bool,
    pub(super) can_fault: bool,
    /// Whether some check does not return at once when it fails.
    pub(super) goes_on_after_fault: bool,
    pub(super) needs_no_fault: bool,
    own_bytes: usize,
    pub(super) callee_bytes: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(definitions: &'a mut Definitions, description: &'a Description) -> Self {
        Self {
            definitions,
            description,
            lines: Vec::new(),
            hoisted: Vec::new(),
            locals: Vec::new(),
            loops: Vec::new(),
            results: Vec::new(),
            names: Names::default(),
            temporary_names: 0,
            caller_temporaries: None,
            writes: 0,
            wrote_after_double_reference: false,
            can_fault: false,
            goes_on_after_fault: false,
            needs_no_fault: false,
            own_bytes: 0,
            callee_bytes: 0,
        }
    }

    /// The C function of this name, its parameters and its statements.
    pub(super) fn function(
        mut self,
        name: String,
        inputs: &[HelperInput],
    ) -> Translated<(Instance, Vec<String>, Vec<CLine>)> {
        let Description { function, result, .. } = self.description;
        let takes_references =
            |ty: &Type| matches!(ty, Type::Pointer(to) if to.mutable && to.to.borrows());
        self.caller_temporaries =
            inputs.iter().any(|input| input.ty.holds(takes_references)).then(Vec::new);
        let mut parameters = Vec::new();
        for (pattern, HelperInput { ty, fact }) in function.parameters.iter().zip(inputs) {
            let (name, mutable) = match *pattern {
                BindingPattern::Name(name, mutable) => (name, mutable),
                _ => ("argument", false),
            };
            let mut variable = self.variable(name, ty, mutable);
            variable.fact = if mutable { fact.if_mutable() } else { fact.clone() };
            parameters.push(self.declarator(ty, &variable.text)?);
            match pattern {
                BindingPattern::Name(..) => self.locals.push((name, variable)),
                _ => self.bind(pattern, variable, None)?,
            }
        }
        self.store(&function.body, ValueSink::Return)?;

        let caller_temporaries = self.caller_temporaries.take().unwrap_or_default();
        for Code { ty, text, .. } in &caller_temporaries {
            parameters.push(format!("{}* {text}", self.definitions.spell_value(ty)?));
        }
        if self.can_fault {
            parameters.insert(0, "Fault* fault".into());
            if *result != Type::Unit {
                let none = self.declarator(result, "none")?;
                self.hoisted.push(CLine::Text(format!("{none} = {{0}};")));
            }
        }
        let early_return = format!("if (fault->site) {}", self.early_return());
        lines::resolve_returns(&mut self.lines, self.goes_on_after_fault.then_some(&early_return));
        self.hoisted.append(&mut self.lines);
        let instance = Instance {
            name,
            result: result.clone(),
            can_fault: self.can_fault,
            needs_no_fault: self.needs_no_fault,
            temporaries: caller_temporaries.into_iter().map(|temporary| temporary.ty).collect(),
            local_bytes: self.own_bytes.saturating_add(self.callee_bytes),
        };
        Ok((instance, parameters, self.hoisted))
    }

    pub(super) fn emit(&mut self, statement: String) {
        self.lines.push(CLine::Text(statement));
    }

    /// The statements that `inside` emits, kept apart. Its variables go out of scope.
    pub(super) fn nested<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<(Vec<CLine>, T)> {
        let (outer, locals) = (std::mem::take(&mut self.lines), self.locals.len());
        let result = inside(self)?;
        self.locals.truncate(locals);
        Ok((std::mem::replace(&mut self.lines, outer), result))
    }

    pub(super) fn leaf_type(&self, leaf: usize) -> &'a Type {
        match &self.description.leaves[leaf] {
            Leaf::Type(ty) | Leaf::Constant(_, ty, _) => ty,
            Leaf::Helper(_) | Leaf::Associated(_) => {
                unreachable!("the macro refers to a type here")
            }
        }
    }

    pub(super) fn module(&self) -> &'static str {
        self.description.function.module
    }

    pub(super) fn temporary_name(&mut self) -> String {
        self.temporary_names += 1;
        format!("t{}", self.temporary_names)
    }

    pub(super) fn variable(&mut self, name: &str, ty: &Type, mutable: bool) -> Code {
        Code {
            place: Some(Space::Private),
            stable: !mutable,
            ..Code::fixed(self.names.fresh(name, "_"), ty.clone())
        }
    }

    /// A C type and a name. Every variable is declared through this, which counts its bytes.
    pub(super) fn declarator(&mut self, ty: &Type, name: &str) -> Translated<String> {
        for bytes in [&mut self.own_bytes, &mut self.definitions.declared_bytes] {
            *bytes = bytes.saturating_add(ty.bytes());
        }
        Ok(format!("{} {name}", self.definitions.spell_value(ty)?))
    }

    pub(super) fn declaration(&mut self, variable: &Code, value: &Code) -> Translated<CLine> {
        let declarator = self.declarator(&value.ty, &variable.text)?;
        let is_const = variable.stable && value.ty.as_pointer(PointerKind::Reference).is_none();
        let fixed = if is_const { "const " } else { "" };
        Ok(CLine::Text(format!("{fixed}{declarator} = {};", value.text)))
    }

    pub(super) fn copy_at(&mut self, line: usize, value: Code) -> Translated<Code> {
        let copy = Code::fixed(self.temporary_name(), value.ty.clone());
        let declaration = self.declaration(&copy, &value)?;
        self.lines.insert(line, declaration);
        Ok(Code { range: value.range, fact: value.fact, ..copy })
    }

    /// The present value, in a form that may be repeated and used later.
    pub(super) fn pin(&mut self, value: Code) -> Translated<Code> {
        match value.stable {
            true => Ok(value),
            false => self.copy_at(self.lines.len(), value),
        }
    }

    /// The value in a form that an expression takes.
    pub(super) fn without_braces(&mut self, value: Code) -> Translated<Code> {
        match value.precedence {
            Precedence::Braces => self.pin(value),
            _ => Ok(value),
        }
    }
}
