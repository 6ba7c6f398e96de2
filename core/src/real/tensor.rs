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

    /// The tensor whose rows are this one's columns.
    #[inline(always)]
    pub fn transpose(self) -> Self {
        Self::new(Real2::new(self.x.x, self.y.x), Real2::new(self.x.y, self.y.y))
    }

    /// The sum of the diagonal.
    #[inline(always)]
    pub fn trace(self) -> f64 {
        self.x.x + self.y.y
    }

    /// The determinant.
    #[inline(always)]
    pub fn determinant(self) -> f64 {
        self.x.cross(self.y)
    }

    /// The inverse. That of a singular tensor has infinities or NaN.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::new(Real2::new(self.y.y, -self.x.y), Real2::new(-self.y.x, self.x.x))
            / self.determinant()
    }

    /// The double contraction: the sum of the products of all components.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.x.dot(other.x) + self.y.dot(other.y)
    }

    /// The Frobenius norm.
    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The product with a column vector.
    #[inline(always)]
    pub fn mul_vector(self, vector: Real2) -> Real2 {
        Real2::new(self.x.dot(vector), self.y.dot(vector))
    }

    /// The matrix product.
    #[inline(always)]
    pub fn mul_matrix(self, other: Self) -> Self {
        let columns = other.transpose();
        Self::new(columns.mul_vector(self.x), columns.mul_vector(self.y))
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

    /// The tensor whose rows are this one's columns.
    #[doc(alias = "matrixTranspose")]
    #[inline(always)]
    pub fn transpose(self) -> Self {
        Self::new(
            Real3::new(self.x.x, self.y.x, self.z.x),
            Real3::new(self.x.y, self.y.y, self.z.y),
            Real3::new(self.x.z, self.y.z, self.z.z),
        )
    }

    /// The sum of the diagonal.
    #[inline(always)]
    pub fn trace(self) -> f64 {
        self.x.x + self.y.y + self.z.z
    }

    /// The determinant.
    #[doc(alias = "matrixDeterminant")]
    #[inline(always)]
    pub fn determinant(self) -> f64 {
        self.x.dot(self.y.cross(self.z))
    }

    /// The inverse. That of a singular tensor has infinities or NaN.
    #[doc(alias = "inverseMatrix")]
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self::new(self.y.cross(self.z), self.z.cross(self.x), self.x.cross(self.y)).transpose()
            / self.determinant()
    }

    /// The double contraction: the sum of the products of all components.
    #[doc(alias = "doubleContraction")]
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.x.dot(other.x) + self.y.dot(other.y) + self.z.dot(other.z)
    }

    /// The Frobenius norm.
    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The product with a column vector.
    #[doc(alias = "prodTensVec")]
    #[inline(always)]
    pub fn mul_vector(self, vector: Real3) -> Real3 {
        Real3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// The matrix product.
    #[doc(alias = "matrixProduct")]
    #[inline(always)]
    pub fn mul_matrix(self, other: Self) -> Self {
        let columns = other.transpose();
        let row = |row| columns.mul_vector(row);
        Self::new(row(self.x), row(self.y), row(self.z))
    }
}
