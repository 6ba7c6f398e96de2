use super::operators::by_component;
use super::{Real2, Real3};

/// A 2×2 tensor, stored by rows. `+ - * /` work on each component, with a tensor or a scalar:
/// the matrix product is [`mul_matrix`](Self::mul_matrix).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Real2x2 {
    /// The first row.
    pub x: Real2,
    /// The second row.
    pub y: Real2,
}

/// A 3×3 tensor, stored by rows. `+ - * /` work on each component, with a tensor or a scalar:
/// the matrix product is [`mul_matrix`](Self::mul_matrix).
///
/// ```
/// # use isofold_core::Real3x3;
/// let shear = Real3x3::from([[1.0, 2.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 4.0]]);
/// assert_eq!(shear.mul_matrix(shear.inverse()), Real3x3::IDENTITY);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Real3x3 {
    /// The first row.
    pub x: Real3,
    /// The second row.
    pub y: Real3,
    /// The third row.
    pub z: Real3,
}

by_component!(Real2x2: [Real2; 2] as [[f64; 2]; 2] { x, y });
by_component!(Real3x3: [Real3; 3] as [[f64; 3]; 3] { x, y, z });

impl Real2x2 {
    /// The zero tensor.
    pub const ZERO: Self = Self::new(Real2::ZERO, Real2::ZERO);
    /// The identity matrix.
    pub const IDENTITY: Self = Self::new(Real2::new(1.0, 0.0), Real2::new(0.0, 1.0));

    /// The tensor with these rows.
    #[inline(always)]
    pub const fn new(x: Real2, y: Real2) -> Self {
        Self { x, y }
    }
}

impl Real3x3 {
    /// The zero tensor.
    pub const ZERO: Self = Self::new(Real3::ZERO, Real3::ZERO, Real3::ZERO);
    /// The identity matrix.
    pub const IDENTITY: Self =
        Self::new(Real3::new(1.0, 0.0, 0.0), Real3::new(0.0, 1.0, 0.0), Real3::new(0.0, 0.0, 1.0));

    /// The tensor with these rows.
    #[inline(always)]
    pub const fn new(x: Real3, y: Real3, z: Real3) -> Self {
        Self { x, y, z }
    }
}
