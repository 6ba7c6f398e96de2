//! The arithmetic of the vectors, the tensors and `HpReal`, in the kernel subset of Rust. This crate
//! makes methods of it and `isofold-kernel` makes device code, so the two cannot round differently.

use super::{HpReal, Real2, Real2x2, Real3, Real3x3};

/// Passes the definitions to the macro `$define`. A method's receiver is `this`.
#[doc(hidden)]
#[macro_export]
macro_rules! __real_arithmetic {
    ($define:ident) => {
        $define! {
            /// The rounded sum, and what it lacks.
            const fn parts_of_sum(a: f64, b: f64) -> (f64, f64) {
                // Adding a zero could lose the sign of another.
                let high = if b == 0.0 { a } else { a + b };
                let low = if a.abs() >= b.abs() { (a - high) + b } else { (b - high) + a };
                (high, if high.is_finite() { low } else { 0.0 })
            }

            impl Real2 as real2 {
                /// The scalar product.
                pub fn dot(this, other: Real2) -> f64 {
                    this.x * other.x + this.y * other.y
                }

                /// The cross product's component out of the plane.
                pub fn cross(this, other: Real2) -> f64 {
                    this.x * other.y - this.y * other.x
                }

                /// The length: the square root of `self.dot(self)`.
                #[doc(alias = "normL2")]
                pub fn norm(this) -> f64 {
                    this.dot(this).sqrt()
                }

                /// The tensor product, whose row `i` is `self[i] * other`.
                #[doc(alias = "prodTens")]
                pub fn outer(this, other: Real2) -> Real2x2 {
                    Real2x2::new(this.x * other, this.y * other)
                }
            }

            impl Real3 as real3 {
                /// The scalar product.
                pub fn dot(this, other: Real3) -> f64 {
                    this.x * other.x + this.y * other.y + this.z * other.z
                }

                /// The cross product.
                #[doc(alias = "vecMul")]
                pub fn cross(this, other: Real3) -> Real3 {
                    Real3::new(
                        this.y * other.z - this.z * other.y,
                        this.z * other.x - this.x * other.z,
                        this.x * other.y - this.y * other.x,
                    )
                }

                /// The length: the square root of `self.dot(self)`.
                #[doc(alias = "normL2")]
                pub fn norm(this) -> f64 {
                    this.dot(this).sqrt()
                }

                /// The tensor product, whose row `i` is `self[i] * other`.
                #[doc(alias = "prodTens")]
                pub fn outer(this, other: Real3) -> Real3x3 {
                    Real3x3::new(this.x * other, this.y * other, this.z * other)
                }
            }

            impl Real2x2 as real2x2 {
                /// The tensor whose rows are this one's columns.
                pub fn transpose(this) -> Real2x2 {
                    Real2x2::new(Real2::new(this.x.x, this.y.x), Real2::new(this.x.y, this.y.y))
                }

                /// The sum of the diagonal.
                pub fn trace(this) -> f64 {
                    this.x.x + this.y.y
                }

                /// The determinant.
                pub fn determinant(this) -> f64 {
                    this.x.cross(this.y)
                }

                /// The inverse. That of a singular tensor has infinities or NaN.
                pub fn inverse(this) -> Real2x2 {
                    Real2x2::new(Real2::new(this.y.y, -this.x.y), Real2::new(-this.y.x, this.x.x))
                        / this.determinant()
                }

                /// The double contraction: the sum of the products of all components.
                pub fn dot(this, other: Real2x2) -> f64 {
                    this.x.dot(other.x) + this.y.dot(other.y)
                }

                /// The Frobenius norm.
                pub fn norm(this) -> f64 {
                    this.dot(this).sqrt()
                }

                /// The product with a column vector.
                pub fn mul_vector(this, vector: Real2) -> Real2 {
                    Real2::new(this.x.dot(vector), this.y.dot(vector))
                }

                /// The matrix product.
                pub fn mul_matrix(this, other: Real2x2) -> Real2x2 {
                    let columns = other.transpose();
                    Real2x2::new(columns.mul_vector(this.x), columns.mul_vector(this.y))
                }
            }

            impl Real3x3 as real3x3 {
                /// The tensor whose rows are this one's columns.
                #[doc(alias = "matrixTranspose")]
                pub fn transpose(this) -> Real3x3 {
                    Real3x3::new(
                        Real3::new(this.x.x, this.y.x, this.z.x),
                        Real3::new(this.x.y, this.y.y, this.z.y),
                        Real3::new(this.x.z, this.y.z, this.z.z),
                    )
                }

                /// The sum of the diagonal.
                pub fn trace(this) -> f64 {
                    this.x.x + this.y.y + this.z.z
                }

                /// The determinant.
                #[doc(alias = "matrixDeterminant")]
                pub fn determinant(this) -> f64 {
                    this.x.dot(this.y.cross(this.z))
                }

                /// The inverse. That of a singular tensor has infinities or NaN.
                #[doc(alias = "inverseMatrix")]
                pub fn inverse(this) -> Real3x3 {
                    let (x, y, z) = (this.x, this.y, this.z);
                    Real3x3::new(y.cross(z), z.cross(x), x.cross(y)).transpose()
                        / this.determinant()
                }

                /// The double contraction: the sum of the products of all components.
                #[doc(alias = "doubleContraction")]
                pub fn dot(this, other: Real3x3) -> f64 {
                    this.x.dot(other.x) + this.y.dot(other.y) + this.z.dot(other.z)
                }

                /// The Frobenius norm.
                pub fn norm(this) -> f64 {
                    this.dot(this).sqrt()
                }

                /// The product with a column vector.
                #[doc(alias = "prodTensVec")]
                pub fn mul_vector(this, vector: Real3) -> Real3 {
                    Real3::new(this.x.dot(vector), this.y.dot(vector), this.z.dot(vector))
                }

                /// The matrix product.
                #[doc(alias = "matrixProduct")]
                pub fn mul_matrix(this, other: Real3x3) -> Real3x3 {
                    let columns = other.transpose();
                    Real3x3::new(
                        columns.mul_vector(this.x),
                        columns.mul_vector(this.y),
                        columns.mul_vector(this.z),
                    )
                }
            }

            impl HpReal as hp_real {
                pub(super) fn plus(this, other: HpReal) -> HpReal {
                    // Zeros add as an `f64`'s do, for the sake of the sign.
                    if this.high() == 0.0 && other.high() == 0.0 {
                        return HpReal::from(this.high() + other.high());
                    }
                    let highs = HpReal::new(this.high(), other.high());
                    let lows = HpReal::new(this.low(), other.low());
                    let most = HpReal::new(highs.high(), highs.low() + lows.high());
                    HpReal::new(most.high(), most.low() + lows.low())
                }

                pub(super) fn minus(this, other: HpReal) -> HpReal {
                    this + -other
                }

                pub(super) fn times(this, other: HpReal) -> HpReal {
                    let product = this.high() * other.high();
                    if !product.is_finite() {
                        return HpReal::from(product);
                    }
                    let error = this.high().mul_add(other.high(), -product);
                    let crossed = this.high() * other.low() + this.low() * other.high();
                    HpReal::new(product, error + crossed)
                }

                pub(super) fn over(this, other: HpReal) -> HpReal {
                    let quotient = this.high() / other.high();
                    if !quotient.is_finite() || !other.high().is_finite() {
                        return HpReal::from(quotient);
                    }
                    let remainder = (-quotient).mul_add(other.high(), this.high());
                    let rest = (remainder + this.low()) - quotient * other.low();
                    HpReal::new(quotient, rest / other.high())
                }
            }
        }
    };
}

macro_rules! methods {
    (
        $(#[$about:meta])* const fn $function:ident $inputs:tt -> $output:ty $code:block
        $(impl $type:ident as $module:ident {$(
            $(#[$attribute:meta])*
            $visibility:vis fn $name:ident($this:ident $(, $other:ident: $other_type:ty)?)
                -> $result:ty $body:block
        )*})*
    ) => {
        $(#[$about])*
        #[inline(always)]
        pub(super) const fn $function $inputs -> $output $code

        $(impl $type {$(
            $(#[$attribute])*
            #[inline(always)]
            $visibility fn $name(self $(, $other: $other_type)?) -> $result {
                let $this = self;
                $body
            }
        )*})*
    };
}

__real_arithmetic!(methods);
