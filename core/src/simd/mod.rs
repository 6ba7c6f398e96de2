//! Runs a loop with the best SIMD that the processor has.

pub(crate) mod extreme;
#[cfg(test)]
pub(crate) mod forced;
pub(crate) mod mode;
pub(crate) mod plain;
mod vector;

use std::hint::black_box;

use pulp::{Arch, WithSimd};

use mode::StandardMode;

/// Runs `work` on the widest vectors, in the standard floating-point mode.
#[inline(always)]
pub(crate) fn dispatch<W: WithSimd>(work: W) -> W::Output {
    let _mode = StandardMode::enter();
    // The black boxes keep the arithmetic between the two changes of mode.
    let work = black_box(work);
    #[cfg(test)]
    if let Some(level) = forced::level() {
        return black_box(level.dispatch(work));
    }
    black_box(Arch::new().dispatch(work))
}

/// Runs `work`, compiled for the widest vectors as far as it is inlined.
#[inline(always)]
pub fn vectorize<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(test)]
    if let Some(forced::Level::Native(arch)) = forced::level() {
        return arch.dispatch(work);
    }
    Arch::new().dispatch(work)
}

/// Splits off the terms before the first cache line, since a load that spans two costs double.
#[inline(always)]
pub(crate) fn split_at_line<T>(terms: &[T]) -> (&[T], &[T]) {
    terms.split_at(terms.as_ptr().align_offset(64).min(terms.len()))
}
