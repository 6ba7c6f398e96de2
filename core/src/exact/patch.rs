//! Sums rows of a field straight from memory, with any weights and mask. It takes only what two levels
//! hold, and leaves the rest to the general loop, which needs a copy.

use std::marker::PhantomData;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::accumulator::{Accumulator, SAW_OTHER_TERM};
use super::levels::{STEPS, block_slots, can_watch, is_worth_watching, sum_block};
use super::slices::add_counts;
use super::terms::Vectors;
use crate::float::BinaryFloat;
use crate::simd::watch::Watch;
use crate::simd::{dispatch, prefetch};
use crate::tuning::PREFETCHED_ROW_TERMS;

/// The lanes of the widest vector.
pub(crate) const NARROWEST_ROW: usize = 8;
const VECTORS_IN_A_GROUP: usize = 4;

/// What the arrays of a patch hold.
#[derive(Clone, Copy)]
pub(crate) struct PatchForm {
    pub(crate) float_bytes: usize,
    pub(crate) has_weights: bool,
    /// 0 for no mask, 1 or 4.
    pub(crate) mask_bytes: usize,
}

/// Rows of adjacent items.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    /// Of the values, the weights and the mask.
    pub(crate) firsts: [*const u8; 3],
    /// The bytes from a row to the next.
    pub(crate) row_steps: [isize; 3],
    pub(crate) width: usize,
    pub(crate) rows: usize,
}

/// The scale of the last sum, as a guess for one that has no plan yet.
pub(crate) struct LastTop(AtomicI32);

impl LastTop {
    pub(crate) fn none() -> Self {
        Self(AtomicI32::new(i32::MAX))
    }

    /// The top level for this sum, if two levels are likely to do.
    pub(crate) fn guess(&self, sum: &Accumulator) -> Option<i32> {
        match sum.plan.levels {
            0 => {}
            1 | 2 => self.0.store(sum.plan.top, Relaxed),
            _ => self.0.store(i32::MAX, Relaxed),
        }
        Some(self.0.load(Relaxed)).filter(|&top| top < f64::MAX_EXP)
    }
}

/// Adds some of the first terms, and gives their number.
///
/// # Safety
/// Each row has `width` items, and at least [`NARROWEST_ROW`], in each array that the form has.
pub(crate) unsafe fn add(sum: &mut Accumulator, form: PatchForm, patch: Patch, top: i32) -> usize {
    macro_rules! in_forms {
        ($($float:ty, $mask:ty, $has_weights:literal;)*) => {$(
            if (form.float_bytes, form.mask_bytes, form.has_weights) == (size_of::<$float>(), size_of::<$mask>(), $has_weights) {
                let block = TypedPatch::<$float, $mask, $has_weights>(patch, PhantomData);
                return dispatch(AddPatch { sum, block, top });
            }
        )*};
    }
    in_forms! {
        f64, (), false; f64, u8, false; f64, u32, false; f64, (), true; f64, u8, true; f64, u32, true;
        f32, (), false; f32, u8, false; f32, u32, false; f32, (), true; f32, u8, true; f32, u32, true;
    }
    0
}

struct AddPatch<'a, B> {
    sum: &'a mut Accumulator,
    block: B,
    top: i32,
}

impl<F: BinaryFloat, M: Pod + Eq, const WEIGHTS: bool> WithSimd
    for AddPatch<'_, TypedPatch<F, M, WEIGHTS>>
{
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let Self { sum, block: whole, top } = self;
        let watch = if WEIGHTS || !is_worth_watching(whole.0.width * whole.0.rows) {
            None
        } else {
            Watch::start(simd).filter(|watch| can_watch(watch, top, 2))
        };
        let slots = block_slots::<S, TypedPatch<F, M, WEIGHTS>>(watch.as_ref(), 2);
        let (Patch { width, rows, .. }, group) = (whole.0, VECTORS_IN_A_GROUP * S::F64_LANES);
        let most_groups = STEPS * slots / VECTORS_IN_A_GROUP;
        let (mut row, mut column) = (0, 0);
        while row < rows && !S::IS_SCALAR {
            // The last piece of a long row is no narrower than a vector.
            let left = width - column;
            let len = if left <= most_groups * group { left } else { (most_groups - 2) * group };
            let height =
                if len < width { 1 } else { (most_groups / len.div_ceil(group)).min(rows - row) };
            let block = whole.part([row, column], [height, len]);
            let Some(levels) = sum_block::<S, _, 2>(simd, watch.as_ref(), block, top) else {
                break;
            };
            add_counts::<S, TypedPatch<F, M, WEIGHTS>, 2>(
                simd,
                std::slice::from_mut(sum),
                levels,
                top,
            );
            if !sum.saw(SAW_OTHER_TERM) {
                // It has added zero, whose sign only the general loop can tell.
                break;
            }
            (row, column) = if len < left { (row, column + len) } else { (row + height, 0) };
        }
        row * width + column
    }
}

/// A patch that `add` was given, or a part of one that is no narrower than a vector.
#[derive(Clone, Copy)]
struct TypedPatch<F, M, const WEIGHTS: bool>(Patch, PhantomData<(F, M)>);

impl<F: BinaryFloat, M: Pod + Eq, const WEIGHTS: bool> TypedPatch<F, M, WEIGHTS> {
    #[inline(always)]
    fn part(self, [row, column]: [usize; 2], [rows, width]: [usize; 2]) -> Self {
        let (mut patch, sizes) = (self.0, [size_of::<F>(), size_of::<F>(), size_of::<M>()]);
        for array in 0..3 {
            let offset = patch.row_steps[array].wrapping_mul(row as isize);
            patch.firsts[array] =
                patch.firsts[array].wrapping_offset(offset).wrapping_add(column * sizes[array]);
        }
        Self(Patch { rows, width, ..patch }, PhantomData)
    }

    /// The terms of the first row from `column` on, with zeros for those that are left out.
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, column: usize) -> S::f64s {
        let ([values, weights, mask], mut terms, mut kept) =
            (self.0.firsts, [S::f64s::zeroed()], [S::f64s::zeroed()]);
        let lanes = cast_slice_mut::<_, f64>(&mut terms)
            .iter_mut()
            .zip(cast_slice_mut::<_, u64>(&mut kept));
        for (place, (term, kept)) in (column..).zip(lanes) {
            // SAFETY: `deal` asks only for vectors inside the row. Without a mask, its items have no bytes.
            unsafe {
                let value = values.cast::<F>().add(place).read_unaligned();
                *term = if WEIGHTS {
                    value * weights.cast::<F>().add(place).read_unaligned()
                } else {
                    value
                }
                .into();
                *kept = if mask.cast::<M>().add(place).read_unaligned() == M::zeroed() {
                    0
                } else {
                    !0
                };
            }
        }
        if size_of::<M>() == 0 { terms[0] } else { simd.and_f64s(terms[0], kept[0]) }
    }

    #[inline(always)]
    fn prefetch(self, column: usize, len: usize) {
        let [values, _, mask] = self.0.firsts;
        prefetch(values.cast::<F>().wrapping_add(column), len);
        prefetch(mask.cast::<M>().wrapping_add(column), len);
    }
}

impl<F: BinaryFloat, M: Pod + Eq, const WEIGHTS: bool> Vectors for TypedPatch<F, M, WEIGHTS> {
    /// A row's last vector overlaps the one before, less the terms that they share.
    #[inline(always)]
    fn deal<S: Simd>(self, simd: S, slots: usize, mut take: impl FnMut(usize, S::f64s)) {
        let (Patch { width, rows, .. }, lanes) = (self.0, S::F64_LANES);
        let (group, mut unshared) = (VECTORS_IN_A_GROUP * lanes, [S::f64s::zeroed()]);
        cast_slice_mut(&mut unshared)[lanes - width % lanes..].fill(u64::MAX);
        let lead = if rows > 1 {
            [PREFETCHED_ROW_TERMS.div_ceil(width), 0]
        } else {
            [0, PREFETCHED_ROW_TERMS]
        };
        for row in (0..rows).map(|row| self.part([row, 0], [1, width])) {
            let (ahead, mut column) = (row.part(lead, [1, width]), 0);
            while column + group <= width {
                ahead.prefetch(column, group);
                for vector in 0..VECTORS_IN_A_GROUP {
                    take(vector % slots, row.load(simd, column + vector * lanes));
                }
                column += group;
            }
            ahead.prefetch(column, group);
            for vector in 0..VECTORS_IN_A_GROUP - 1 {
                if column + (vector + 1) * lanes <= width {
                    take(vector % slots, row.load(simd, column + vector * lanes));
                }
            }
            if width % lanes > 0 {
                take(slots - 1, simd.and_f64s(row.load(simd, width - lanes), unshared[0]));
            }
        }
    }
}
