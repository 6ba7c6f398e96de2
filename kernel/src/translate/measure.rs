//! The size of a kernel's variables on the host.

use std::any::TypeId;

use super::definitions::{Definitions, HelperInput};
use crate::description::{Callee, Leaf};

/// What the variables of a function with no translation may hold of each type that it names.
const GUESSED_COPIES: usize = 64;
const LARGEST_GUESS: usize = 8 << 20;

/// The bytes of a function's variables, with those of its deepest chain of helpers.
pub fn local_bytes(function: Callee) -> usize {
    let inputs: Vec<_> =
        (function.describe)().parameters.into_iter().map(HelperInput::unknown).collect();
    let mut definitions = Definitions::default();
    definitions.keeps_dead_code = true;
    if let Ok(instance) = definitions.instance(function, &inputs) {
        return instance.local_bytes;
    }
    // The host runs some functions that have no translation, whose count stops early.
    let named = named_bytes(function, &mut Vec::new());
    named
        .saturating_mul(GUESSED_COPIES)
        .min(LARGEST_GUESS)
        .max(named)
        .max(definitions.declared_bytes)
}

/// The bytes of the types that a function and its helpers name.
fn named_bytes(function: Callee, seen: &mut Vec<TypeId>) -> usize {
    if seen.contains(&function.id) {
        return 0;
    }
    seen.push(function.id);
    let description = (function.describe)();
    let leaves = description.leaves.iter().map(|leaf| match leaf {
        Leaf::Type(ty) => ty.bytes(),
        Leaf::Helper(helper) => named_bytes(*helper, seen),
        Leaf::Constant(..) | Leaf::Associated(_) => 0,
    });
    leaves.fold(description.result.bytes(), usize::saturating_add)
}
