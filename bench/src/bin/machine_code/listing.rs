//! Reads a kernel out of what `nvdisasm` prints.

use std::collections::HashMap;

use anyhow::{Context, Result};

pub(crate) struct Instruction<'a> {
    /// Whether a predicate comes before it.
    pub(crate) is_guarded: bool,
    /// With its modifiers, as `LDG.E.64`.
    opcode: &'a str,
    pub(crate) operands: &'a str,
}

impl<'a> Instruction<'a> {
    /// From a line such as ``/*0050*/ @P0 BRA `(.L_x_1) ;``.
    fn parse(line: &'a str) -> Option<Self> {
        let text = line.strip_prefix("/*")?.split_once("*/")?.1.split_once(';')?.0.trim();
        let is_guarded = text.starts_with('@');
        let text = if is_guarded { text.split_once(' ')?.1 } else { text };
        let (opcode, operands) = text.split_once(' ').unwrap_or((text, ""));
        Some(Self { is_guarded, opcode, operands })
    }

    /// Whether this is the operation's name, or one of its modifiers.
    pub(crate) fn has(&self, word: &str) -> bool {
        self.opcode.split('.').any(|own| own == word)
    }
}

/// A kernel's entry, and the subroutines that follow it.
pub(crate) struct Function<'a> {
    pub(crate) registers: u32,
    pub(crate) stack_bytes: u32,
    instructions: Vec<Instruction<'a>>,
    /// The instructions before the first subroutine, or else before the padding.
    entry_len: usize,
    labels: HashMap<&'a str, usize>,
}

impl<'a> Function<'a> {
    /// The first kernel whose name passes `is_entry`.
    pub(crate) fn find(listing: &'a str, is_entry: impl Fn(&str) -> bool) -> Result<Self> {
        let mut lines = listing.lines().map(str::trim);
        let name = lines.find_map(|line| {
            line.strip_prefix(".text.")?.strip_suffix(':').filter(|name| is_entry(name))
        });
        let name = name.context("the listing has no such kernel")?;
        let (mut instructions, mut labels, mut entry_len) = (Vec::new(), HashMap::new(), None);
        for line in lines.take_while(|line| !line.starts_with(".section")) {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, instructions.len());
            } else if line.ends_with("@function") {
                entry_len.get_or_insert(instructions.len());
            } else {
                instructions.extend(Instruction::parse(line));
            }
        }
        // The padding is a branch to itself, and then NOPs.
        let padding = instructions.iter().rposition(|instruction| !instruction.has("NOP"));
        Ok(Self {
            registers: attribute(listing, "EIATTR_REGCOUNT", name)?,
            stack_bytes: attribute(listing, "EIATTR_MIN_STACK_SIZE", name)?,
            entry_len: entry_len.or(padding).context("the kernel has no instructions")?,
            instructions,
            labels,
        })
    }

    pub(crate) fn entry(&self) -> &[Instruction<'a>] {
        &self.instructions[..self.entry_len]
    }

    /// The number of the instruction that a branch goes to.
    pub(crate) fn target(&self, branch: &Instruction<'_>) -> Option<usize> {
        self.labels.get(branch.operands.split_once("`(")?.1.strip_suffix(')')?).copied()
    }

    /// Loads from and stores to local memory, in subroutines too.
    pub(crate) fn local_accesses(&self) -> usize {
        self.instructions.iter().filter(|own| own.has("LDL") || own.has("STL")).count()
    }

    /// Calls of the routines for the quotient or remainder of integers, such as `div_u64`.
    pub(crate) fn division_calls(&self) -> usize {
        let divides = |call: &&Instruction<'_>| {
            let routine = call.operands.split_once("$__cuda_sm20_").unwrap_or_default().1;
            ["div_u", "div_s", "rem_u", "rem_s"].iter().any(|kind| routine.starts_with(kind))
        };
        self.instructions.iter().filter(|own| own.has("CALL")).filter(divides).count()
    }

    /// A 32-bit division calls nothing. It starts by rounding the divisor up to a float.
    pub(crate) fn inline_divisions(&self) -> usize {
        self.entry().iter().filter(|own| own.has("I2F") && own.has("RP")).count()
    }
}

/// The word after the kernel's name in a record of this kind.
fn attribute(listing: &str, kind: &str, kernel: &str) -> Result<u32> {
    let value =
        listing.split("nvinfo : ").filter(|record| record.starts_with(kind)).find_map(|record| {
            let rest = record.split_once(&format!("index@({kernel})"))?.1;
            u32::from_str_radix(rest.split_once("0x")?.1.get(..8)?, 16).ok()
        });
    value.with_context(|| format!("the listing has no {kind} for {kernel}"))
}
