//! Numbers of about twice the precision, as a head and a tail that is at most a few of its ulps.

use crate::kernel;

pub(super) type Wide = (f64, f64);

/// `a + b` exactly, if `a` is the larger or is a multiple of the last place of `b`.
#[kernel]
pub(super) fn ordered_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a + b` exactly.
#[kernel]
pub(super) fn sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let gained = sum - a;
    (sum, (a - (sum - gained)) + (b - gained))
}

#[kernel]
pub(super) fn plus(a: Wide, b: Wide) -> Wide {
    let (head, lost) = sum(a.0, b.0);
    (head, lost + (a.1 + b.1))
}

/// `a b` exactly, unless it underflows.
#[kernel]
pub(super) fn product(a: f64, b: f64) -> Wide {
    let head = a * b;
    (head, a.mul_add(b, -head))
}

#[kernel]
pub(super) fn times(a: Wide, b: Wide) -> Wide {
    let (head, lost) = product(a.0, b.0);
    (head, a.0.mul_add(b.1, a.1.mul_add(b.0, lost)))
}

/// With one division. The divisor's inverse must be a normal number.
#[kernel]
pub(super) fn over(a: Wide, b: Wide) -> Wide {
    let inverse = b.0.recip();
    let head = a.0 * inverse;
    (head, (head.mul_add(-b.0, a.0) + head.mul_add(-b.1, a.1)) * inverse)
}

#[kernel]
pub(super) fn rounded(a: Wide) -> f64 {
    a.0 + a.1
}
