//! Sums side by side in four floats each, for rows whose terms are too far apart for pairs.

use bytemuck::{Pod, cast_slice};
use pulp::{Simd, WithSimd};

use super::lanes::{Rests, is_loss};
use crate::exact::levels::Splitter;
use crate::simd::load::{whole, widened};
use crate::simd::{dispatch, prefetch};
use crate::tuning::{LANES, PREFETCHED_LANES};

/// Four floats hold terms down to about 1e-45 of their sum.
const DEPTH: usize = 4;

/// Each float of a lane takes the rounding errors of the one before.
#[repr(align(64))]
pub(super) struct WideLanes([[f64; LANES]; DEPTH]);

impl WideLanes {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self([[-0.0; LANES]; DEPTH]))
    }

    /// Adds rows of one length. A lane that cannot hold its terms gives them to `rests`.
    pub(super) fn add<F: Pod + Into<f64>, const N: usize>(
        &mut self,
        rows: [&[F]; N],
        rests: &mut Rests,
    ) {
        dispatch(AddWideRows { sums: &mut self.0, rows, rests });
    }

    pub(super) fn move_to(&self, rests: &mut Rests, len: usize) {
        for lane in 0..len {
            let rest = rests.of(lane);
            // The first is `-0.0` if all its terms were. A zero among the others is no term.
            rest.add(self.0[0][lane]);
            let errors = self.0[1..].iter().map(|floats| floats[lane]);
            errors.filter(|&error| error != 0.0).for_each(|error| rest.add(error));
        }
    }
}

struct AddWideRows<'a, F, const N: usize> {
    sums: &'a mut [[f64; LANES]; DEPTH],
    rows: [&'a [F]; N],
    rests: &'a mut Rests,
}

impl<F: Pod + Into<f64>, const N: usize> WithSimd for AddWideRows<'_, F, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sums, rows, rests } = self;
        let (width, lanes, splitter) = (rows[0].len(), S::F64_LANES, Splitter::new(simd));
        let whole_width = width - width % lanes;
        for first in (0..whole_width).step_by(lanes) {
            let mut lost = simd.splat_f64s(0.0);
            let (mut new, mut terms) = ([lost; DEPTH], [lost; N]);
            for (term, row) in terms.iter_mut().zip(rows) {
                prefetch(row.as_ptr().wrapping_add(first + PREFETCHED_LANES), 1);
                *term = widened(simd, &row[first..][..lanes]);
            }
            // One float at a time, so that the errors of several rows are found side by side.
            for (new, old) in new.iter_mut().zip(&*sums) {
                *new = whole(&old[first..]);
                for term in &mut terms {
                    (*new, *term) = splitter.two_sum(*new, *term);
                }
            }
            for term in terms {
                lost = simd.or_f64s(lost, term);
            }
            if cast_slice(&[lost]).iter().copied().any(is_loss) {
                (first..first + lanes).for_each(|lane| rests.add_rows(lane, &rows));
                continue;
            }
            for (old, new) in sums.iter_mut().zip(new) {
                old[first..][..lanes].copy_from_slice(cast_slice(&[new]));
            }
        }
        (whole_width..width).for_each(|lane| rests.add_rows(lane, &rows));
    }
}
