//! Lets tests choose the vectors: each kind that the machine has, and the other widths emulated.

use std::cell::Cell;

use pulp::{Arch, Scalar128b, Scalar256b, Scalar512b, Simd, WithSimd};

#[derive(Clone, Copy, Debug)]
pub(crate) enum SimdLevel {
    Native(Arch),
    /// With the loops for Intel on any other processor, and the reverse.
    OtherVendor(Arch),
    TwoLanes,
    FourLanes,
    EightLanes,
}

thread_local!(static FORCED: Cell<Option<SimdLevel>> = const { Cell::new(None) });

pub(super) fn level() -> Option<SimdLevel> {
    FORCED.get()
}

impl SimdLevel {
    #[inline(always)]
    pub(super) fn dispatch<W: WithSimd>(self, work: W) -> W::Output {
        match self {
            Self::Native(arch) | Self::OtherVendor(arch) => arch.dispatch(work),
            Self::TwoLanes => Scalar128b.vectorize(work),
            Self::FourLanes => Scalar256b.vectorize(work),
            Self::EightLanes => Scalar512b.vectorize(work),
        }
    }
}

pub(crate) fn on_every_level(mut test: impl FnMut(SimdLevel)) {
    use SimdLevel::{EightLanes, FourLanes, Native, OtherVendor, TwoLanes};

    let vectors = [
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Arch::V3),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(Arch::V4),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(Arch::Neon),
    ];
    super::vendor::detect();
    let native = vectors.into_iter().flatten().flat_map(|arch| [Native(arch), OtherVendor(arch)]);
    for level in native.chain([Native(Arch::Scalar), TwoLanes, FourLanes, EightLanes]) {
        FORCED.set(Some(level));
        test(level);
    }
    FORCED.set(None);
}
