//! Writes the Rust source of a random kernel, and plans its launches.
//!
//! Each part is generated for a wanted type, from the variables that may be used at that point, so
//! the source always compiles. Every expression is written so that it can be an operand as it is.
//! Nothing here predicts a result: the host is the reference.

mod borrows;
mod branches;
mod constants;
mod expressions;
mod helpers;
mod indices;
mod kernel;
mod launches;
mod loops;
mod operations;
mod palette;
mod parameters;
mod places;
mod scope;
mod statements;
mod sums;
mod supply;
#[cfg(test)]
mod tests;
mod types;

use std::ops::Range;

use self::helpers::Helper;
pub(crate) use self::launches::{FLAW_COLUMNS, Launch};
use self::launches::{Knob, Poison};
use self::scope::{Scope, Variable};
use self::types::Ty;
use crate::dice::Dice;

/// The seeds that CI runs. Together they use the whole subset.
pub const FIXED_SEEDS: Range<u64> = 0..56;

/// CI runs these too. NVRTC 13.0 makes a misaligned load of 304 if it is told of rows' alignment.
pub const REGRESSION_SEEDS: [u64; 1] = [304];

/// Roughly how many operations and statements a kernel has, with its helpers. Compilers take
/// nearly all of a run's time, and about half of theirs goes with this.
const FUEL: isize = 45;

/// Words that mean something in OpenCL, in CUDA or in the code around a kernel.
const AWKWARD_NAMES: &[&str] =
    &["int", "half", "global", "local", "class", "this", "fault", "position", "sqrt", "item"];

/// What a seed gives.
pub struct Case {
    /// A module with the kernel, its helpers, and a function `launch` that runs it once.
    pub source: String,
    pub(crate) launches: Vec<Launch>,
}

/// The kernel of this seed.
pub fn case(seed: u64) -> Case {
    let mut generator = Generator::new(seed);
    let domain = generator.domain();
    let kernel = generator.kernel(&domain);
    let items = generator.items.join("\n\n");
    let source = format!("use isofold_random_kernels::prelude::*;\n\n{items}\n\n{kernel}");
    Case { source: indented(&source), launches: generator.launches(&domain) }
}

/// Whether the seed has a small domain, and none of what Oclgrind gets wrong.
pub(crate) fn suits_oclgrind(seed: u64) -> bool {
    seed.is_multiple_of(8)
}

// These three follow from the seed and roll no dice, so a seed without them keeps its kernel.

fn has_local_sums(seed: u64) -> bool {
    seed.is_multiple_of(3)
}

fn has_steps(seed: u64) -> bool {
    seed % 5 == 3
}

fn has_scatters(seed: u64) -> bool {
    seed % 7 == 4
}

struct Generator {
    dice: Dice,
    seed: u64,
    /// What is left of `FUEL`. Without it every part takes its smallest form.
    fuel: isize,
    /// The few types that this kernel favours, so that its variables fit its expressions.
    palette: Vec<Ty>,
    /// The module's structs, constants and helpers.
    items: Vec<String>,
    constants: Vec<Variable>,
    helpers: Vec<Helper>,
    knobs: Vec<Knob>,
    poisons: Vec<Poison>,
    awkward_names: Vec<&'static str>,
    serial: usize,
    scope: Scope,
}

impl Generator {
    fn new(seed: u64) -> Self {
        Self {
            dice: Dice::new(seed),
            seed,
            fuel: FUEL,
            palette: Vec::new(),
            items: Vec::new(),
            constants: Vec::new(),
            helpers: Vec::new(),
            knobs: Vec::new(),
            poisons: Vec::new(),
            awkward_names: AWKWARD_NAMES.to_vec(),
            serial: 0,
            scope: Scope::default(),
        }
    }

    fn serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn name(&mut self, prefix: &str) -> String {
        format!("{prefix}{}", self.serial())
    }

    fn variable_name(&mut self) -> String {
        if self.dice.percent(5) && !self.awkward_names.is_empty() {
            let chosen = self.dice.below(self.awkward_names.len());
            return self.awkward_names.swap_remove(chosen).to_owned();
        }
        self.name("v")
    }
}

/// The texts with commas between them.
fn list(texts: impl IntoIterator<Item = impl ToString>) -> String {
    texts.into_iter().map(|text| text.to_string()).collect::<Vec<_>>().join(", ")
}

/// `text` if the condition holds, and else nothing.
fn word_if(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// rustfmt gives up on long expressions, and would move the lines that faults name.
fn indented(source: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in source.trim().lines() {
        depth -= usize::from(line.starts_with('}'));
        text += format!("{}{line}", "    ".repeat(depth)).trim_end();
        text.push('\n');
        depth += usize::from(line.ends_with('{'));
    }
    text
}
