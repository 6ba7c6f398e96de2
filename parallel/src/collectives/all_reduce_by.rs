//! All-reduce by an operator that is chosen at run time.

use std::any::type_name;

use isofold_core::internal::{Unqualified, WithOperator};
use isofold_core::{AnyOperator, Element, Reduction, Result};

use crate::call::RankCall;
use crate::{OperationKind, Request, World};

impl World {
    /// [`all_reduce`](Self::all_reduce) by an operator that is chosen at run time. `And`, `Or` or
    /// `Xor` of anything but integers is an error.
    ///
    /// ```
    /// # use isofold_core::{AnyOperator, Result};
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// for (operator, expected) in [(AnyOperator::Max, 4), (AnyOperator::Or, 7)] {
    ///     assert_eq!(world.all_reduce_by(operator, vec![1 << world.rank()])?.wait()?, [expected]);
    /// }
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn all_reduce_by<T: Element>(
        &self,
        operator: AnyOperator,
        values: Vec<T>,
    ) -> Result<Request<Vec<T>>> {
        self.dispatch(operator, values)
    }

    /// [`all_reduce_into`](Self::all_reduce_into) by an operator that is chosen at run time.
    #[track_caller]
    pub fn all_reduce_by_into<T: Element>(
        &self,
        operator: AnyOperator,
        values: Vec<T>,
        results: Vec<T>,
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        self.dispatch(operator, (values, results))
    }

    #[track_caller]
    fn dispatch<T: Element, B>(&self, operator: AnyOperator, buffers: B) -> Result<Request<B>>
    where
        for<'a> Start<'a, B>: WithOperator<T, Output = Result<Request<B>>>,
    {
        let call = RankCall::new(OperationKind::AllReduce);
        operator.dispatch(Start { world: self, call, buffers }).unwrap_or_else(|| {
            let element = Unqualified(type_name::<T>());
            Err(self
                .refuse(&call, format_args!("{operator:?} reduces integers, and not {element}")))
        })
    }
}

struct Start<'a, B> {
    world: &'a World,
    call: RankCall,
    buffers: B,
}

impl<T: Element> WithOperator<T> for Start<'_, Vec<T>> {
    type Output = Result<Request<Vec<T>>>;

    fn with<O: Reduction<T, Output = T>>(self, operator: O) -> Self::Output {
        self.world.all_reduce_as(self.call, operator, self.buffers)
    }
}

impl<T: Element> WithOperator<T> for Start<'_, (Vec<T>, Vec<T>)> {
    type Output = Result<Request<(Vec<T>, Vec<T>)>>;

    fn with<O: Reduction<T, Output = T>>(self, operator: O) -> Self::Output {
        self.world.all_reduce_into_as(self.call, operator, self.buffers.0, self.buffers.1)
    }
}
