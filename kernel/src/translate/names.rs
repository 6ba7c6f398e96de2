//! The C names of the user's variables, fields, functions and types.

use std::collections::HashSet;
use std::fmt::Write;

use crate::types::{Origin, Record};

pub(super) fn field_name(record: &Record, name: &str) -> String {
    let position = || record.fields.iter().position(|(other, _)| other == name);
    match (record.origin, identifier(name)) {
        (Origin::Core | Origin::LocalSum, _) => name.into(),
        (Origin::Vector, _) => format!("item[{}]", position().unwrap_or_default()),
        (Origin::Tuple, _) => format!("_{name}"),
        (Origin::Derived, spelled) if spelled == name => format!("{name}_"),
        (Origin::Derived, spelled) => format!("{spelled}_{}f", position().unwrap_or_default()),
    }
}

/// A Rust name in the characters that C takes, starting with a letter.
fn identifier(name: &str) -> String {
    let mut spelled = String::new();
    for character in name.trim_start_matches("r#").trim_matches('_').chars() {
        match character {
            '_' if spelled.ends_with('_') => {}
            '_' => spelled.push('_'),
            _ if character.is_ascii_alphanumeric() => spelled.push(character),
            _ => write!(spelled, "u{:04x}", character as u32).expect("a string grows"),
        }
    }
    if !spelled.starts_with(char::is_alphabetic) {
        spelled.insert(0, 'v');
    }
    spelled
}

/// Hands out C names. Each of the user's gets a suffix, so that none is a keyword or a built-in.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn fresh(&mut self, name: &str, suffix: &str) -> String {
        let name = identifier(name);
        let numbered = (2..).map(|n| format!("{name}{n}{suffix}"));
        let mut candidates = std::iter::once(format!("{name}{suffix}")).chain(numbered);
        let free = candidates.find(|candidate| self.0.insert(candidate.clone()));
        free.expect("the numbers do not run out")
    }
}
