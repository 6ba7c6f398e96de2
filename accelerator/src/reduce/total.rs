//! Reductions over the terms of all the ranks.

use isofold_core::{Ranks, Reduction, Result};

use super::Reducer;
use crate::Terms;
use crate::terms::IntoTerms;

impl Reducer {
    /// Reduces the terms of all the ranks of a `World`, and gives each the result. It is collective,
    /// and blocks. Only partials are sent, so the bits do not depend on the split.
    ///
    /// Give `MinLoc` and `MaxLoc` global ids.
    #[doc(alias = "computeMinMaxSum", alias = "global_sum")]
    #[track_caller]
    pub fn total<D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        world: &impl Ranks,
        operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<R::Output> {
        if world.is_alone() {
            return self.reduce(operator, domain, terms)?.wait();
        }
        world.total::<S::Term, R>(self.partial(operator, domain, terms)?.wait()?)
    }

    /// As [`total`](Self::total), but gives a `Request` at once, waiting for neither the device nor
    /// the other ranks. Every rank must use this form.
    ///
    /// Once the device is done, the partial is sent by a wait, test or `progress`, or by a start
    /// while a dropped request is open. A fault in the terms fails that call and all the rank's
    /// later ones, since the others wait for it.
    #[track_caller]
    pub fn start_total<W: Ranks, D, S: Terms<D>, R: Reduction<S::Term>>(
        &mut self,
        world: &W,
        operator: R,
        domain: D,
        terms: impl IntoTerms<D, S>,
    ) -> Result<W::Request<R::Output>> {
        world.start_total::<S::Term, R>(self.partial(operator, domain, terms)?)
    }
}
