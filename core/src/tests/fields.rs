//! Seeded terms of the kinds that break sums.

use fastrand::Rng;

use super::oracle::Real;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// A random span of binades, so that each number of levels is used.
    Span,
    /// Of one sign and nearly a power of two, which fills the levels fastest.
    Heavy,
    /// Each leaves just under half a unit to the next level, always on the same side.
    Biased,
    Cancelling,
    /// Cancels to a tie, or to one least bit beside it.
    Tie,
    Subnormal,
    NearOverflow,
    /// The scale jumps between runs, and some runs are zero.
    Patchy,
    Zeros,
    NotFinite,
}

pub(super) const KINDS: [Kind; 10] = {
    use Kind::*;
    [Span, Heavy, Biased, Cancelling, Tie, Subnormal, NearOverflow, Patchy, Zeros, NotFinite]
};

/// The greatest exponent field of a finite number.
fn top<F: Real>() -> u64 {
    (F::INFINITY_BITS >> (F::PRECISION - 1)) - 1
}

fn compose<F: Real>(negative: bool, field: u64, fraction: u64) -> F {
    let fraction = fraction % (1 << (F::PRECISION - 1));
    F::with_bits((u64::from(negative) * F::SIGN_BIT) | field << (F::PRECISION - 1) | fraction)
}

fn between<F: Real>(rng: &mut Rng, len: usize, low: u64, high: u64) -> Vec<F> {
    (0..len).map(|_| compose(rng.bool(), rng.u64(low..=high), rng.u64(..))).collect()
}

fn span<F: Real>(rng: &mut Rng, len: usize) -> Vec<F> {
    let width = rng.choice([0, 8, 30, 40, 70, 120, 200, 400, 2100]).unwrap().min(top::<F>());
    let low = rng.u64(..=top::<F>() - width);
    between(rng, len, low, low + width)
}

fn cancelling<F: Real>(rng: &mut Rng, len: usize, residue: &[F]) -> Vec<F> {
    let half = span::<F>(rng, len / 2);
    let mut terms = Vec::from_iter(half.iter().flat_map(|&term| [term, -term]));
    terms.extend(residue);
    rng.shuffle(&mut terms);
    terms
}

/// About `len` terms.
pub(super) fn field<F: Real>(rng: &mut Rng, kind: Kind, len: usize) -> Vec<F> {
    let (top, negative) = (top::<F>(), rng.bool());
    let field = rng.u64(u64::from(F::PRECISION) + 1..=top);
    match kind {
        Kind::Span => span(rng, len),
        Kind::Heavy => {
            let start = field.saturating_sub(rng.u64(..12));
            let field = |index| if index < 16 { start } else { field };
            (0..len).map(|index| compose(negative, field(index), !rng.u64(..4))).collect()
        }
        Kind::Biased => {
            let gap = rng.choice([0, 20, 42, 43, 87, 88]).unwrap();
            let field = |index| if index % 512 == 0 { field } else { field.saturating_sub(gap) };
            let fraction = |bits: u64| if gap == 0 { bits << 11 | 0x3ff } else { !(bits % 8) };
            (0..len).map(|index| compose(negative, field(index), fraction(rng.u64(..)))).collect()
        }
        Kind::Cancelling => {
            let count = rng.usize(..3);
            let residue = span(rng, count);
            cancelling(rng, len, &residue)
        }
        Kind::Tie => {
            let main = compose(negative, field, rng.u64(..));
            let half_unit = compose(rng.bool(), field - u64::from(F::PRECISION), 0);
            let nudge = compose(rng.bool(), 0, rng.u64(..2));
            cancelling(rng, len, &[main, half_unit, nudge])
        }
        Kind::Subnormal => {
            let high = rng.choice([0, 2, 60]).unwrap();
            between(rng, len, 0, high)
        }
        Kind::NearOverflow => {
            let high = top - rng.u64(..14);
            between(rng, len, high - 3, high)
        }
        Kind::Patchy => {
            let mut terms = Vec::new();
            while terms.len() < len {
                let run = rng.usize(1..=len.div_ceil(4));
                terms.extend(if rng.bool() { span(rng, run) } else { vec![F::zeroed(); run] });
            }
            terms
        }
        Kind::Zeros => {
            let positive = rng.usize(..=2 * len);
            (0..len).map(|index| compose(index != positive, 0, 0)).collect()
        }
        Kind::NotFinite => {
            let mut terms = span(rng, len);
            for _ in 0..rng.usize(1..3) {
                let payload = if rng.u8(..4) == 0 { rng.u64(..) | 1 } else { 0 };
                terms.insert(rng.usize(..=terms.len()), compose(rng.bool(), top + 1, payload));
            }
            terms
        }
    }
}

/// Calls `check` with fields of each kind and of many lengths, and a name for the case.
pub(super) fn for_each_field<F: Real>(seeds: u64, mut check: impl FnMut(&mut Rng, &[F], &str)) {
    for kind in KINDS {
        for seed in 0..seeds {
            let rng = &mut Rng::with_seed(seed << 8 | kind as u64);
            let most = [20, 200, 2_000, 20_000][seed as usize % 4];
            let (len, offset) = (rng.usize(..most), rng.usize(..16));
            let terms = [vec![F::CANONICAL_NAN; offset], field(rng, kind, len)].concat();
            check(rng, &terms[offset..], &format!("{kind:?}, seed {seed}"));
        }
    }
}
