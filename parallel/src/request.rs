//! Tickets for open operations, and the ways to wait for them.

use std::fmt;
use std::rc::Rc;
use std::time::Instant;

use isofold_core::Result;

use crate::World;
use crate::call::RankCall;
use crate::engine::Engine;
use crate::world::Link;

/// A ticket for an open operation, which yields an `R`.
///
/// The rank owns the operation and its buffers, so dropping or forgetting a ticket is safe and
/// never blocks. The operation runs on, and [`launch`](crate::launch()) completes it before it
/// returns.
///
/// ```
/// # use isofold_core::{Max, Result};
/// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
/// let request = world.all_reduce_one(Max, world.rank())?;
/// while !request.test()? {
///     // Other work.
/// }
/// assert_eq!(request.wait()?, 1);
/// # Ok(()) }).unwrap();
/// ```
///
/// A ticket stays on the thread that made it:
///
/// ```compile_fail,E0277
/// fn sendable<T: Send>() {}
/// sendable::<isofold_parallel::Request<()>>();
/// ```
#[must_use = "the operation runs on, but only `wait` gives its result"]
pub struct Request<R> {
    link: Rc<Link>,
    slot: usize,
    take: fn(&mut Engine, usize) -> Result<R>,
    taken: bool,
}

impl<R> Request<R> {
    #[inline]
    pub(crate) fn new(
        link: Rc<Link>,
        slot: usize,
        take: fn(&mut Engine, usize) -> Result<R>,
    ) -> Self {
        Self { link, slot, take, taken: false }
    }

    /// Blocks until the operation has ended, and gives its result. Meanwhile it drives all the
    /// rank's other open operations.
    pub fn wait(mut self) -> Result<R> {
        let slot = self.slot;
        let engine = &mut *self.link.engine.borrow_mut();
        if engine.is_open(slot) {
            let began = Instant::now();
            engine.wait_for(slot)?;
            self.count_wait(engine, began);
        }
        self.taken = true;
        (self.take)(engine, slot)
    }

    /// Advances the rank's open operations, and tells whether [`wait`](Self::wait) would now
    /// return at once.
    pub fn test(&self) -> Result<bool> {
        let mut engine = self.link.engine.borrow_mut();
        if engine.is_open(self.slot) {
            engine.poll_once(Some(self.slot))?;
        }
        Ok(!engine.is_open(self.slot))
    }

    fn count_wait(&self, engine: &mut Engine, began: Instant) {
        if let Some(kind) = engine.call(self.slot).kind {
            engine.statistics(self.link.member.world).count_wait(kind, began.elapsed());
        }
    }
}

impl<R> Drop for Request<R> {
    fn drop(&mut self) {
        if !self.taken {
            self.link.engine.borrow_mut().abandon(self.slot);
        }
    }
}

impl<R> fmt::Debug for Request<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Request({})", self.link.engine.borrow().call(self.slot))
    }
}

impl World {
    /// Waits for every request, and gives their results in the same order.
    ///
    /// Any wait drives all open operations, so requests of different types lose nothing by being
    /// waited for one after another.
    #[doc(alias = "waitAllRequests")]
    pub fn wait_all<R>(&self, requests: impl IntoIterator<Item = Request<R>>) -> Result<Vec<R>> {
        // A lazy iterator must start them all before the first wait.
        let requests: Vec<_> = requests.into_iter().collect();
        requests.into_iter().map(Request::wait).collect()
    }

    /// Waits until at least one request has ended. Takes those that have out of the slice, and
    /// gives each one's position and result. Gives none if the slice holds no request.
    ///
    /// A request that has failed gives its error in a call of its own, so no result is lost.
    ///
    /// ```
    /// # use isofold_core::{Result, Sum};
    /// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
    /// let mut open = [Some(world.all_reduce_one(Sum, 1)?), Some(world.all_reduce_one(Sum, 10)?)];
    /// while open.iter().any(Option::is_some) {
    ///     for (position, sum) in world.wait_some(&mut open)? {
    ///         assert_eq!(sum, [2, 20][position]);
    ///     }
    /// }
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias = "waitSomeRequests")]
    #[track_caller]
    pub fn wait_some<R>(&self, requests: &mut [Option<Request<R>>]) -> Result<Vec<(usize, R)>> {
        let engine = &self.link.engine;
        if requests.iter().flatten().any(|request| !Rc::ptr_eq(&request.link.engine, engine)) {
            return Err(self
                .refuse(&RankCall::internal("wait_some"), "a request comes from another launch"));
        }
        let began = Instant::now();
        engine.borrow_mut().wait_until(|engine| {
            let mut slots = requests.iter().flatten().map(|request| request.slot);
            let first = slots.clone().next();
            first.filter(|_| slots.all(|slot| engine.is_open(slot)))
        })?;

        let mut results = Vec::new();
        for (position, place) in requests.iter_mut().enumerate() {
            let is_ready = |request: &mut Request<R>| {
                let mut engine = engine.borrow_mut();
                !engine.is_open(request.slot)
                    && (results.is_empty() || engine.succeeds(request.slot))
            };
            if let Some(request) = place.take_if(is_ready) {
                if results.is_empty() {
                    request.count_wait(&mut engine.borrow_mut(), began);
                }
                results.push((position, request.wait()?));
            }
        }
        Ok(results)
    }
}
