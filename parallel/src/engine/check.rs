//! Compares the ranks' calls by message before an operation moves any data.
//!
//! Thread ranks see each other's calls directly, and do not need this.

use isofold_core::Result;

use super::task::NextStep;
use crate::call::RankCall;
use crate::label::CallLabel;
use crate::mismatch::{self, End};
use crate::transport::{Step, StepPattern};

/// A message on which two ranks disagree: its sender, the bytes sent and the bytes expected.
type LengthFault = [u64; 3];

/// What the latest step brought.
#[derive(Clone, Copy, Default)]
enum CheckStage {
    #[default]
    Calls,
    Lengths,
    Faults,
}

#[derive(Default)]
pub(super) struct CallCheck {
    stage: CheckStage,
    rank: usize,
    /// The operation's first step.
    held: Option<NextStep<'static>>,
    label: Vec<CallLabel>,
    labels: Vec<CallLabel>,
    sent: Vec<u64>,
    received: Vec<u64>,
}

impl CallCheck {
    pub(super) fn is_active(&self) -> bool {
        self.held.is_some()
    }

    pub(super) fn begin(
        &mut self,
        call: &RankCall,
        rank: usize,
        size: usize,
        first: NextStep<'static>,
    ) -> Step<'_> {
        (self.stage, self.rank, self.held) = (CheckStage::Calls, rank, Some(first));
        let label = CallLabel::new(call, 0);
        self.label.clear();
        self.label.push(label);
        self.labels.resize(size, label);
        Step::new(StepPattern::AllGather, &self.label, &mut self.labels)
    }

    /// The check's own steps, and then the held one. An error is the same on every rank.
    pub(super) fn next_step(&mut self) -> Result<NextStep<'_>> {
        let held @ NextStep { step, .. } = self.held.take().expect("the check is active");
        let (rank, size) = (self.rank, self.labels.len());
        let pattern = match self.stage {
            CheckStage::Calls => {
                self.compare_calls()?;
                if !matches!(step.pattern, StepPattern::Exchange { .. }) {
                    return Ok(held);
                }
                self.stage = CheckStage::Lengths;
                self.sent.clear();
                self.sent.extend((0..size).map(|to| step.outgoing(rank, size, to).bytes as u64));
                StepPattern::AllToAll
            }
            CheckStage::Lengths => {
                let expected = |from| step.incoming(rank, size, from).bytes as u64;
                let mut messages =
                    (0..size).map(|from| [from as u64, self.received[from], expected(from)]);
                let fault: LengthFault =
                    messages.find(|[_, sent, expected]| sent != expected).unwrap_or_default();
                self.stage = CheckStage::Faults;
                self.sent.clear();
                self.sent.extend(fault);
                StepPattern::AllGather
            }
            CheckStage::Faults => return self.report_fault().map(|()| held),
        };
        let from_each = if let StepPattern::AllGather = pattern { self.sent.len() } else { 1 };
        self.received.resize(from_each * size, 0);
        self.held = Some(held);
        Ok(NextStep { step: Step::new(pattern, &self.sent, &mut self.received), is_last: false })
    }

    fn compare_calls(&self) -> Result<()> {
        let first = self.labels[0].fingerprint;
        if self.labels.iter().all(|label| label.fingerprint == first) {
            return Ok(());
        }
        Err(mismatch::of_calls(self.labels.iter()))
    }

    fn report_fault(&self) -> Result<()> {
        let faults: &[LengthFault] = bytemuck::cast_slice(&self.received);
        let Some(to) = faults.iter().position(|[_, sent, expected]| sent != expected) else {
            return Ok(());
        };
        let [from, sent, expected] = faults[to].map(|word| word as usize);
        let end = |rank: usize, bytes| End { rank, call: &self.labels[rank], bytes };
        Err(mismatch::of_message(end(from, sent), end(to, expected)))
    }
}
