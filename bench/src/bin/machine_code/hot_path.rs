//! The instructions that a kernel runs for each index.
//!
//! A loop is a backward branch. A pass through it is the path that loads the most bytes, and of
//! those the shortest: so it computes every term, and skips what is rare, such as a fault or the
//! lower levels of an exact sum. The hot loop is the innermost one whose pass loads the most, and
//! its bytes tell how many terms that is. What runs outside it, such as once for a row, is left out.
//!
//! A launch's thread may take several indices. Its path is from the start to an exit, and the
//! bytes that it stores tell how many.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use crate::listing::{Function, Instruction};

/// The greater of two is the likelier path.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    bytes: usize,
    instructions: Reverse<usize>,
}

impl Path {
    fn for_each(self, index_bytes: usize) -> Option<f64> {
        let indices = self.bytes.is_multiple_of(index_bytes).then_some(self.bytes / index_bytes)?;
        (indices > 0).then(|| self.instructions.0 as f64 / indices as f64)
    }
}

/// `None` if no loop loads a whole number of terms.
pub(crate) fn for_each_term(function: &Function<'_>, term_bytes: usize) -> Option<f64> {
    let branches = function.entry().iter().enumerate().filter(|(_, own)| own.has("BRA"));
    let loops = branches.filter_map(|(end, branch)| {
        let body = function.target(branch).filter(|&start| start <= end)?..=end;
        Some((pass(function, &body, "LDG").filter(|path| path.bytes > 0)?, body))
    });
    let loops = Vec::from_iter(loops);
    let is_innermost = |body: &RangeInclusive<usize>| {
        !loops.iter().any(|(_, other)| other.start() > body.start() && other.end() <= body.end())
    };
    let hot = loops.iter().filter(|(_, body)| is_innermost(body)).map(|&(path, _)| path).max()?;
    hot.for_each(term_bytes)
}

/// `None` if no path stores the outputs of a whole number of indices.
pub(crate) fn for_each_launched(function: &Function<'_>, stored_bytes: usize) -> Option<f64> {
    let exits = function.entry().iter().enumerate().filter(|(_, own)| own.has("EXIT"));
    exits.filter_map(|(end, _)| pass(function, &(0..=end), "STG")).max()?.for_each(stored_bytes)
}

/// The likeliest path from the first instruction of `body` to its last, by forward branches.
fn pass(function: &Function<'_>, body: &RangeInclusive<usize>, access: &str) -> Option<Path> {
    let end = body.end() + 1;
    let mut path_to = vec![None; end + 1];
    path_to[*body.start()] = Some(Path::default());
    for at in body.clone() {
        let Some(Path { bytes, instructions }) = path_to[at] else { continue };
        let own = &function.entry()[at];
        let path =
            Path { bytes: bytes + moved(own, access), instructions: Reverse(instructions.0 + 1) };
        // A branch may have a second condition among its operands.
        let is_conditional = own.is_guarded || own.operands.contains(',');
        let goes_on = is_conditional || !(own.has("BRA") || own.has("EXIT")) || at == *body.end();
        // Only a warp that has diverged takes a `BRA.DIV`.
        let target = function.target(own).filter(|_| own.has("BRA") && !own.has("DIV"));
        let target = target.filter(|target| (at + 1..end).contains(target));
        for next in target.into_iter().chain(goes_on.then_some(at + 1)) {
            path_to[next] = path_to[next].max(Some(path));
        }
    }
    path_to[end]
}

/// The bytes of a load or a store. A `STRONG` load reads what other threads write: a fault, or a block's partial.
fn moved(instruction: &Instruction<'_>, access: &str) -> usize {
    if !instruction.has(access) || instruction.has("STRONG") {
        return 0;
    }
    let widths = [("128", 16), ("64", 8)];
    widths.into_iter().find(|(bits, _)| instruction.has(bits)).map_or(4, |(_, bytes)| bytes)
}
