// Real2 and Real2x2. Each function rounds just as the method of its name in isofold-core does.

typedef struct {
    f64 x, y;
} Real2;

typedef struct {
    Real2 x, y;
} Real2x2;

DEVICE Real2 Real2_new(f64 x, f64 y) {
    const Real2 vector = {x, y};
    return vector;
}

DEVICE Real2x2 Real2x2_new(Real2 x, Real2 y) {
    const Real2x2 tensor = {x, y};
    return tensor;
}

DEVICE Real2 Real2_splat(f64 a) { return Real2_new(a, a); }
DEVICE Real2x2 Real2x2_splat(f64 a) { return Real2x2_new(Real2_splat(a), Real2_splat(a)); }
DEVICE Real2 Real2_neg(Real2 a) { return Real2_new(-a.x, -a.y); }
DEVICE Real2x2 Real2x2_neg(Real2x2 a) { return Real2x2_new(Real2_neg(a.x), Real2_neg(a.y)); }

#define REAL2_OPERATOR(name, SIGN)                                                                 \
    DEVICE Real2 Real2_##name(Real2 a, Real2 b) { return Real2_new(a.x SIGN b.x, a.y SIGN b.y); }  \
    DEVICE Real2x2 Real2x2_##name(Real2x2 a, Real2x2 b) {                                          \
        return Real2x2_new(Real2_##name(a.x, b.x), Real2_##name(a.y, b.y));                        \
    }

REAL2_OPERATOR(add, +)
REAL2_OPERATOR(sub, -)
REAL2_OPERATOR(mul, *)
REAL2_OPERATOR(div, /)

DEVICE f64 Real2_dot(Real2 a, Real2 b) { return a.x * b.x + a.y * b.y; }
DEVICE f64 Real2_cross(Real2 a, Real2 b) { return a.x * b.y - a.y * b.x; }
DEVICE f64 Real2_norm(Real2 a) { return sqrt(Real2_dot(a, a)); }
DEVICE Real2x2 Real2_outer(Real2 a, Real2 b) {
    return Real2x2_new(Real2_mul(Real2_splat(a.x), b), Real2_mul(Real2_splat(a.y), b));
}

DEVICE f64 Real2x2_trace(Real2x2 a) { return a.x.x + a.y.y; }
DEVICE f64 Real2x2_determinant(Real2x2 a) { return Real2_cross(a.x, a.y); }
DEVICE f64 Real2x2_dot(Real2x2 a, Real2x2 b) { return Real2_dot(a.x, b.x) + Real2_dot(a.y, b.y); }
DEVICE f64 Real2x2_norm(Real2x2 a) { return sqrt(Real2x2_dot(a, a)); }

DEVICE Real2x2 Real2x2_transpose(Real2x2 a) {
    return Real2x2_new(Real2_new(a.x.x, a.y.x), Real2_new(a.x.y, a.y.y));
}

DEVICE Real2x2 Real2x2_inverse(Real2x2 a) {
    const Real2x2 adjugate = Real2x2_new(Real2_new(a.y.y, -a.x.y), Real2_new(-a.y.x, a.x.x));
    return Real2x2_div(adjugate, Real2x2_splat(Real2x2_determinant(a)));
}

DEVICE Real2 Real2x2_mul_vector(Real2x2 a, Real2 b) {
    return Real2_new(Real2_dot(a.x, b), Real2_dot(a.y, b));
}

DEVICE Real2x2 Real2x2_mul_matrix(Real2x2 a, Real2x2 b) {
    const Real2x2 columns = Real2x2_transpose(b);
    return Real2x2_new(Real2x2_mul_vector(columns, a.x), Real2x2_mul_vector(columns, a.y));
}
