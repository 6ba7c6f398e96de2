//! Queues a case's kernel, by isofold or by hand.

use anyhow::Result;
use isofold::prelude::*;
use isofold::{Domain, Language, RawArgument, RawKernel, Reduction, Terms};

use crate::cases::{Numbers, Peer, Shape, Sink};

pub(crate) struct ByIsofold {
    reducer: Reducer,
    /// Where a reduction's numbers go. With none, nothing waits for them.
    results: Option<Vec<f64>>,
}

impl ByIsofold {
    pub(crate) fn new(queue: &RunQueue) -> Result<Self> {
        Ok(Self { reducer: Reducer::new(queue)?, results: None })
    }

    /// The numbers that `call` reduces to, which for a launch are none.
    pub(crate) fn results_of(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<f64>> {
        self.results = Some(Vec::new());
        call(self)?;
        Ok(self.results.take().unwrap_or_default())
    }
}

impl Sink for ByIsofold {
    fn launch<D: Domain, K: Kernel<Index = D::Index>>(
        &mut self,
        domain: D,
        kernel: K,
    ) -> Result<()> {
        Ok(self.reducer.queue().launch(domain, kernel)?)
    }

    fn reduce<D, T: Terms<D>, R: Reduction<T::Term, Output: Numbers>>(
        &mut self,
        operator: R,
        domain: D,
        terms: T,
    ) -> Result<()> {
        let pending = self.reducer.reduce(operator, domain, terms)?;
        if let Some(results) = &mut self.results {
            *results = pending.wait()?.numbers();
        }
        Ok(())
    }
}

pub(crate) struct ByHand<'a, A> {
    peer: &'a Peer<A>,
    kernel: RawKernel,
    partials: NumArray<f64>,
    finished: NumArray<u32>,
    /// Pinned, as a reducer's result is.
    results: NumArray<f64>,
}

impl<'a, A> ByHand<'a, A> {
    pub(crate) fn new(queue: &RunQueue, peer: &'a Peer<A>) -> Result<Self> {
        let most_blocks = peer.shapes.iter().map(|shape| shape.blocks[0]).max().unwrap_or(0);
        Ok(Self {
            peer,
            kernel: RawKernel::new(queue, Language::Cuda, peer.source, peer.entry)?,
            partials: NumArray::zeros(queue, peer.results * most_blocks)?,
            finished: NumArray::zeros(queue, 1)?,
            results: NumArray::zeros_in(queue, peer.results, MemoryKind::Pinned)?,
        })
    }

    /// Launches the peer in its shape of this number, on arrays of the size that it was made for.
    pub(crate) fn launch(&mut self, arrays: &mut A, shape: usize) -> Result<()> {
        let Shape { blocks, threads } = self.peer.shapes[shape];
        let mut arguments = (self.peer.arguments)(arrays);
        if self.peer.results > 0 {
            arguments.extend([
                RawArgument::output(&mut self.partials),
                RawArgument::output(&mut self.finished),
                RawArgument::output(&mut self.results),
            ]);
        }
        // SAFETY: each case lists its entry's arguments in order, with the counts of those same
        // arrays, and a thread past the count does nothing. A thread writes only its own elements,
        // and `partials` has room for the blocks of every shape.
        unsafe { self.kernel.launch(blocks, threads, &arguments)? };
        Ok(())
    }

    /// The numbers that a launch reduces to.
    pub(crate) fn results_of(&mut self, arrays: &mut A, shape: usize) -> Result<Vec<f64>> {
        self.results.fill(f64::NAN)?;
        self.launch(arrays, shape)?;
        Ok(self.results.to_vec()?)
    }
}
