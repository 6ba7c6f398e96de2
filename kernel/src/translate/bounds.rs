//! Interval arithmetic on integers that wrap. It spares the check of an index like `(c + 1) % 8`
//! once and for all, and that of `i + 1` for one launch.

use crate::syntax::Op;
use crate::types::ScalarType;

/// The least and the greatest value.
pub type Bounds = (i128, i128);

pub(super) fn of_type(scalar: ScalarType) -> Option<Bounds> {
    match scalar {
        ScalarType::Bool => Some((0, 1)),
        ScalarType::Signed(bits) => Some((-1 << (bits - 1), (1 << (bits - 1)) - 1)),
        ScalarType::Unsigned(bits) => Some((0, (1 << bits) - 1)),
        ScalarType::Float(_) => None,
    }
}

/// The bounds, if no value between them wraps in this type.
pub(super) fn within(bounds: Bounds, scalar: ScalarType) -> Option<Bounds> {
    let (lowest, highest) = of_type(scalar)?;
    (lowest <= bounds.0 && bounds.1 <= highest).then_some(bounds)
}

/// How an integer comes from two others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum IntegerOp {
    Operator(Op),
    Min,
    Max,
    RemEuclid,
    /// One of the two.
    Either,
    /// The counter of a loop from one to the other.
    Counter {
        inclusive: bool,
    },
}

impl IntegerOp {
    /// Whether the right operand alone bounds the result from above.
    pub(super) fn is_bounded_by_right(self) -> bool {
        use IntegerOp::{Counter, Min, Operator, RemEuclid};
        matches!(self, Operator(Op::Rem | Op::BitAnd) | Min | RemEuclid | Counter { .. })
    }

    /// The bounds of the result, which is of the type `scalar`.
    pub(super) fn apply(
        self,
        scalar: ScalarType,
        (a, b): Bounds,
        (c, d): Bounds,
    ) -> Option<Bounds> {
        let (ScalarType::Signed(bits) | ScalarType::Unsigned(bits)) = scalar else { return None };
        let shift = || c.rem_euclid(bits.into());
        let bounds = match self {
            Self::Operator(Op::Add) => (a + c, b + d),
            Self::Operator(Op::Sub) => (a - d, b - c),
            Self::Operator(Op::Mul) => {
                let [p, q, r, s] = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.checked_mul(y));
                (p?.min(q?).min(r?).min(s?), p?.max(q?).max(r?).max(s?))
            }
            Self::Operator(Op::Div) if a >= 0 && c > 0 => (a / d, b / c),
            Self::Operator(Op::Rem) if a >= 0 && c > 0 => (0, b.min(d - 1)),
            Self::Operator(Op::BitAnd) if c >= 0 => (0, d),
            Self::Operator(Op::BitAnd) if a >= 0 => (0, b),
            Self::Operator(Op::Shl) if c == d => (a << shift(), b << shift()),
            Self::Operator(Op::Shr) if c == d => (a >> shift(), b >> shift()),
            Self::Min => (a.min(c), b.min(d)),
            Self::Max => (a.max(c), b.max(d)),
            Self::RemEuclid if c > 0 => (0, d - 1),
            Self::Either => (a.min(c), b.max(d)),
            // Any bounds are right for a loop that never runs.
            Self::Counter { inclusive } => (a, a.max(d - i128::from(!inclusive))),
            Self::Operator(_) | Self::RemEuclid => return None,
        };
        within(bounds, scalar)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each operation, and what a kernel computes for it. `None` is a fault, or no round of a loop.
    #[allow(clippy::type_complexity)]
    const OPERATIONS: [(IntegerOp, fn(i8, i8) -> Option<i8>); 13] = [
        (IntegerOp::Operator(Op::Add), |x, y| Some(x.wrapping_add(y))),
        (IntegerOp::Operator(Op::Sub), |x, y| Some(x.wrapping_sub(y))),
        (IntegerOp::Operator(Op::Mul), |x, y| Some(x.wrapping_mul(y))),
        (IntegerOp::Operator(Op::Div), |x, y| (y != 0).then(|| x.wrapping_div(y))),
        (IntegerOp::Operator(Op::Rem), |x, y| (y != 0).then(|| x.wrapping_rem(y))),
        (IntegerOp::Operator(Op::BitAnd), |x, y| Some(x & y)),
        (IntegerOp::Operator(Op::Shl), |x, y| Some(x.wrapping_shl(y as u32))),
        (IntegerOp::Operator(Op::Shr), |x, y| Some(x.wrapping_shr(y as u32))),
        (IntegerOp::Min, |x, y| Some(x.min(y))),
        (IntegerOp::Max, |x, y| Some(x.max(y))),
        (IntegerOp::RemEuclid, |x, y| (y != 0).then(|| x.wrapping_rem_euclid(y))),
        (IntegerOp::Counter { inclusive: false }, |x, y| (x..y).last()),
        (IntegerOp::Counter { inclusive: true }, |x, y| (x..=y).last()),
    ];

    #[test]
    fn bounds_hold_every_result_of_operands_within_theirs() {
        let ends = [-128_i8, -127, -9, -1, 0, 1, 2, 8, 11, 127];
        let pairs = || ends.into_iter().flat_map(|low| ends.map(|high| (low, high)));
        let intervals = || pairs().filter(|(low, high)| low <= high);
        let samples = |(low, high)| ends.into_iter().filter(move |end| (low..=high).contains(end));
        let wide = |(low, high): (i8, i8)| (low.into(), high.into());
        for (number, (operation, compute)) in OPERATIONS.into_iter().enumerate() {
            let mut bounded = 0;
            for (left, right) in intervals().flat_map(|left| intervals().map(move |r| (left, r))) {
                let Some((low, high)) =
                    operation.apply(ScalarType::Signed(8), wide(left), wide(right))
                else {
                    continue;
                };
                bounded += 1;
                for (x, y) in samples(left).flat_map(|x| samples(right).map(move |y| (x, y))) {
                    let holds = compute(x, y).is_none_or(|z| (low..=high).contains(&z.into()));
                    assert!(holds, "operation {number} of {x} and {y} is not in {low}..={high}");
                }
            }
            assert!(bounded > 0, "operation {number} never has bounds");
        }
    }
}
