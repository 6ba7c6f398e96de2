//! Lets the processor say whether any of a run of additions has rounded.
//!
//! AVX-512 can hide one instruction's rounding from the thread's "inexact" flag. So the steps that
//! are meant to round are hidden, and the flag checks all the others at no cost. They are written
//! in assembly, which the compiler keeps in order with the reads of the flag.

#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::Watch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use elsewhere::Watch;

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::asm;
    use std::arch::x86_64::{__m512d, _mm512_set1_pd};

    use bytemuck::{Pod, cast};
    use pulp::Simd;

    use crate::simd::mode::register;

    const INEXACT: register::Bits = 1 << 5;

    /// Proof of AVX-512. The flag is clear when it starts, and as it was when it is dropped.
    pub(crate) struct Watch {
        found: register::Bits,
    }

    impl Watch {
        #[inline(always)]
        pub(crate) fn start<S: Simd>(_: S) -> Option<Self> {
            if !crate::simd::is::<S, pulp::x86::V4>() {
                return None;
            }
            let watch = Self { found: register::read() };
            watch.set(watch.found & !INEXACT);
            Some(watch)
        }

        /// Adds `term` to `sum`, and gives the part of it that `sum` could not hold.
        ///
        /// Levels take turns `on_multiplier`, which some processors have beside their adders.
        #[inline(always)]
        pub(crate) fn split<V: Pod>(&self, sum: &mut V, term: V, on_multiplier: bool) -> V {
            // SAFETY: a `Watch` is made only from pulp's proof of AVX-512.
            let (after, rest) = unsafe { split(cast(*sum), cast(term), on_multiplier) };
            *sum = cast(after);
            cast(rest)
        }

        /// An addition that is not meant to round.
        #[inline(always)]
        pub(crate) fn add<V: Pod>(&self, sum: &mut V, term: V) {
            // SAFETY: as above.
            *sum = cast(unsafe { add(cast(*sum), cast(term)) });
        }

        /// Whether anything has been lost since the last call.
        #[inline(always)]
        pub(crate) fn take_rounded(&self) -> bool {
            let rounded = register::read() & INEXACT != 0;
            if rounded {
                self.set(self.found & !INEXACT);
            }
            rounded
        }

        #[inline(always)]
        fn set(&self, mode: register::Bits) {
            // SAFETY: this differs from the mode that was found only in a status flag.
            unsafe { register::write(mode) };
        }
    }

    impl Drop for Watch {
        #[inline(always)]
        fn drop(&mut self) {
            self.set(self.found);
        }
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn split(mut sum: __m512d, term: __m512d, on_multiplier: bool) -> (__m512d, __m512d) {
        let after;
        macro_rules! split_with {
            ($last:literal) => {
                asm!(
                    "vaddpd {after}, {sum}, {term}, {{rn-sae}}",
                    "vfnmadd213pd {sum}, {one}, {after}",
                    $last,
                    after = out(zmm_reg) after,
                    sum = inout(zmm_reg) sum,
                    term = in(zmm_reg) term,
                    one = in(zmm_reg) _mm512_set1_pd(1.0),
                    options(nomem, nostack),
                )
            };
        }
        // SAFETY: these only compute in registers.
        unsafe {
            if on_multiplier {
                split_with!("vfnmadd213pd {sum}, {one}, {term}");
            } else {
                split_with!("vsubpd {sum}, {term}, {sum}");
            }
        }
        (after, sum)
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn add(mut sum: __m512d, term: __m512d) -> __m512d {
        // SAFETY: this only computes in registers.
        unsafe {
            asm!("vaddpd {0}, {0}, {1}", inout(zmm_reg) sum, in(zmm_reg) term, options(nomem, nostack));
        }
        sum
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod elsewhere {
    pub(crate) enum Watch {}

    impl Watch {
        #[inline(always)]
        pub(crate) fn start<S>(_: S) -> Option<Self> {
            None
        }

        pub(crate) fn split<V>(&self, _: &mut V, _: V, _: bool) -> V {
            match *self {}
        }

        pub(crate) fn add<V>(&self, _: &mut V, _: V) {
            match *self {}
        }

        pub(crate) fn take_rounded(&self) -> bool {
            match *self {}
        }
    }
}
