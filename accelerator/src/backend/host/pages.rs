//! Huge pages for large arrays, which many Linux systems give only to those who ask.

#[cfg(any(target_os = "linux", feature = "opencl"))]
pub(crate) const HUGE_PAGE: usize = 2 << 20;

#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge(first: *mut u8, bytes: usize) {
    use std::ffi::{c_int, c_void};

    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(address: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }

    let before = first.align_offset(HUGE_PAGE);
    let whole_pages = bytes.saturating_sub(before) / HUGE_PAGE;
    if whole_pages > 0 {
        // SAFETY: this advice changes no contents, and a refusal does no harm.
        unsafe {
            madvise(first.wrapping_add(before).cast(), whole_pages * HUGE_PAGE, MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge(_: *mut u8, _: usize) {}
