//! The messages for ranks that disagree, which are the same on every back end.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use isofold_core::{Error, ErrorKind};

/// A message names this many groups of ranks, and counts the rest.
const LISTED_GROUPS: usize = 16;

const OF_A_COLLECTIVE: &str = "ranks disagree on a collective operation";

/// `calls` describes each rank's call, in rank order.
pub(crate) fn of_calls(calls: impl Iterator<Item = impl Display>) -> Error {
    of_collective(by_rank(calls.map(|call| format!("called {call}"))))
}

/// `lines` say what some ranks called, and each starts with a line break.
pub(crate) fn of_collective(lines: impl Display) -> Error {
    Error::new(ErrorKind::Mismatch, format!("{OF_A_COLLECTIVE}:{lines}"))
}

/// For a rank that knows only its own call.
pub(crate) fn of_unknown_calls(own: impl Display) -> Error {
    let message = format!("{OF_A_COLLECTIVE}, at or before {own} (ISOFOLD_CHECK=1 names them)");
    Error::new(ErrorKind::Mismatch, message)
}

/// One end of a message: the rank, its call, and the bytes that it counts on.
pub(crate) struct End<C> {
    pub(crate) rank: usize,
    pub(crate) call: C,
    pub(crate) bytes: usize,
}

pub(crate) fn of_message(sender: End<impl Display>, receiver: End<impl Display>) -> Error {
    of_receive(sender.rank, format_args!("{} bytes in {}", sender.bytes, sender.call), receiver)
}

/// `sent` is all that the receiver knows of the message from rank `from`.
pub(crate) fn of_receive(from: usize, sent: impl Display, receiver: End<impl Display>) -> Error {
    let End { rank, call, bytes } = receiver;
    let message = format!(
        "ranks disagree on a message:\n  rank {from} sends {sent}\n  \
         rank {rank} expects {bytes} bytes in {call}"
    );
    Error::new(ErrorKind::Mismatch, message)
}

/// One line for each distinct text, with the ranks that it holds for.
pub(crate) fn by_rank(texts: impl Iterator<Item = String>) -> String {
    let mut ranks_of = HashMap::<String, Vec<usize>>::new();
    for (rank, text) in texts.enumerate() {
        ranks_of.entry(text).or_default().push(rank);
    }
    let mut groups: Vec<_> = ranks_of.into_iter().map(|(text, ranks)| (ranks, text)).collect();
    groups.sort();

    let mut lines = String::new();
    for (ranks, text) in groups.iter().take(LISTED_GROUPS) {
        let _ = write!(lines, "\n  {} {text}", name_ranks(ranks));
    }
    if groups.len() > LISTED_GROUPS {
        let _ = write!(lines, "\n  and {} more", groups.len() - LISTED_GROUPS);
    }
    lines
}

/// "rank 3", "rank 0, rank 2" or "rank 0 to rank 5, rank 7".
pub(crate) fn name_ranks(ranks: &[usize]) -> String {
    let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, _, .., last] => format!("rank {first} to rank {last}"),
        few => few.iter().map(|rank| format!("rank {rank}")).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}
