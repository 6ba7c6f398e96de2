//! Tells Intel's processors from others, since the same instructions are fastest in different loops.

use std::sync::OnceLock;

static IS_INTEL: OnceLock<bool> = OnceLock::new();

/// It runs before a loop is dispatched, because a call from inside would spill the loop's sums.
#[inline(always)]
pub(super) fn detect() {
    #[cfg(target_arch = "x86_64")]
    IS_INTEL.get_or_init(|| {
        let vendor = raw_cpuid::CpuId::new().get_vendor_info();
        vendor.is_some_and(|vendor| vendor.as_str() == "GenuineIntel")
    });
}

/// For a loop that has been dispatched. The answer never changes a result.
#[inline(always)]
pub(crate) fn is_intel() -> bool {
    let is_intel = IS_INTEL.get() == Some(&true);
    #[cfg(test)]
    if let Some(super::forced::SimdLevel::OtherVendor(_)) = super::forced::level() {
        return !is_intel;
    }
    is_intel
}
