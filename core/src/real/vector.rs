use super::operators::by_component;

/// A vector of two `f64`s. `+ - * /` work on each component, with a vector or a scalar.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Real2 {
    /// The first component.
    pub x: f64,
    /// The second component.
    pub y: f64,
}

/// A vector of three `f64`s. `+ - * /` work on each component, with a vector or a scalar.
///
/// Its products add their terms left to right with no fused multiply-add, here and in kernels.
///
/// ```
/// # use isofold_core::Real3;
/// let velocity = Real3::new(2.0, 3.0, 6.0);
/// assert_eq!((0.5 * velocity).norm(), 3.5);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Real3 {
    /// The first component.
    pub x: f64,
    /// The second component.
    pub y: f64,
    /// The third component.
    pub z: f64,
}

by_component!(Real2: [f64; 2] as [f64; 2] { x, y });
by_component!(Real3: [f64; 3] as [f64; 3] { x, y, z });

impl Real2 {
    /// The zero vector.
    pub const ZERO: Self = Self::splat(0.0);

    /// The vector with these components.
    #[inline(always)]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The vector with `value` as each component.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self::new(value, value)
    }
}

impl Real3 {
    /// The zero vector.
    pub const ZERO: Self = Self::splat(0.0);

    /// The vector with these components.
    #[inline(always)]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The vector with `value` as each component.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self::new(value, value, value)
    }
}
