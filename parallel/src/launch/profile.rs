//! Brings the profiles of an MPI job's processes to rank 0.

use std::sync::Arc;

use isofold_core::{Max, Result};
use isofold_profile::internal::{Detail, Entered, Recorder, Reporter, Scope};

use crate::World;
use crate::call::RankCall;

pub(super) struct JobProfile {
    /// Set on every rank if rank 0 is recording.
    shared: Option<Arc<Recorder>>,
    _scope: Entered,
}

impl JobProfile {
    /// Rank 0 decides, since a launcher may pass a variable to its own node only.
    pub(super) fn begin(world: &World) -> Result<Self> {
        const DETAILS: [Option<Detail>; 3] = [None, Some(Detail::Totals), Some(Detail::Spans)];
        let rank = world.rank();
        let scope = match rank {
            0 => Scope::current()?,
            // Their own variables do not count, and so cannot be wrong.
            _ => Reporter::RankZero.choose().and_then(|()| Scope::current()).unwrap_or_default(),
        };
        let own = scope.recorder;
        let wanted = own.as_ref().filter(|_| rank == 0).map(|own| own.detail());
        let level = DETAILS.iter().position(|&detail| detail == wanted).unwrap_or(0);
        let level = world.all_reduce_as(RankCall::internal("launch"), Max, vec![level])?.wait()?[0];
        let own_with = |detail| {
            own.clone().filter(|own| own.detail() == detail || own.detail() == Detail::Spans)
        };
        let shared =
            DETAILS[level].map(|detail| own_with(detail).unwrap_or_else(|| Recorder::new(detail)));
        let _scope = Scope { recorder: shared.clone().or(own), rank }.enter();
        Ok(Self { shared, _scope })
    }

    pub(super) fn end(self, world: &World, call: RankCall) -> Result<()> {
        let Some(recorder) = &self.shared else { return Ok(()) };
        let own = if world.rank() == 0 { Vec::new() } else { recorder.export() };
        let Some(all) = world.gather_variable_as(call, 0, own)?.wait()? else { return Ok(()) };
        (1..world.size()).try_for_each(|rank| recorder.import(rank, all.part(rank)))
    }
}
