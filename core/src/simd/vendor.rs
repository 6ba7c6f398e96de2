//! Tells Intel's processors from others, since the same instructions are fastest in different loops.

use std::sync::LazyLock;

static IS_INTEL: LazyLock<bool> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    return raw_cpuid::CpuId::new().get_vendor_info().is_some_and(|v| v.as_str() == "GenuineIntel");
    #[cfg(not(target_arch = "x86_64"))]
    false
});

/// It only chooses between loops that give the same result.
#[inline(always)]
pub(crate) fn is_intel() -> bool {
    #[cfg(test)]
    if let Some(super::forced::SimdLevel::OtherVendor(_)) = super::forced::level() {
        return !*IS_INTEL;
    }
    *IS_INTEL
}
