//! Exact sums side by side, to which rows of floats are added.

use bytemuck::{Pod, cast_slice};
use pulp::{Simd, WithSimd};

use super::pair::Pair;
use super::results::Floats;
use super::wide_lanes::WideLanes;
use crate::exact::accumulator::Accumulator;
use crate::exact::levels::Splitter;
use crate::simd::load::{whole, widened};
use crate::simd::watch::Watch;
use crate::simd::{dispatch, prefetch};
use crate::tuning::{LANES, PREFETCHED_LANES, ROWS_AT_ONCE, ROWS_WORTH_WIDE_LANES};

/// Each lane is a pair, and has an accumulator once that has lost something.
#[repr(align(64))]
pub(super) struct Lanes {
    /// The highs and the lows, twice: rows are added from one side into the other, so that a lane
    /// which loses something can start again.
    sides: [[[f64; LANES]; 2]; 2],
    /// What `is_loss` takes, for each lane's latest rows.
    lost: [f64; LANES],
    side: usize,
    len: usize,
    rests: Rests,
    unit: Unit,
    /// Takes the later rows, once a quarter of the lanes have lost something at once.
    wide: Option<Box<WideLanes>>,
    /// About so many are still to come.
    rows_left: usize,
}

/// The terms that each lane's floats could not hold. It is empty until it is needed.
#[derive(Default)]
pub(super) struct Rests(Vec<Option<Box<Accumulator>>>);

impl Rests {
    pub(super) fn of(&mut self, lane: usize) -> &mut Accumulator {
        if lane >= self.0.len() {
            self.0.resize_with(lane + 1, || None);
        }
        self.0[lane].get_or_insert_with(|| Box::new(Accumulator::ZERO))
    }

    #[inline(never)]
    pub(super) fn add_rows<F: Copy + Into<f64>>(&mut self, lane: usize, rows: &[&[F]]) {
        let rest = self.of(lane);
        rows.iter().for_each(|row| rest.add::<f64>(row[lane].into()));
    }
}

/// With AVX2 the highs take whole units, and the lows what is left, until the inexact flag says that one of
/// them has rounded. That takes five operations, where error-free additions take twelve.
#[derive(Clone, Copy)]
enum Unit {
    /// It will leave the highs so many binades above the first rows' largest term.
    Undecided {
        headroom: u32,
    },
    Chosen(f64),
    GivenUp,
}

impl Lanes {
    pub(super) fn new() -> Self {
        Self {
            sides: [[[0.0; LANES]; 2]; 2],
            lost: [0.0; LANES],
            side: 0,
            len: 0,
            rests: Rests::default(),
            wide: None,
            rows_left: 0,
            unit: Unit::GivenUp,
        }
    }

    /// Makes it `len` sums of no terms, for about so many rows.
    pub(super) fn clear(&mut self, len: usize, rows: usize) {
        self.unit = Unit::Undecided { headroom: rows.max(1).ilog2() + 4 };
        self.sides[self.side].iter_mut().for_each(|half| half[..len].fill(Pair::EMPTY.low));
        (self.len, self.rows_left, self.wide) = (len, rows, None);
        self.rests.0.clear();
    }

    /// Comes after the last row. Each lane's sum is then its pair and its rest.
    pub(super) fn finish(&mut self) {
        if let Some(wide) = self.wide.take() {
            wide.move_to(&mut self.rests, self.len);
        }
    }

    #[inline(always)]
    pub(super) fn pair(&self, lane: usize) -> Pair {
        let [high, low] = &self.sides[self.side];
        Pair { high: high[lane], low: low[lane] }
    }

    #[inline(always)]
    pub(super) fn rest(&self, lane: usize) -> Option<&Accumulator> {
        self.rests.0.get(lane)?.as_deref()
    }

    /// Adds rows of one length and type to the first lanes.
    pub(super) fn add(&mut self, rows: &[Floats<'_>]) {
        macro_rules! add {
            ($kind:ident) => {{
                let row = |row: usize| if let Floats::$kind(row) = rows[row] { row } else { &[] };
                let mut first = 0;
                if rows.len() == ROWS_AT_ONCE {
                    return self.add_rows::<_, ROWS_AT_ONCE>(std::array::from_fn(row));
                }
                while first + 2 <= rows.len() {
                    self.add_rows([row(first), row(first + 1)]);
                    first += 2;
                }
                (first..rows.len()).for_each(|last| self.add_rows([row(last)]));
            }};
        }
        match rows.first() {
            Some(Floats::Single(_)) => add!(Single),
            _ => add!(Double),
        }
    }

    fn add_rows<F: Pod + Into<f64>, const N: usize>(&mut self, rows: [&[F]; N]) {
        self.rows_left = self.rows_left.saturating_sub(N);
        if let Some(wide) = &mut self.wide {
            return wide.add(rows, &mut self.rests);
        }
        let (width, [first, second]) = (rows[0].len().min(LANES), &mut self.sides);
        let (old, new) = if self.side == 0 { (&*first, second) } else { (&*second, first) };
        let (lost, unit) = (&mut self.lost, &mut self.unit);
        let has_lost = dispatch(AddRows { old, new, lost, unit, rows, width });
        for (old, new) in old.iter().zip(new.iter_mut()) {
            new[width..self.len].copy_from_slice(&old[width..self.len]);
        }
        if has_lost {
            let mut losses = 0;
            for lane in (0..width).filter(|&lane| is_loss(lost[lane])) {
                self.rests.add_rows(lane, &rows);
                (new[0][lane], new[1][lane]) = (old[0][lane], old[1][lane]);
                losses += 1;
            }
            if 4 * losses >= width && self.rows_left >= ROWS_WORTH_WIDE_LANES {
                self.wide = Some(WideLanes::new());
            }
        }
        self.side ^= 1;
    }
}

struct AddRows<'a, F, const N: usize> {
    old: &'a [[f64; LANES]; 2],
    new: &'a mut [[f64; LANES]; 2],
    lost: &'a mut [f64; LANES],
    unit: &'a mut Unit,
    rows: [&'a [F]; N],
    width: usize,
}

impl<F: Pod + Into<f64>, const N: usize> WithSimd for AddRows<'_, F, N> {
    /// Whether any lane has lost something.
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> bool {
        // With one length that the compiler knows, the rows share their bounds checks.
        for row in &mut self.rows {
            *row = &row[..self.width];
        }
        if S::F64_LANES == 4
            && let Some(unit) = self.unit()
        {
            if let Some(has_lost) = self.in_units(simd, unit) {
                return has_lost;
            }
            *self.unit = Unit::GivenUp;
        }
        self.in_pairs(simd)
    }
}

impl<F: Pod + Into<f64>, const N: usize> AddRows<'_, F, N> {
    #[inline(always)]
    fn unit(&mut self) -> Option<f64> {
        if let Unit::Undecided { headroom } = *self.unit {
            // One binade up, so that a term that is not finite turns negative.
            let size =
                |&term: &F| ((term.into().abs().to_bits() >> 32) as u32 + (1 << 20)).cast_signed();
            let largest = self.rows[0].iter().chain(self.rows[N - 1]).map(size).fold(0, i32::max);
            let field = (largest >> 20) + headroom as i32 - 53;
            if (100..1900).contains(&field) {
                *self.unit = Unit::Chosen(f64::from_bits((field as u64) << 52));
            }
        }
        if let Unit::Chosen(unit) = *self.unit { Some(unit) } else { None }
    }

    /// `None` if a step has rounded. A lane loses something only if its sum is not finite.
    #[inline(always)]
    fn in_units<S: Simd>(&mut self, simd: S, unit: f64) -> Option<bool> {
        let (scale, unit) = (simd.splat_f64s(1.0 / unit), simd.splat_f64s(unit));
        let watch = Watch::start(simd).filter(Watch::scales)?;
        let has_lost = self.each_vector(
            simd,
            #[inline(always)]
            |[high, low], terms| {
                let (mut high, mut low) = (simd.mul_f64s(high, scale), simd.mul_f64s(low, scale));
                for term in terms {
                    watch.add(&mut low, watch.split(&mut high, term, scale, false), false);
                }
                let high = simd.mul_f64s(high, unit);
                [high, simd.mul_f64s(low, unit), simd.sub_f64s(high, high)]
            },
        );
        (!watch.take_rounded()).then_some(has_lost)
    }

    /// `Pair::try_plus` in vectors, with half of the work on the multipliers.
    #[inline(always)]
    fn in_pairs<S: Simd>(&mut self, simd: S) -> bool {
        let splitter = Splitter::new(simd);
        self.each_vector(
            simd,
            #[inline(always)]
            |[mut high, mut low], terms| {
                let mut differences = simd.splat_f64s(0.0);
                for term in terms {
                    let (sum, error) = splitter.two_sum(high, term);
                    let next = simd.add_f64s(low, error);
                    differences =
                        simd.or_f64s(differences, simd.xor_f64s(splitter.minus(next, low), error));
                    differences =
                        simd.or_f64s(differences, simd.xor_f64s(simd.sub_f64s(next, error), low));
                    (high, low) = (sum, next);
                }
                [high, low, differences]
            },
        )
    }

    /// `add` takes some lanes' highs and lows and their terms, and gives the new ones and what `is_loss` takes.
    #[inline(always)]
    fn each_vector<S: Simd>(
        &mut self,
        simd: S,
        add: impl Fn([S::f64s; 2], [S::f64s; N]) -> [S::f64s; 3],
    ) -> bool {
        let (old, [new_high, new_low], lost) = (self.old, &mut *self.new, &mut *self.lost);
        let (rows, width, lanes) = (self.rows, self.width, S::F64_LANES);
        // The next rows are probably as far on as these are apart.
        let to_next =
            rows[1 % N].as_ptr().addr().wrapping_sub(rows[0].as_ptr().addr()).wrapping_mul(N);
        let mut any = simd.splat_f64s(0.0);
        macro_rules! add {
            ($first:expr, $len:expr) => {
                let (mut terms, ahead) = ([any; N], $first + PREFETCHED_LANES);
                let ahead = match ahead.checked_sub(width) {
                    Some(beyond) => to_next.wrapping_add(beyond * size_of::<F>()),
                    None => ahead * size_of::<F>(),
                };
                for (terms, row) in terms.iter_mut().zip(rows) {
                    prefetch(row.as_ptr().wrapping_byte_add(ahead), 1);
                    *terms = widened(simd, &row[$first..][..$len]);
                }
                let [high, low, differences] =
                    add([whole(&old[0][$first..]), whole(&old[1][$first..])], terms);
                any = simd.or_f64s(any, differences);
                for (array, vector) in
                    [(&mut *new_high, high), (&mut *new_low, low), (&mut *lost, differences)]
                {
                    array[$first..][..lanes].copy_from_slice(cast_slice(&[vector]));
                }
            };
        }
        for vector in 0..width / lanes {
            add!(vector * lanes, lanes);
        }
        if width % lanes > 0 {
            add!(width - width % lanes, width % lanes);
        }
        cast_slice(&[any]).iter().copied().any(is_loss)
    }
}

pub(super) fn is_loss(differences: f64) -> bool {
    differences.to_bits() << 1 != 0
}
