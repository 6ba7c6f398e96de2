//! The terms of a SIMD loop, read as vectors of `f64`: a slice, or the products of two.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::Simd;

use crate::float::Float;

pub(super) trait Terms: Copy {
    /// The type that each term was rounded to.
    type Float: Float;

    fn len(self) -> usize;

    fn part(self, range: Range<usize>) -> Self;

    fn iter(self) -> impl ExactSizeIterator<Item = Self::Float>;

    fn address(self) -> *const Self::Float;

    /// Reads exactly one vector's worth of terms.
    #[inline(always)]
    fn load<S: Simd>(self, _: S) -> S::f64s {
        widen::<S, _>(self.iter())
    }

    /// Reads less than one vector's worth, with zeros after it.
    fn load_partly<S: Simd>(self, simd: S) -> S::f64s;

    /// The terms before the first aligned vector. A load that spans two cache lines costs double.
    #[inline(always)]
    fn head<S: Simd>(self) -> usize {
        self.address().align_offset(S::F64_LANES * size_of::<Self::Float>()).min(self.len())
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

    /// Deals the vectors out to `SLOTS` independent sums. None gets more than `SLOTS` above an
    /// even share.
    #[inline(always)]
    fn deal<S: Simd, const SLOTS: usize>(self, simd: S, mut take: impl FnMut(usize, S::f64s)) {
        let (lanes, len, mut next) = (S::F64_LANES, self.len(), self.head::<S>());
        if next > 0 {
            take(1, self.part(0..next).load_partly(simd));
        }
        let mut rest = self.part(next..len);
        while rest.len() >= SLOTS * lanes {
            for slot in 0..SLOTS {
                take(slot, rest.part(slot * lanes..(slot + 1) * lanes).load(simd));
            }
            rest = rest.part(SLOTS * lanes..rest.len());
        }
        next = len - rest.len();
        while len - next >= lanes {
            take(0, self.part(next..next + lanes).load(simd));
            next += lanes;
        }
        if next < len {
            take(1, self.part(next..len).load_partly(simd));
        }
    }
}

#[inline(always)]
fn widen<S: Simd, F: Float>(terms: impl Iterator<Item = F>) -> S::f64s {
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
        impl Terms for &[$float] {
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
            fn address(self) -> *const $float {
                self.as_ptr()
            }

            $($slice)*
        }

        impl Terms for Products<'_, $float> {
            type Float = $float;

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
            fn address(self) -> *const $float {
                self.0.as_ptr()
            }

            $($products)*
        }
    )*};
}

terms! {
    f64: slice {
        #[inline(always)]
        fn load<S: Simd>(self, _: S) -> S::f64s {
            pod_read_unaligned(cast_slice(self))
        }

        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            simd.partial_load_f64s(self)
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
            widen_low_half::<S>(simd.partial_load_f32s(self))
        }
    } products {
        #[inline(always)]
        fn load_partly<S: Simd>(self, simd: S) -> S::f64s {
            let (a, b) = (simd.partial_load_f32s(self.0), simd.partial_load_f32s(self.1));
            widen_low_half::<S>(simd.mul_f32s(a, b))
        }
    }
}
