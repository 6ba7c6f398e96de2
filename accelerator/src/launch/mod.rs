//! The plain launch: each index runs once, and its term is dropped.

mod store;

use isofold_core::Result;
use isofold_profile::Activity;

pub(crate) use self::store::store;
use crate::backend::host::Threads;
use crate::backend::{Geometry, Module, Target};
use crate::program::{Parameters, ProgramKey, ProgramText, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::scatter::{self, ScatterTargets, Scatters};
use crate::terms::kernel::call::Entry;
use crate::terms::kernel::parameter::Parameter;
use crate::terms::{self, Algorithm, DeviceTerms, HostTerms, Positions};
use crate::tuning::{CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP};
use crate::{Domain, Kernel, RunQueue, Terms};

/// The widest grid that every driver takes. Threads of a larger launch, which is not narrow, loop.
const MOST_GPU_THREADS: usize = 1 << 31;

impl RunQueue {
    /// Runs a [`kernel`](crate::kernel) once for each index of the [`Domain`].
    ///
    /// A domain that does not fit an output is an error, and nothing runs. A fault in the kernel
    /// ends only that index's work. The host reports it from this call, and a device from the next
    /// call that waits for the queue, or for another that has used the kernel's outputs. What the
    /// kernel returns is dropped: a [`Reducer`](crate::Reducer) folds it.
    ///
    /// A kernel that [scatters](crate::Scatter) sums of floats waits for the device once.
    #[doc(alias = "RunCommand", alias = "parallel_for")]
    pub fn launch<D: Domain, K: Kernel<Index = D::Index>>(
        &self,
        domain: D,
        kernel: K,
    ) -> Result<()> {
        let terms = kernel.supply(&domain, self)?;
        if const { ParametersOf::<K>::SCATTERS == 0 } {
            return terms::run(self, &terms, Launch(self));
        }
        let mut targets = ScatterTargets::default();
        ParametersOf::<K>::targets(kernel.arguments(), &mut |target| targets.push(target));
        terms::run(self, &terms, Scatters { queue: self, targets })
    }
}

pub(crate) type ParametersOf<K> = <<K as Kernel>::Entry as Entry>::Parameters;

struct Launch<'a>(&'a RunQueue);

impl<T> Algorithm<T> for Launch<'_> {
    type Output = ();

    const ACTIVITY: Activity = Activity::Kernel;

    fn name() -> String {
        "launch".into()
    }

    fn on_host(self, threads: &Threads, terms: &impl HostTerms<T>) -> Result<()> {
        // SAFETY: the runs lie below the count, and do not overlap.
        let work: &(dyn Fn(_) -> _ + Sync) = &|run| unsafe { terms.run(run, &[]) };
        threads.for_each_run(terms.count(), terms.cost(), work)
    }

    fn on_device(self, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
        on_device(self.0, terms, label)
    }
}

/// Runs the terms for their effects, on an OpenCL or CUDA queue.
pub(crate) fn on_device(queue: &RunQueue, terms: &dyn DeviceTerms, label: Label) -> Result<()> {
    let target = queue.device().target()?;
    let positions = Positions::in_any_order(terms, target);
    let (count, tiles) = (positions.count(), positions.tile_groups());
    let geometry = geometry(queue, target, count);
    let geometry =
        geometry.map(|linear| Geometry { groups: tiles.unwrap_or(linear.groups), ..linear });
    // SAFETY: the skeleton runs each position once, which is all that `DeviceTerms` asks.
    unsafe { queue.run_program(&positions, &mut EachPosition { count, geometry }, label) }
}

/// The threads for so many positions in row-major order, if there are any.
pub(crate) fn geometry(queue: &RunQueue, target: Target, count: usize) -> Option<Geometry> {
    let groups = if target.cpu_shaped {
        let most = queue.device().compute_units() * CPU_GROUPS_PER_UNIT;
        count.div_ceil(CPU_POSITIONS_PER_GROUP).min(most)
    } else {
        count.min(MOST_GPU_THREADS).div_ceil(target.group_size)
    };
    (count > 0).then(|| Geometry::linear(groups, target.group_size))
}

/// The entry point, which takes `count`, and starts at the position that `skipped` gives.
pub(crate) fn code(skipped: &str) -> String {
    format!("#define SKIPPED {skipped}\n{}", include_str!("launch.h"))
}

/// The program for a device of this target.
pub(crate) fn text(terms: &dyn DeviceTerms, target: Target, scatters: usize) -> String {
    if scatters > 0 {
        return ProgramText::new(&Positions::row_major(terms), &scatter::unbound(scatters), target)
            .text;
    }
    ProgramText::new(&Positions::in_any_order(terms, target), &EachPosition::default(), target).text
}

/// The program that takes any arguments of these types, on any device.
pub(crate) fn general_text(terms: &dyn DeviceTerms, scatters: usize) -> String {
    let skeleton: &dyn Skeleton =
        if scatters > 0 { &scatter::unbound(scatters) } else { &EachPosition::default() };
    ProgramText::for_any_target(&Positions::general(terms), skeleton).text
}

#[derive(Default)]
struct EachPosition {
    count: usize,
    geometry: Option<Geometry>,
}

impl Skeleton for EachPosition {
    fn key(&self) -> ProgramKey {
        ProgramKey::of::<Self>()
    }

    fn text(&self) -> SkeletonText {
        SkeletonText { code: code("0"), ..SkeletonText::default() }
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        Ok([self.geometry, None])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        list.size("count", self.count);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Limits;
    use crate::program::Footprint;
    use crate::terms::Supply;
    use crate::{Constant, Language, NumArray, Runner, kernel};

    const TABLE: [f64; 5] = [1.0, 2.0, 3.0, 5.0, 8.0];

    #[kernel]
    fn look_up(i: usize, out: &mut f64, weights: &[f64; 3], shift: [f64; 2]) {
        *out = TABLE[i] * weights[i] + shift[1];
    }

    #[test]
    fn opencl_counts_tables_as_constants_and_offsets_as_arguments() -> Result<()> {
        let queue = Runner::host()?.queue()?;
        let (mut out, weights) =
            (NumArray::<f64>::zeros(&queue, 3)?, Constant::new(&queue, &[0.0; 3])?);
        let (call, domain) = (look_up(&mut out, &weights, [0.0; 2]), 0..3);
        let supply = call.supply(&domain, &queue)?;
        let (terms, target) =
            (supply.on_device()?, Target { language: Language::OpenCl, ..Target::CUDA });
        let footprint =
            Footprint::of(&Positions::general(&terms), &EachPosition::default(), target);
        let excess = |argument_bytes, constants| {
            let excess = footprint.excess(Limits { argument_bytes, constants: Some(constants) });
            excess.map_or(String::new(), |error| error.to_string())
        };
        // The fault record takes 24, the range 16, `out` 24, the constant 8, `shift` 16, the count 8.
        assert_eq!(excess(96, (2, 64)), "");
        assert!(excess(95, (2, 64)).contains("96 bytes of arguments"));
        assert!(excess(96, (1, 64)).contains("2 constants and constant tables"));
        assert!(excess(96, (2, 63)).contains("64 bytes of constants"));
        Ok(())
    }
}
