//! Gets the CUDA source of a kernel's call, and does not run it.

use anyhow::Result;
use isofold::__inspect::{cuda_launch, cuda_reduction};
use isofold::prelude::*;
use isofold::{Domain, Reduction, Terms};

use crate::cases::{Numbers, Sink};

pub(crate) struct Inspector {
    pub(crate) queue: RunQueue,
    /// Of the last call.
    pub(crate) source: String,
}

impl Sink for Inspector {
    fn launch<D: Domain, K: Kernel<Index = D::Index>>(
        &mut self,
        domain: D,
        kernel: K,
    ) -> Result<()> {
        self.source = cuda_launch(&self.queue, domain, kernel)?;
        Ok(())
    }

    fn reduce<D, T: Terms<D>, R: Reduction<T::Term, Output: Numbers>>(
        &mut self,
        operator: R,
        domain: D,
        terms: T,
    ) -> Result<()> {
        self.source = cuda_reduction(&self.queue, operator, domain, terms)?;
        Ok(())
    }
}
