//! The terms of a SIMD loop, read as vectors of `f64`: a slice, or the products of two.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use crate::float::BinaryFloat;
use crate::simd::{gains_by_prefetching, load, prefetch};
use crate::tuning::{PREFETCHED_VECTORS, UNCACHED_BYTES};

/// The most components, and so the most independent sums, of any terms.
pub(super) const MOST_SLOTS: usize = 9;

pub(super) trait TermSource: Copy {
    /// The type that each term was rounded to.
    type Float: BinaryFloat;
    /// Term `i` belongs to sum `i % COMPONENTS`. A block starts at component 0.
    const COMPONENTS: usize = 1;
    /// Whether reading a term can round.
    const ROUNDS: bool = false;

    fn len(self) -> usize;

    fn part(self, range: Range<usize>) -> Self;

    fn iter(self) -> impl ExactSizeIterator<Item = Self::Float>;

    fn addresses(self) -> impl AsRef<[*const Self::Float]>;

    /// Reads exactly one vector's worth of terms.
    #[inline(always)]
    fn load<S: Simd>(self, _: S) -> S::f64s {
        widen::<S, _>(self.iter())
    }

    /// Reads at most one vector's worth, with zeros after it.
    fn load_partly<S: Simd>(self, simd: S) -> S::f64s;

    /// The terms before the first aligned vector. A load that spans two cache lines costs double.
    #[inline(always)]
    fn head<S: Simd>(self) -> usize {
        let (first, bytes) = (self.addresses().as_ref()[0], size_of::<Self::Float>());
        if Self::COMPONENTS > 1 {
            0
        } else {
            first.align_offset(S::F64_LANES * bytes).min(self.len())
        }
    }

    /// Whether they probably come from memory.
    #[inline(always)]
    fn is_streamed(self) -> bool {
        self.len() * size_of::<Self::Float>() * self.addresses().as_ref().len() >= UNCACHED_BYTES
    }

    /// Asks for as many terms as these, further on.
    #[inline(always)]
    fn prefetch_ahead<S: Simd>(self) {
        let lead = PREFETCHED_VECTORS * size_of::<S::f64s>();
        for &address in self.addresses().as_ref() {
            prefetch(address.wrapping_byte_add(lead), self.len());
        }
    }

    /// Cuts at aligned places, into blocks of about `len`.
    #[inline(always)]
    fn blocks<S: Simd>(self, len: usize) -> impl Iterator<Item = Self> {
        let mut start = 0;
        let mut end = self.head::<S>();
        std::iter::from_fn(move || {
            end = self.len().min(end + len);
            (start < end).then(|| self.part(std::mem::replace(&mut start, end)..end))
        })
    }
}

/// What levels need of a block of terms.
pub(super) trait Vectors: Copy {
    /// As for [`TermSource`].
    const SUMS: usize = 1;

    /// The independent sums for each of so many levels. Each lane of each keeps to one component.
    #[inline(always)]
    fn slots(levels: usize) -> usize {
        match Self::SUMS {
            1 | 2 if levels <= 2 => 4,
            // More levels leave registers for half as many.
            1 | 2 => 2,
            components => components,
        }
    }

    /// Deals the vectors out to `slots` sums.
    fn deal<S: Simd>(self, simd: S, slots: usize, take: impl FnMut(usize, S::f64s));
}

impl<T: TermSource> Vectors for T {
    const SUMS: usize = T::COMPONENTS;

    /// In turn, and the head to the last.
    #[inline(always)]
    fn deal<S: Simd>(self, simd: S, slots: usize, mut take: impl FnMut(usize, S::f64s)) {
        let (lanes, head) = (S::F64_LANES, self.head::<S>());
        if head > 0 {
            take(slots - 1, self.part(0..head).load_partly(simd));
        }
        let mut rest = self.part(head..self.len());
        let prefetches = gains_by_prefetching::<S>();
        // Two loops, since a branch inside one makes the compiler spill its sums.
        while prefetches && rest.len() >= slots * lanes {
            rest.part(0..slots * lanes).prefetch_ahead::<S>();
            rest = deal_one_each(simd, rest, slots, &mut take);
        }
        while !prefetches && rest.len() >= slots * lanes {
            rest = deal_one_each(simd, rest, slots, &mut take);
        }
        if rest.len() > 0 {
            for slot in 0..slots {
                take(slot, rest.part(rest.len().min(slot * lanes)..rest.len()).load_partly(simd));
            }
        }
    }
}

/// Deals a whole vector to each slot, and gives the terms after those.
#[inline(always)]
fn deal_one_each<S: Simd, T: TermSource>(
    simd: S,
    terms: T,
    slots: usize,
    take: &mut impl FnMut(usize, S::f64s),
) -> T {
    let lanes = S::F64_LANES;
    for slot in 0..slots {
        take(slot, terms.part(slot * lanes..(slot + 1) * lanes).load(simd));
    }
    terms.part(slots * lanes..terms.len())
}

/// Adds all the lanes of four plain sums.
#[inline(always)]
pub(super) fn sum_of_lanes<S: Simd>(simd: S, [a, b, c, d]: [S::f64s; 4]) -> f64 {
    simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)))
}

/// Combines the lanes of sums that were dealt `components` in turn, for one of those.
#[inline(always)]
pub(super) fn of_component<L: Copy>(
    lanes: &[L],
    components: usize,
    component: usize,
    combine: impl Fn(L, L) -> L,
) -> L {
    let mut total = lanes[component];
    for row in 1..lanes.len() / components {
        total = combine(total, lanes[row * components + component]);
    }
    total
}

#[inline(always)]
fn widen<S: Simd, F: BinaryFloat>(terms: impl Iterator<Item = F>) -> S::f64s {
    let mut vector = [S::f64s::zeroed()];
    for (lane, term) in cast_slice_mut::<_, f64>(&mut vector).iter_mut().zip(terms) {
        *lane = term.into();
    }
    vector[0]
}

#[inline(always)]
fn widen_low_half<S: Simd>(narrow: S::f32s) -> S::f64s {
    widen::<S, f32>(cast_slice(&[narrow]).iter().copied())
}

/// The products of two slices of one length.
#[derive(Clone, Copy)]
pub(super) struct Products<'a, F>(&'a [F], &'a [F]);

impl<'a, F> Products<'a, F> {
    #[inline(always)]
    pub(super) fn new(a: &'a [F], b: &'a [F]) -> Self {
        Self(a, &b[..a.len()])
    }
}

macro_rules! terms {
    ($($float:ty: slice { $($slice:tt)* } products { $($products:tt)* })*) => {$(
        impl TermSource for &[$float] {
            type Float = $float;

            #[inline(always)]
            fn len(self) -> usize {
                <[_]>::len(self)
            }

            #[inline(always)]
            fn part(self, range: Range<usize>) -> Self {
                &self[range]
            }

            #[inline(always)]
            fn iter(self) -> impl ExactSizeIterator<Item = $float> {
                <[_]>::iter(self).copied()
            }

            #[inline(always)]
            fn addresses(self) -> impl AsRef<[*const $float]> {
                [self.as_ptr()]
            }

            $($slice)*
        }

        impl TermSource for Products<'_, $float> {
            type Float = $float;
            const ROUNDS: bool = true;

            #[inline(always)]
            fn len(self) -> usize {
                self.0.len()
            }

            #[inline(always)]
            fn part(self, range: Range<usize>) -> Self {
                Self(&self.0[range.clone()], &self.1[range])
            }

            #[inline(always)]
            fn iter(self) -> impl ExactSizeIterator<Item = $float> {
                self.0.iter().zip(self.1).map(|(a, b)| a * b)
            }

            #[inline(always)]
            fn addresses(self) -> impl AsRef<[*const $float]> {
                [self.0.as_ptr(), self.1.as_ptr()]
            }

            $($products)*
        }
    )*};
}

terms! {
    f64: slice {
        #[inline(always)]
        fn load<S: Simd>(self, _: S) -> S::f64s {
            load::whole(self)
        }

        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            load::partly(simd, self)
        }
    } products {
        #[inline(always)]
        fn load<S: Simd>(self, simd: S) -> S::f64s {
            simd.mul_f64s(self.0.load(simd), self.1.load(simd))
        }

        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            simd.mul_f64s(self.0.load_partly(simd), self.1.load_partly(simd))
        }
    }
    f32: slice {
        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            widen_low_half::<S>(load::partly(simd, self))
        }
    } products {
        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            let (a, b) = (load::partly(simd, self.0), load::partly(simd, self.1));
            widen_low_half::<S>(simd.mul_f32s(a, b))
        }
    }
}

/// The floats of vectors or tensors that have `N` components.
#[derive(Clone, Copy)]
pub(super) struct Interleaved<'a, const N: usize>(pub(super) &'a [f64]);

impl<const N: usize> TermSource for Interleaved<'_, N> {
    type Float = f64;
    const COMPONENTS: usize = N;

    #[inline(always)]
    fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn part(self, range: Range<usize>) -> Self {
        Self(&self.0[range])
    }

    #[inline(always)]
    fn iter(self) -> impl ExactSizeIterator<Item = f64> {
        self.0.iter().copied()
    }

    #[inline(always)]
    fn addresses(self) -> impl AsRef<[*const f64]> {
        self.0.addresses()
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S) -> S::f64s {
        self.0.load(simd)
    }

    #[inline(always)]
    fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
        self.0.load_partly(simd)
    }
}
