//! Calls of helpers.

use super::Translated;
use super::code::Code;
use super::definitions::HelperInput;
use super::writer::Writer;
use crate::description::{Callee, Leaf};
use crate::syntax::Expr;
use crate::types::Type;

impl Writer<'_> {
    pub(super) fn call_helper(&mut self, leaf: usize, arguments: &[Expr]) -> Translated<Code> {
        let Leaf::Helper(callee) = self.description.leaves[leaf] else {
            unreachable!("the macro refers to a helper here");
        };
        let declared = (callee.describe)().parameters;
        let arguments =
            self.in_order(arguments, |this, n, value| this.coerce(value, &declared[n]))?;
        self.call(callee, arguments)
    }

    pub(super) fn call(&mut self, callee: Callee, mut arguments: Vec<Code>) -> Translated<Code> {
        let input = |value: &Code| HelperInput { ty: value.ty.clone(), fact: self.fact(value) };
        let inputs: Vec<_> = arguments.iter().map(input).collect();
        let instance = self.definitions.instance(callee, &inputs)?;
        self.callee_bytes = self.callee_bytes.max(instance.local_bytes);
        let writes = (inputs.iter())
            .any(|input| input.ty.holds(|ty| matches!(ty, Type::Pointer(to) if to.mutable)));
        for ty in &instance.temporaries {
            let storage = self.storage(ty)?;
            arguments.push(self.borrow(storage, true)?);
        }
        if instance.needs_no_fault {
            self.emit_return_if_failed();
        }
        if instance.can_fault {
            arguments.insert(0, Code::fixed("fault".into(), Type::Unit));
            (self.can_fault, self.goes_on_after_fault) = (true, true);
        }
        let mut result = Code::call(&instance.name, &arguments, instance.result);
        if result.ty == Type::Unit {
            self.emit(format!("{};", result.text));
            result = Code::unit();
        } else if writes || instance.can_fault {
            result = self.pin(result)?;
        }
        self.writes += usize::from(writes);
        Ok(result)
    }
}
