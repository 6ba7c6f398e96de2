// Real3 and Real3x3. Each function rounds just as the method of its name in isofold-core does.

typedef struct {
    f64 x, y, z;
} Real3;

typedef struct {
    Real3 x, y, z;
} Real3x3;

DEVICE Real3 Real3_new(f64 x, f64 y, f64 z) {
    const Real3 vector = {x, y, z};
    return vector;
}

DEVICE Real3x3 Real3x3_new(Real3 x, Real3 y, Real3 z) {
    const Real3x3 tensor = {x, y, z};
    return tensor;
}

DEVICE Real3 Real3_splat(f64 a) { return Real3_new(a, a, a); }

DEVICE Real3x3 Real3x3_splat(f64 a) {
    return Real3x3_new(Real3_splat(a), Real3_splat(a), Real3_splat(a));
}

DEVICE Real3 Real3_neg(Real3 a) { return Real3_new(-a.x, -a.y, -a.z); }

DEVICE Real3x3 Real3x3_neg(Real3x3 a) {
    return Real3x3_new(Real3_neg(a.x), Real3_neg(a.y), Real3_neg(a.z));
}

#define REAL3_OPERATOR(name, SIGN)                                                                 \
    DEVICE Real3 Real3_##name(Real3 a, Real3 b) {                                                  \
        return Real3_new(a.x SIGN b.x, a.y SIGN b.y, a.z SIGN b.z);                                \
    }                                                                                              \
    DEVICE Real3x3 Real3x3_##name(Real3x3 a, Real3x3 b) {                                          \
        return Real3x3_new(Real3_##name(a.x, b.x), Real3_##name(a.y, b.y),                         \
                           Real3_##name(a.z, b.z));                                                \
    }

REAL3_OPERATOR(add, +)
REAL3_OPERATOR(sub, -)
REAL3_OPERATOR(mul, *)
REAL3_OPERATOR(div, /)

DEVICE f64 Real3_dot(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE f64 Real3_norm(Real3 a) { return sqrt(Real3_dot(a, a)); }

DEVICE Real3 Real3_cross(Real3 a, Real3 b) {
    return Real3_new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

DEVICE Real3x3 Real3_outer(Real3 a, Real3 b) {
    return Real3x3_new(Real3_mul(Real3_splat(a.x), b), Real3_mul(Real3_splat(a.y), b),
                       Real3_mul(Real3_splat(a.z), b));
}

DEVICE f64 Real3x3_trace(Real3x3 a) { return a.x.x + a.y.y + a.z.z; }
DEVICE f64 Real3x3_determinant(Real3x3 a) { return Real3_dot(a.x, Real3_cross(a.y, a.z)); }

DEVICE f64 Real3x3_dot(Real3x3 a, Real3x3 b) {
    return Real3_dot(a.x, b.x) + Real3_dot(a.y, b.y) + Real3_dot(a.z, b.z);
}

DEVICE f64 Real3x3_norm(Real3x3 a) { return sqrt(Real3x3_dot(a, a)); }

DEVICE Real3x3 Real3x3_transpose(Real3x3 a) {
    return Real3x3_new(Real3_new(a.x.x, a.y.x, a.z.x), Real3_new(a.x.y, a.y.y, a.z.y),
                       Real3_new(a.x.z, a.y.z, a.z.z));
}

DEVICE Real3x3 Real3x3_inverse(Real3x3 a) {
    const Real3x3 cofactors =
        Real3x3_new(Real3_cross(a.y, a.z), Real3_cross(a.z, a.x), Real3_cross(a.x, a.y));
    return Real3x3_div(Real3x3_transpose(cofactors), Real3x3_splat(Real3x3_determinant(a)));
}

DEVICE Real3 Real3x3_mul_vector(Real3x3 a, Real3 b) {
    return Real3_new(Real3_dot(a.x, b), Real3_dot(a.y, b), Real3_dot(a.z, b));
}

DEVICE Real3x3 Real3x3_mul_matrix(Real3x3 a, Real3x3 b) {
    const Real3x3 columns = Real3x3_transpose(b);
    return Real3x3_new(Real3x3_mul_vector(columns, a.x), Real3x3_mul_vector(columns, a.y),
                       Real3x3_mul_vector(columns, a.z));
}
