//! Where a launch or a reduction checks a kernel's arguments, and hands it to a back end.

use std::ops::Range;

use isofold_core::internal::Ids;
use isofold_core::{Reduction, Result};

use super::call::{Entry, Erased, Kernel};
use super::device::{self, Indexing, MOST_SCALARS};
use super::domain::{Domain, Region};
use super::host::Prepared;
use super::layout::Form;
use super::parameter::Slot;
use crate::constant::require_constant_room;
use crate::reducer::{Fold, Folded, Terms};
use crate::{RunQueue, invalid};

type Work<'a> = &'a (dyn Fn(Range<usize>) -> Result<()> + Sync);

impl RunQueue {
    /// Runs a [`kernel`](crate::kernel) once for each index of the [`Domain`].
    ///
    /// A domain that does not fit an output is an error, and nothing runs. A fault in the kernel
    /// ends only that index's work. The host reports it from this call, and a device from the next
    /// call that waits for the queue. What the kernel returns is dropped: a
    /// [`Reducer`](crate::Reducer) folds it.
    #[doc(alias = "RunCommand", alias = "parallel_for")]
    pub fn launch<D: Domain, K: Kernel<Index = D::Index>>(
        &self,
        domain: D,
        kernel: K,
    ) -> Result<()> {
        let (region, cost) = check(self, domain.region(), &kernel)?;
        let Some(threads) = self.host_threads() else {
            return launch_on_device(self, &region, &kernel);
        };
        let prepared = Prepared::<K::Entry, D>::new(self, region, &kernel)?;
        // SAFETY: the runs are inside the region and do not overlap, and the kernel is still here.
        let work: Work<'_> = &|run| unsafe { prepared.run(run) };
        threads.for_each_run(region.count, cost, work)
    }
}

fn launch_on_device(queue: &RunQueue, region: &Region<'_>, kernel: &dyn Erased) -> Result<()> {
    let indexing = Indexing::of(region);
    // SAFETY: the key decides the source, `bind` follows it, `check` has fitted the outputs, and
    // the translation checks every other access.
    unsafe {
        queue.launch_source(
            indexing.key(kernel),
            region.count,
            || device::source(kernel, indexing, false),
            |arguments| device::bind(kernel, region, arguments),
        )
    }
}

#[diagnostic::do_not_recommend]
impl<D: Domain, K: Kernel<Index = D::Index>> Terms<D> for K {
    type Term = K::Term;

    fn fold<R: Reduction<K::Term>>(
        self,
        domain: D,
        fold: Fold<'_, K::Term, R>,
    ) -> Result<Folded<K::Term, R>> {
        const {
            let depth = K::Entry::TUPLE_DEPTH;
            assert!(depth <= 1, "a reducer takes no nested tuples from a kernel: return one tuple");
        }
        let queue = fold.queue();
        let (region, cost) = check(queue, domain.region(), &self)?;
        if queue.host_threads().is_none() {
            return fold_on_device(fold, &region, &self);
        }
        let ids = match (region.list, region.rank) {
            (Some(list), _) => Ids::Listed(bytemuck::cast_slice(list.indices())),
            (None, 1) => Ids::From(region.start[0] as u64),
            (None, _) => Ids::From(0),
        };
        let prepared = Prepared::<K::Entry, D>::new(queue, region, &self)?;
        // SAFETY: the blocks are inside the region and do not overlap, and the kernel is still
        // here. `compute` writes every term unless it fails.
        unsafe {
            fold.on_host(region.count, cost, ids, &|block, terms| prepared.compute(block, terms))
        }
    }
}

fn fold_on_device<T: Copy + Send + Sync + 'static, R: Reduction<T>>(
    fold: Fold<'_, T, R>,
    region: &Region<'_>,
    kernel: &dyn Erased,
) -> Result<Folded<T, R>> {
    let indexing = Indexing::of(region);
    // SAFETY: as in `launch_on_device`.
    unsafe {
        fold.on_device(
            indexing.key(kernel),
            region.count,
            || device::source(kernel, indexing, true),
            |arguments| device::bind(kernel, region, arguments),
        )
    }
}

/// Makes the checks that every back end shares. Also gives what one index costs, in bytes.
fn check<'a>(
    queue: &RunQueue,
    region: Result<Region<'a>>,
    kernel: &dyn Erased,
) -> Result<(Region<'a>, usize)> {
    let checked = region.and_then(|mut region| {
        let (mut cost, mut constant_bytes, mut in_place) = (kernel.weight(), 0, false);
        kernel.slots(&mut |slot| match slot {
            Slot::Array(fit) => {
                fit.extents(&region)?;
                fit.array.span.block_on(queue)?;
                in_place |= matches!(fit.form, Form::InPlace(_));
                match (fit.array.constant, fit.form) {
                    (Some(_), _) => constant_bytes += fit.array.element_bytes,
                    (None, Form::Whole) => {}
                    (None, Form::OwnRow) => cost += fit.bytes_from(region.rank),
                    (None, _) => cost += fit.item_bytes,
                }
                Ok(())
            }
            Slot::Value(value) if value.bytes <= MOST_SCALARS => Ok(()),
            Slot::Value(value) => {
                let mut scalars = 0;
                (value.scalars)(&mut |_| scalars += 1);
                if scalars <= MOST_SCALARS {
                    return Ok(());
                }
                Err(invalid(format!(
                    "the value `{}` holds {scalars} numbers, and the limit is {MOST_SCALARS}; \
                     pass a reference to a Constant",
                    value.name
                )))
            }
        })?;
        require_constant_room(format_args!("it"), constant_bytes)?;
        if let Some(list) = region.list {
            list.span().block_on(queue)?;
            if in_place {
                // A device's is made here too, since nothing can be copied while binding.
                let members = list.members()?;
                if queue.host_threads().is_some() {
                    region.members = members.view().on_host(queue)?;
                }
            }
        }
        Ok((region, cost))
    });
    checked.map_err(|error| kernel.blame(error))
}
