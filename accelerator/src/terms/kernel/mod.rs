//! A kernel's call as terms: the checks of its arguments, which every back end shares.

pub(crate) mod argument;
pub(crate) mod call;
mod device;
mod fit;
mod host;
pub(crate) mod parameter;
mod per_type;
pub(crate) mod scatter;

use std::marker::PhantomData;

use isofold_core::Result;

use self::call::{Erased, Kernel};
use self::device::{DeviceCall, MOST_SCALARS};
use self::fit::Reach;
use self::host::HostCall;
use self::parameter::Slot;
use super::{DeviceTerms, Domain, Effect, HostTerms, Region, Supply, Terms};
use crate::constant::require_constant_room;
use crate::program::too_many_locals;
use crate::scatter::MOST_SCATTERS;
use crate::{NumArray, RunQueue, invalid};

#[diagnostic::do_not_recommend]
impl<D: Domain, K: Kernel<Index = D::Index>> Terms<D> for K {
    type Term = K::Term;

    fn supply<'a>(&'a self, domain: &'a D, queue: &RunQueue) -> Result<impl Supply<K::Term>> {
        let checked = domain.region().and_then(|region| CheckedRegion::new(queue, region, self));
        let checked = checked.map_err(|error| self.blame(error))?;
        Ok(CheckedCall::<K, D> { kernel: self, checked, domain: PhantomData })
    }
}

struct CheckedCall<'a, K, D> {
    kernel: &'a K,
    checked: CheckedRegion<'a>,
    domain: PhantomData<fn() -> D>,
}

impl<K: Kernel, D: Domain> Supply<K::Term> for CheckedCall<'_, K, D> {
    fn name(&self) -> Option<&'static str> {
        Some(self.kernel.name())
    }

    fn bytes(&self) -> usize {
        traffic(self.kernel, &self.checked.region)
    }

    fn region(&self) -> &Region<'_> {
        &self.checked.region
    }

    fn effect(&self) -> Effect {
        self.checked.effect
    }

    fn on_host(&self, queue: &RunQueue) -> Result<impl HostTerms<K::Term>> {
        HostCall::<K::Entry, D>::new(queue, self.checked, self.kernel)
    }

    fn on_device(&self) -> Result<impl DeviceTerms> {
        DeviceCall::new(self.kernel, self.checked)
    }
}

/// A region that fits a kernel's outputs.
#[derive(Clone, Copy)]
struct CheckedRegion<'a> {
    region: Region<'a>,
    /// Which indices are listed, if there is a list and the kernel has an `InPlace`.
    marks: Option<&'a NumArray<u8>>,
    /// What one index costs, in bytes.
    cost: usize,
    effect: Effect,
}

impl<'a> CheckedRegion<'a> {
    fn new(queue: &RunQueue, region: Region<'a>, kernel: &dyn Erased) -> Result<Self> {
        let (mut cost, mut constant_bytes, mut in_place) = (kernel.weight(), 0, false);
        let (mut output, mut scatters) = (None, 0);
        kernel.slots(&mut |slot| match slot {
            Slot::Array(fit) => {
                output = output.or(fit.reach.is_output().then_some(fit.array.name));
                scatters += usize::from(matches!(fit.reach, Reach::Scatter(_)));
                fit.extents(&region)?;
                fit.array.span.block_on(queue)?;
                in_place |= matches!(fit.reach, Reach::InPlace(_));
                constant_bytes += fit.array.constant.map_or(0, |_| fit.array.element_bytes);
                cost += fit.bytes_per_index(region.rank);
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
        region.list.map(|list| list.span().block_on(queue)).transpose()?;
        let marks = region.list.filter(|_| in_place).map(|list| list.marks()).transpose()?;
        Ok(Self { region, marks, cost, effect: effect(output, scatters)? })
    }
}

/// `output` names the first output, if there is one.
fn effect(output: Option<&str>, scatters: usize) -> Result<Effect> {
    match (output, scatters) {
        (None, 0) => Ok(Effect::None),
        (Some(_), 0) => Ok(Effect::Writes),
        (None, ..=MOST_SCATTERS) => Ok(Effect::Scatters),
        (None, _) => {
            Err(invalid(format!("it has {scatters} scatters, and the limit is {MOST_SCATTERS}")))
        }
        (Some(name), _) => Err(invalid(format!(
            "it scatters, so a device may run it again, and it cannot have the output `{name}` too: \
             write that in another kernel, or make it a `Scatter`"
        ))),
    }
}

fn traffic(kernel: &dyn Erased, region: &Region<'_>) -> usize {
    let mut bytes = 0;
    let listed = kernel.slots(&mut |slot| {
        if let Slot::Array(fit) = slot {
            let touched = region.count.saturating_mul(fit.bytes_per_index(region.rank));
            bytes += touched.min(fit.array.span.len());
        }
        Ok(())
    });
    listed.map_or(0, |()| bytes)
}

/// Refuses a kernel whose variables no back end takes.
fn require_local_room(bytes: usize) -> Result<()> {
    /// Several times what a main thread's stack holds.
    const MOST_LOCAL_BYTES: usize = 32 << 20;
    if bytes <= MOST_LOCAL_BYTES { Ok(()) } else { Err(too_many_locals(bytes, MOST_LOCAL_BYTES)) }
}
