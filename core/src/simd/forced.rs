//! Lets tests choose the vectors: each kind that the machine has, and the other widths emulated.

use std::cell::Cell;

use pulp::{Arch, Scalar128b, Scalar256b, Scalar512b, Simd, WithSimd};

#[derive(Clone, Copy, Debug)]
pub(crate) enum SimdLevel {
    Native(Arch),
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
            Self::Native(arch) => arch.dispatch(work),
            Self::TwoLanes => Scalar128b.vectorize(work),
            Self::FourLanes => Scalar256b.vectorize(work),
            Self::EightLanes => Scalar512b.vectorize(work),
        }
    }
}

pub(crate) fn on_every_level(mut test: impl FnMut(SimdLevel)) {
    let native = [
        Some(Arch::Scalar),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Arch::V3),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(Arch::V4),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(Arch::Neon),
    ];
    let emulated = [SimdLevel::TwoLanes, SimdLevel::FourLanes, SimdLevel::EightLanes];
    for level in native.into_iter().flatten().map(SimdLevel::Native).chain(emulated) {
        FORCED.set(Some(level));
        test(level);
    }
    FORCED.set(None);
}
