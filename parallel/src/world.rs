//! A group of ranks, as one of them sees it.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Instant;

use isofold_core::internal::invalid;
use isofold_core::{Error, Placement, Result};

use crate::Request;
use crate::call::{Peer, RankCall};
use crate::engine::{Engine, Membership, Yields};
use crate::transport::Step;

/// A group of ranks, and the collectives among them.
///
/// Every rank of a world must start the same collectives in the same order. They may wait for
/// them in any order.
///
/// A world stays on the thread that made it:
///
/// ```compile_fail,E0277
/// fn sendable<T: Send>() {}
/// sendable::<isofold_parallel::World>();
/// ```
#[doc(alias("IParallelMng", "IParallelNonBlockingCollective", "Communicator"))]
pub struct World {
    pub(crate) link: Rc<Link>,
    /// No launch will complete this world's operations, so dropping it does.
    pub(crate) finishes_on_drop: bool,
}

/// What a world shares with its requests and ghost exchanges.
pub(crate) struct Link {
    pub(crate) engine: Rc<RefCell<Engine>>,
    pub(crate) member: Membership,
    pub(crate) placement: Placement,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.engine.borrow_mut().release_world(self.member.world);
    }
}

impl World {
    pub(crate) fn new(
        engine: Rc<RefCell<Engine>>,
        member: Membership,
        placement: Placement,
    ) -> Self {
        Self { link: Rc::new(Link { engine, member, placement }), finishes_on_drop: false }
    }

    /// Another handle to the same world.
    pub(crate) fn share(&self) -> Self {
        Self { link: Rc::clone(&self.link), finishes_on_drop: false }
    }

    /// This rank's number, from 0.
    #[doc(alias = "commRank")]
    #[inline]
    pub fn rank(&self) -> usize {
        self.link.member.rank
    }

    /// The number of ranks.
    #[doc(alias = "commSize")]
    #[inline]
    pub fn size(&self) -> usize {
        self.link.member.size
    }

    /// This rank's place among those on its node, by which it chooses a device and its share of
    /// the cores. A world from [`split`](Self::split) has its parent's.
    pub fn placement(&self) -> Placement {
        self.link.placement
    }

    /// Whether the ranks are MPI processes. Otherwise they are threads.
    pub fn is_mpi(&self) -> bool {
        self.link.engine.borrow().is_mpi()
    }

    /// Whether vectors, tensors and `HpReal` can be reduced. They always can, since the library
    /// brings its own operators.
    #[doc(alias = "hasValidReduceForDerivedType")]
    pub fn has_valid_reduce_for_derived_type(&self) -> bool {
        true
    }

    /// Advances this rank's open operations, in all its worlds, without blocking.
    ///
    /// MPI moves data only while it is being called. Call this now and then during long work to
    /// overlap that work with large messages.
    pub fn progress(&self) -> Result<()> {
        self.link.engine.borrow_mut().poll_once(None)
    }

    /// Starts the operation that `prepare` sets up. `bytes` is its size in the statistics.
    #[inline]
    pub(crate) fn start<K: Yields<R>, R>(
        &self,
        call: RankCall,
        bytes: usize,
        prepare: impl FnOnce(&mut K) -> Result<Step<'_>>,
    ) -> Result<Request<R>> {
        let began = Instant::now();
        let member = &self.link.member;
        let mut engine = self.link.engine.borrow_mut();
        let slot = engine.start(member, &call, prepare)?;
        if let Some(kind) = call.kind {
            engine.statistics(member.world).count_start(kind, bytes, began.elapsed());
        }
        Ok(Request::new(Rc::clone(&self.link), slot, Engine::take::<K, R>))
    }

    /// An error in this rank's own arguments.
    #[cold]
    pub(crate) fn refuse(&self, call: &RankCall, problem: impl fmt::Display) -> Error {
        invalid(format!("{} on rank {} at {}: {problem}", call.name(), self.rank(), call.site()))
    }

    /// Checks a rank that the call names as its `role`.
    #[inline]
    pub(crate) fn check_rank(&self, call: &RankCall, role: &str, rank: usize) -> Result<u32> {
        if rank < self.size() {
            return Ok(rank as u32);
        }
        Err(self.refuse(
            call,
            format_args!("{role} {rank} is not one of the ranks 0 to {}", self.size() - 1),
        ))
    }

    #[inline]
    pub(crate) fn rooted(&self, call: RankCall, root: usize) -> Result<RankCall> {
        Ok(call.with_peer(Peer::Root(self.check_rank(&call, "root", root)?)))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if self.finishes_on_drop && !std::thread::panicking() {
            // A failure stays in the engine, for any ticket that is still held.
            let _ = self.link.engine.borrow_mut().finish_open(Some(self.link.member.world));
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("rank", &self.rank())
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
