use super::operators::by_component;
use super::{Real2x2, Real3x3};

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

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The cross product's component out of the plane.
    #[inline(always)]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// The length: the square root of `self.dot(self)`.
    #[doc(alias = "normL2")]
    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The tensor product, whose row `i` is `self[i] * other`.
    #[doc(alias = "prodTens")]
    #[inline(always)]
    pub fn outer(self, other: Self) -> Real2x2 {
        Real2x2::new(self.x * other, self.y * other)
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

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[doc(alias = "vecMul")]
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The length: the square root of `self.dot(self)`.
    #[doc(alias = "normL2")]
    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The tensor product, whose row `i` is `self[i] * other`.
    #[doc(alias = "prodTens")]
    #[inline(always)]
    pub fn outer(self, other: Self) -> Real3x3 {
        Real3x3::new(self.x * other, self.y * other, self.z * other)
    }
}
