//! Makes sure that the ranks agree on a step that could otherwise overrun a buffer.
//!
//! It is one short all-reduce in the late lane, directly before the step. So the step starts at the
//! same place in that lane on every rank, or on none.

use std::hash::{DefaultHasher, Hash, Hasher};

use isofold_core::{Max, Min, Reduction, Result, Sum};

use super::task::NextStep;
use crate::call::RankCall;
use crate::label::CallLabel;
use crate::mismatch;
use crate::transport::{Combiner, Step, StepPattern};

/// The least and the greatest digest of a step, and how many ranks gave one.
type Votes = (u64, u64, u64);
type Tally = (Min, Max, Sum);

/// What the latest step brought.
#[derive(Clone, Copy, Default)]
enum AgreementStage {
    #[default]
    Nothing,
    Votes,
    /// The ranks disagree, and have shared their calls to say how.
    Labels,
}

#[derive(Default)]
pub(super) struct Agreement {
    stage: AgreementStage,
    /// The step that waits for the agreement.
    held: Option<NextStep<'static>>,
    shape: u64,
    votes: Vec<<Tally as Reduction<Votes>>::Partial>,
    label: Vec<CallLabel>,
    labels: Vec<CallLabel>,
}

impl Agreement {
    pub(super) fn is_active(&self) -> bool {
        self.held.is_some()
    }

    pub(super) fn hold(&mut self, shape: u64, step: NextStep<'static>) {
        (self.stage, self.shape, self.held) = (AgreementStage::Nothing, shape, Some(step));
    }

    /// The agreement's own steps, and then the held one. `so_far` counts the world's agreements.
    pub(super) fn next_step(
        &mut self,
        call: &RankCall,
        size: usize,
        so_far: &mut u64,
    ) -> Result<NextStep<'_>> {
        let held = self.held.take().expect("the agreement is active");
        let step = match self.stage {
            AgreementStage::Nothing => {
                *so_far += 1;
                let mut hasher = DefaultHasher::new();
                (call.fingerprint(), self.shape, *so_far).hash(&mut hasher);
                let digest = hasher.finish();
                self.votes.clear();
                self.votes.push((digest, digest, 1));
                self.stage = AgreementStage::Votes;
                Step::in_place(
                    StepPattern::AllReduce(Combiner::of::<Votes, Tally>()),
                    &mut self.votes,
                )
            }
            AgreementStage::Votes => {
                let (least, greatest, voters) = self.votes[0];
                if voters != size as u64 {
                    // Some rank's short step has met the all-reduce.
                    return Err(mismatch::of_unknown_calls(call));
                }
                if least == greatest {
                    return Ok(held);
                }
                self.label = vec![CallLabel::new(call, 0)];
                self.labels = self.label.repeat(size);
                self.stage = AgreementStage::Labels;
                Step::new(StepPattern::AllGather, &self.label, &mut self.labels)
            }
            AgreementStage::Labels => return Err(mismatch::of_calls(self.labels.iter())),
        };
        self.held = Some(held);
        Ok(NextStep { step, is_last: false })
    }
}
