// The methods of floats that C lacks or defines otherwise. number.rs has the host's.

// The two picks of min differ only for zeros and NaN, where OR gives -0.0 and a NaN.
#define FLOAT(T, BITS)                                                                             \
    DEVICE T T##_min(T a, T b) {                                                                   \
        return T##_from_bits(T##_to_bits(a < b ? a : b) | T##_to_bits(b < a ? b : a));             \
    }                                                                                              \
    DEVICE T T##_max(T a, T b) { return -T##_min(-a, -b); }                                        \
    DEVICE T T##_clamp(T a, T low, T high) { return T##_min(T##_max(a, low), high); }              \
    DEVICE T T##_signum(T a) { return a != a ? a : copysign((T)1, a); }                            \
    DEVICE bool T##_is_nan(T a) { return a != a; }                                                 \
    DEVICE bool T##_is_finite(T a) { return isfinite(a) != 0; }                                    \
    DEVICE bool T##_is_infinite(T a) { return isinf(a) != 0; }                                     \
    DEVICE bool T##_is_sign_negative(T a) { return T##_to_bits(a) >> (BITS - 1) != 0; }            \
    DEVICE bool T##_is_sign_positive(T a) { return !T##_is_sign_negative(a); }
