//! Runs a loop with the best SIMD that the processor has.

pub(crate) mod extreme;
#[cfg(test)]
pub(crate) mod forced;
pub(crate) mod load;
pub(crate) mod mode;
pub(crate) mod named;
pub(crate) mod plain;
mod vector;
pub(crate) mod vendor;
pub(crate) mod watch;

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use pulp::{Arch, Simd, WithSimd};

use mode::StandardMode;

/// Runs `work` on the widest vectors, in the standard floating-point mode.
#[inline(always)]
pub(crate) fn dispatch<W: WithSimd>(work: W) -> W::Output {
    in_standard_mode(work, dispatch_in_any_mode)
}

/// Runs `work` with rounding to nearest and subnormal numbers, whatever mode the thread has.
#[inline(always)]
pub fn in_standard_mode<T, R>(input: T, work: impl FnOnce(T) -> R) -> R {
    let _mode = StandardMode::enter();
    // The black boxes keep the arithmetic between the two changes of mode.
    black_box(work(black_box(input)))
}

/// As [`in_standard_mode`], and puts the thread's exception flags back too, for callers that read them.
#[inline(always)]
pub fn keeping_flags<R>(work: impl FnOnce() -> R) -> R {
    let _flags = mode::KeptFlags::keep();
    in_standard_mode(work, |work| work())
}

#[inline(always)]
fn dispatch_in_any_mode<W: WithSimd>(work: W) -> W::Output {
    #[cfg(test)]
    if let Some(level) = forced::level() {
        return level.dispatch(work);
    }
    widest().dispatch(work)
}

/// Runs `work`, compiled for the widest vectors as far as it is inlined.
#[inline(always)]
pub fn vectorize<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(test)]
    if let Some(forced::SimdLevel::Native(arch) | forced::SimdLevel::OtherVendor(arch)) =
        forced::level()
    {
        return arch.dispatch(work);
    }
    widest().dispatch(work)
}

static STOPS_AT_AVX2: AtomicBool = AtomicBool::new(false);

/// Lets a benchmark time the AVX2 loops on a processor that has wider ones.
pub fn stop_at_avx2() {
    STOPS_AT_AVX2.store(true, Relaxed);
}

#[inline(always)]
fn widest() -> Arch {
    vendor::detect();
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) if STOPS_AT_AVX2.load(Relaxed) => Arch::V3(*simd),
        arch => arch,
    }
}

/// Whether `S` is the instruction set `Named`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn is<S: Simd, Named: Simd>() -> bool {
    std::any::TypeId::of::<S>() == std::any::TypeId::of::<Named>()
}

/// Splits off the terms before the first cache line, since a load that spans two costs double.
#[inline(always)]
pub(crate) fn split_at_line<T>(terms: &[T]) -> (&[T], &[T]) {
    terms.split_at(terms.as_ptr().align_offset(64).min(terms.len()))
}

/// Whether a loop that reads in order gains by prefetching. AMD's AVX-512 loses.
#[inline(always)]
pub(crate) fn gains_by_prefetching<S: Simd>() -> bool {
    S::F64_LANES == 4 || S::F64_LANES == 8 && vendor::is_intel()
}

/// Asks for the cache lines of `len` items. The address need not be valid.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(address: *const T, len: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..(len * size_of::<T>()).div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and no address makes it fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast::<i8>().wrapping_add(64 * line)) };
    }
}

/// Keeps the other side of a branch on the straight path of a loop.
#[cold]
#[inline(always)]
pub fn unlikely() {}
