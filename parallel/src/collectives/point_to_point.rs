use std::mem::take;

use isofold_core::{Pod, Result};

use super::Buffers;
use crate::call::{Peer, RankCall};
use crate::engine::{Task, Yields};
use crate::transport::{Step, StepPattern};
use crate::tuning::MAX_TAG;
use crate::{OperationKind, Request, World};

impl World {
    /// Sends `values` to rank `to`, and gives them back. A `tag` is at most 32,766.
    ///
    /// Messages between two ranks with the same tag arrive in order. A send may not end until its
    /// receive has started, so start both before you wait for either.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let (next, previous) = ((world.rank() + 1) % 3, (world.rank() + 2) % 3);
    /// let sent = world.send(next, 0, vec![world.rank()])?;
    /// let received = world.receive::<usize>(previous, 0, 1)?;
    /// sent.wait()?;
    /// assert_eq!(received.wait()?, [previous]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn send<T: Pod>(&self, to: usize, tag: u32, values: Vec<T>) -> Result<Request<Vec<T>>> {
        let call = RankCall::new(OperationKind::Send).moving::<T>().with_len(values.len());
        let rank = self.check_envelope(&call, "destination", to, tag)?;
        self.start(
            call.with_peer(Peer::To { rank, tag }),
            size_of_val(&values[..]),
            |Sent(sent): &mut Sent<T>| {
                *sent = values;
                Ok(Step::new(StepPattern::Send { to, tag }, sent, &mut []))
            },
        )
    }

    /// Receives a message of exactly `len` items from rank `from`. Another length is an error.
    #[doc(alias = "recv")]
    #[track_caller]
    pub fn receive<T: Pod>(&self, from: usize, tag: u32, len: usize) -> Result<Request<Vec<T>>> {
        self.start_receive(from, tag, Vec::new(), len)
    }

    /// [`receive`](Self::receive) into `received`, whose length is the `len`.
    #[track_caller]
    pub fn receive_into<T: Pod>(
        &self,
        from: usize,
        tag: u32,
        received: Vec<T>,
    ) -> Result<Request<Vec<T>>> {
        let len = received.len();
        self.start_receive(from, tag, received, len)
    }

    #[track_caller]
    fn start_receive<T: Pod>(
        &self,
        from: usize,
        tag: u32,
        received: Vec<T>,
        len: usize,
    ) -> Result<Request<Vec<T>>> {
        let call = RankCall::new(OperationKind::Receive).moving::<T>().with_len(len);
        let rank = self.check_envelope(&call, "source", from, tag)?;
        self.start(
            call.with_peer(Peer::From { rank, tag }),
            len.saturating_mul(size_of::<T>()),
            |task: &mut Buffers<T>| {
                task.step(StepPattern::Receive { from, tag }, Vec::new(), received, len)
            },
        )
    }

    fn check_envelope(&self, call: &RankCall, role: &str, rank: usize, tag: u32) -> Result<u32> {
        if tag > MAX_TAG {
            return Err(self.refuse(call, format_args!("tag {tag} is past the limit of {MAX_TAG}")));
        }
        self.check_rank(call, role, rank)
    }
}

struct Sent<T>(Vec<T>);

impl<T> Default for Sent<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Pod> Task for Sent<T> {}

impl<T: Pod> Yields<Vec<T>> for Sent<T> {
    fn finish(&mut self) -> Vec<T> {
        take(&mut self.0)
    }
}
