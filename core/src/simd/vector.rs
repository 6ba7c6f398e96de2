//! One view of `f32` and `f64` vectors, so that a loop is written once for both.

use pulp::Simd;

use crate::float::BinaryFloat;

/// The floats that have vectors.
pub(crate) trait Lane: BinaryFloat {
    type Vector<S: Simd>: bytemuck::Pod;
    type Mask<S: Simd>: Copy;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;

    fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> Self;

    /// The processor's own maximum or minimum, which is unreliable on NaN and on zeros.
    fn pick<S: Simd, const MAX: bool>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;

    fn pick_lane<S: Simd, const MAX: bool>(simd: S, vector: Self::Vector<S>) -> Self;

    /// The AND of the bits for a maximum, and their OR for a minimum. Its sign is the result's.
    fn signs<S: Simd, const MAX: bool>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// The lanes in which neither is NaN.
    fn ordered<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Mask<S>;

    fn both<S: Simd>(simd: S, a: Self::Mask<S>, b: Self::Mask<S>) -> Self::Mask<S>;

    fn all<S: Simd>(simd: S, mask: Self::Mask<S>) -> bool;
}

macro_rules! lanes {
    ($($type:ty: $vector:ident $splat:ident $add:ident $sum:ident
        $max:ident $min:ident $reduce_max:ident $reduce_min:ident $and:ident $or:ident
        $mask:ident $equal:ident $both:ident $not:ident $first_true:ident;)*) => {$(
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;
            type Mask<S: Simd> = S::$mask;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn plus<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$add(a, b)
            }

            #[inline(always)]
            fn total<S: Simd>(simd: S, vector: S::$vector) -> Self {
                simd.$sum(vector)
            }

            #[inline(always)]
            fn pick<S: Simd, const MAX: bool>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                if MAX { simd.$max(a, b) } else { simd.$min(a, b) }
            }

            #[inline(always)]
            fn pick_lane<S: Simd, const MAX: bool>(simd: S, vector: S::$vector) -> Self {
                if MAX { simd.$reduce_max(vector) } else { simd.$reduce_min(vector) }
            }

            #[inline(always)]
            fn signs<S: Simd, const MAX: bool>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                if MAX { simd.$and(a, b) } else { simd.$or(a, b) }
            }

            #[inline(always)]
            fn ordered<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$mask {
                simd.$both(simd.$equal(a, a), simd.$equal(b, b))
            }

            #[inline(always)]
            fn both<S: Simd>(simd: S, a: S::$mask, b: S::$mask) -> S::$mask {
                simd.$both(a, b)
            }

            #[inline(always)]
            fn all<S: Simd>(simd: S, mask: S::$mask) -> bool {
                simd.$first_true(simd.$not(mask)) >= size_of::<S::$vector>() / size_of::<Self>()
            }
        }
    )*};
}

lanes! {
    f32: f32s splat_f32s add_f32s reduce_sum_f32s
        max_f32s min_f32s reduce_max_f32s reduce_min_f32s and_f32s or_f32s
        m32s equal_f32s and_m32s not_m32s first_true_m32s;
    f64: f64s splat_f64s add_f64s reduce_sum_f64s
        max_f64s min_f64s reduce_max_f64s reduce_min_f64s and_f64s or_f64s
        m64s equal_f64s and_m64s not_m64s first_true_m64s;
}

#[inline(always)]
pub(crate) fn lanes<F: Lane, S: Simd>(vector: &F::Vector<S>) -> &[F] {
    bytemuck::cast_slice(std::slice::from_ref(vector))
}

/// The terms before the first aligned vector, the aligned vectors, and the terms after them.
#[inline(always)]
pub(crate) fn aligned<F: Lane, S: Simd>(terms: &[F]) -> (&[F], &[F::Vector<S>], &[F]) {
    let bytes = size_of::<F::Vector<S>>();
    let (head, rest) = terms.split_at(terms.as_ptr().align_offset(bytes).min(terms.len()));
    let (body, tail) = rest.split_at(rest.len() - rest.len() % (bytes / size_of::<F>()));
    (head, if body.is_empty() { &[] } else { bytemuck::cast_slice(body) }, tail)
}
