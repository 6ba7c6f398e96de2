//! What is known of an integer's value, which spares the check of an index like `(corner + 1) % 8`.

use super::code::Code;
use crate::kernel::syntax::Op;
use crate::kernel::types::{Scalar, Type};

/// The least and the greatest value.
pub(super) type Bounds = (i128, i128);

pub(super) fn of_type(scalar: Scalar) -> Option<Bounds> {
    match scalar {
        Scalar::Bool => Some((0, 1)),
        Scalar::Signed(bits) => Some((-1 << (bits - 1), (1 << (bits - 1)) - 1)),
        Scalar::Unsigned(bits) => Some((0, (1 << bits) - 1)),
        Scalar::Float(_) => None,
    }
}

fn of_value(value: &Code) -> Option<Bounds> {
    let Type::Scalar(scalar) = value.ty else { return None };
    value.range.or(of_type(scalar))
}

/// The bounds, if no value between them wraps in this type.
fn within(bounds: Bounds, scalar: Scalar) -> Option<Bounds> {
    let (lowest, highest) = of_type(scalar)?;
    (lowest <= bounds.0 && bounds.1 <= highest).then_some(bounds)
}

pub(super) fn of_cast(value: &Code, to: Scalar) -> Option<Bounds> {
    within(of_value(value)?, to)
}

pub(super) fn of_operator(op: Op, left: &Code, right: &Code) -> Option<Bounds> {
    let Type::Scalar(scalar @ (Scalar::Signed(bits) | Scalar::Unsigned(bits))) = left.ty else {
        return None;
    };
    let ((a, b), (c, d)) = (of_value(left)?, of_value(right)?);
    let bounds = match op {
        Op::Add => (a + c, b + d),
        Op::Sub => (a - d, b - c),
        Op::Mul if a >= 0 && c >= 0 => (a.checked_mul(c)?, b.checked_mul(d)?),
        Op::Div if a >= 0 && c > 0 => (a / d, b / c),
        Op::Rem if a >= 0 && c > 0 => (0, b.min(d - 1)),
        Op::BitAnd if c >= 0 => (0, d),
        Op::BitAnd if a >= 0 => (0, b),
        Op::Shr if c == d => (a >> c.rem_euclid(bits.into()), b >> c.rem_euclid(bits.into())),
        _ => return None,
    };
    within(bounds, scalar)
}
