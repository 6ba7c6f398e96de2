//! The methods and associated functions of the subset, and how the host runs each.

/// How a method call is rewritten for the host.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    /// Rust's own method has one meaning already.
    Kept,
    /// Rust's depends on the profile or the platform, so `__kernel::ops` has the one meaning.
    Replaced,
    /// The same, and it can fault.
    Checked,
    /// A method of arrays and slices.
    OfSlice,
    /// The extent of a grid.
    Extent,
    /// `add` of a `LocalSum` or a `Scatter`.
    Add,
    /// `value` of a `LocalSum`.
    Value,
    /// A call of the helper of this name in `__kernel::routed`.
    Routed,
}

pub(crate) fn method(name: &str) -> Option<Method> {
    Some(match name {
        // Of floats.
        "sqrt" | "mul_add" | "floor" | "ceil" | "trunc" | "round" | "round_ties_even"
        | "copysign" | "recip" | "is_nan" | "is_finite" | "is_infinite" | "is_sign_negative"
        | "is_sign_positive" | "to_bits" => Method::Kept,
        // Of integers.
        "abs_diff" | "wrapping_add" | "wrapping_sub" | "wrapping_mul" | "wrapping_neg"
        | "leading_zeros" | "trailing_zeros" | "count_ones" | "rotate_left" | "rotate_right" => {
            Method::Kept
        }
        // Of the core types.
        "dot" | "cross" | "norm" | "outer" | "transpose" | "trace" | "determinant" | "inverse"
        | "mul_vector" | "mul_matrix" | "high" | "low" => Method::Kept,
        "abs" | "min" | "max" | "clamp" | "signum" => Method::Replaced,
        "rem_euclid" => Method::Checked,
        "len" | "as_flattened" => Method::OfSlice,
        "extent" => Method::Extent,
        "add" => Method::Add,
        "value" => Method::Value,
        "exp" | "exp2" | "exp_m1" | "ln" | "ln_1p" | "log2" | "log10" | "powf" | "powi"
        | "cbrt" | "hypot" | "sin" | "cos" | "sin_cos" | "tan" | "asin" | "acos" | "atan"
        | "atan2" | "sinh" | "cosh" | "tanh" | "erf" | "erfc" => Method::Routed,
        _ => return None,
    })
}

pub(crate) fn is_associated_function(name: &str) -> bool {
    matches!(name, "new" | "splat" | "from" | "from_bits")
}
