//! Finds ranks that disagree on whether a collective is long.
//!
//! A long collective waits for an agreement that a short one never joins, so both would hang. A
//! rank that defers a collective therefore tells the next rank its number. If that rank has started
//! the same one without deferring it, the notice stays unclaimed, and is found while the rank
//! waits.

use isofold_core::Result;

use super::flight::Flight;
use super::{MpiGroup, tags};
use crate::call::RankCall;
use crate::mismatch;
use crate::transport::ByteRange;

const NOTICE_BYTES: usize = size_of::<u64>();

#[derive(Default)]
pub(super) struct Notices {
    /// The collectives that this rank has started, and the latest of them.
    started: u64,
    latest: Option<RankCall>,
    /// A notice that came before this rank deferred a collective to claim it.
    unclaimed: Option<u64>,
}

impl Notices {
    #[inline]
    pub(super) fn count(&mut self, call: &RankCall) {
        self.started += 1;
        self.latest = Some(*call);
    }
}

impl MpiGroup {
    fn previous_rank(&self) -> usize {
        (self.rank + self.size - 1) % self.size
    }

    /// Says that the latest collective is deferred, and claims the previous rank's notice of it.
    ///
    /// # Safety
    /// `flight` has no open step, and is kept until its requests end.
    pub(super) unsafe fn exchange_notices(&mut self, flight: &mut Flight) -> Result<()> {
        let (next, previous) = ((self.rank + 1) % self.size, self.previous_rank());
        let comm = self.late().raw();
        flight.notices.clear();
        flight.notices.extend([self.notices.started, 0]);
        let words = flight.notices.as_mut_ptr();
        let [outgoing, incoming] = [0, 1]
            .map(|word| ByteRange { start: words.wrapping_add(word).cast(), bytes: NOTICE_BYTES });
        // SAFETY: the communicator is live, the flight keeps both words, and every message with
        // this tag is one word.
        unsafe {
            if self.notices.unclaimed.take().is_none() {
                flight.requests.receive(incoming, previous, tags::NOTICE, comm)?;
            }
            flight.requests.send(outgoing, next, tags::NOTICE, comm, false)
        }
    }

    /// Fails if the previous rank has deferred a collective that this rank has not.
    pub(super) fn look_for_unclaimed_notice(&mut self) -> Result<()> {
        if self.notices.unclaimed.is_none() {
            self.notices.unclaimed = self.receive_notice()?;
        }
        let Notices { started, latest: Some(latest), unclaimed: Some(number) } = self.notices
        else {
            return Ok(());
        };
        let culprit = match started.checked_sub(number) {
            None => return Ok(()),
            Some(0) => latest.to_string(),
            Some(back) => format!("the collective {back} before {latest}"),
        };
        let (rank, previous) = (self.rank, self.previous_rank());
        Err(mismatch::of_collective(format_args!(
            "\n  rank {rank} called {culprit}\n  \
             rank {previous} called a longer one (ISOFOLD_CHECK=1 names it)"
        )))
    }

    fn receive_notice(&self) -> Result<Option<u64>> {
        let mut notice = [0; NOTICE_BYTES];
        // SAFETY: every message with this tag is one word.
        let sender = unsafe {
            self.late().try_receive(&mut notice, Some(self.previous_rank()), tags::NOTICE)
        }?;
        Ok(sender.map(|_| u64::from_ne_bytes(notice)))
    }
}
