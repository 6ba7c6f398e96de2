//! Compares the ranks' calls by message before an operation moves any data.
//!
//! Thread ranks see each other's calls directly, and do not need this.

use isofold_core::Result;

use crate::call::Call;
use crate::label::Label;
use crate::mismatch::{self, End};
use crate::transport::{Pattern, Step};

/// A message on which two ranks disagree: its sender, the bytes sent and the bytes expected.
type Fault = [u64; 3];

/// What the latest step shared.
#[derive(Clone, Copy, Default)]
enum Shared {
    #[default]
    Calls,
    Lengths,
    Faults,
}

#[derive(Default)]
pub(super) struct Check {
    shared: Shared,
    rank: usize,
    /// The operation's first step, and whether another follows it.
    held: Option<(Step<'static>, bool)>,
    label: Vec<Label>,
    labels: Vec<Label>,
    sent: Vec<u64>,
    received: Vec<u64>,
}

impl Check {
    pub(super) fn is_active(&self) -> bool {
        self.held.is_some()
    }

    pub(super) fn begin(
        &mut self,
        call: &Call,
        rank: usize,
        size: usize,
        then: (Step<'static>, bool),
    ) -> Step<'_> {
        (self.shared, self.rank, self.held) = (Shared::Calls, rank, Some(then));
        let label = Label::new(call, 0);
        self.label.clear();
        self.label.push(label);
        self.labels.resize(size, label);
        Step::new(Pattern::AllGather, &self.label, &mut self.labels)
    }

    /// The next step, and whether another follows it. An error is the same on every rank.
    pub(super) fn next_step(&mut self) -> Result<(Step<'_>, bool)> {
        let held @ (step, _) = self.held.take().expect("the check is active");
        let (rank, size) = (self.rank, self.labels.len());
        let pattern = match self.shared {
            Shared::Calls => {
                self.compare_calls()?;
                if !matches!(step.pattern, Pattern::Exchange { .. }) {
                    return Ok(held);
                }
                self.shared = Shared::Lengths;
                self.sent.clear();
                self.sent.extend((0..size).map(|to| step.outgoing(rank, size, to).bytes as u64));
                Pattern::AllToAll
            }
            Shared::Lengths => {
                let expected = |from| step.incoming(rank, size, from).bytes as u64;
                let mut messages =
                    (0..size).map(|from| [from as u64, self.received[from], expected(from)]);
                let fault: Fault =
                    messages.find(|[_, sent, expected]| sent != expected).unwrap_or_default();
                self.shared = Shared::Faults;
                self.sent.clear();
                self.sent.extend(fault);
                Pattern::AllGather
            }
            Shared::Faults => return self.report_fault().map(|()| held),
        };
        let from_each = if let Pattern::AllGather = pattern { self.sent.len() } else { 1 };
        self.received.resize(from_each * size, 0);
        self.held = Some(held);
        Ok((Step::new(pattern, &self.sent, &mut self.received), true))
    }

    fn compare_calls(&self) -> Result<()> {
        let first = self.labels[0].fingerprint;
        if self.labels.iter().all(|label| label.fingerprint == first) {
            return Ok(());
        }
        Err(mismatch::of_calls(self.labels.iter()))
    }

    fn report_fault(&self) -> Result<()> {
        let faults: &[Fault] = bytemuck::cast_slice(&self.received);
        let Some(to) = faults.iter().position(|[_, sent, expected]| sent != expected) else {
            return Ok(());
        };
        let [from, sent, expected] = faults[to].map(|word| word as usize);
        let end = |rank: usize, bytes| End { rank, call: &self.labels[rank], bytes };
        Err(mismatch::of_message(end(from, sent), end(to, expected)))
    }
}
