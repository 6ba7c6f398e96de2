// The methods of floats that C lacks or defines otherwise. number.rs has the host's.

#if IS_CUDA
#define ROUNDING(T, WHOLE)                                                                         \
    DEVICE T T##_round_ties_even(T a) { return rint(a); }                                          \
    DEVICE T T##_floor(T a) { return floor(a); }                                                   \
    DEVICE T T##_ceil(T a) { return ceil(a); }                                                     \
    DEVICE T T##_trunc(T a) { return trunc(a); }                                                   \
    DEVICE T T##_rem(T a, T b) { return fmod(a, b); }
#else
// PoCL's own give undefined results for large operands. From WHOLE up, every float is an integer.
#define ROUNDING(T, WHOLE)                                                                         \
    DEVICE T T##_round_ties_even(T a) {                                                            \
        return fabs(a) < (T)WHOLE ? copysign((fabs(a) + (T)WHOLE) - (T)WHOLE, a) : a;              \
    }                                                                                              \
    DEVICE T T##_floor(T a) {                                                                      \
        const T nearest = T##_round_ties_even(a);                                                  \
        return nearest > a ? nearest - (T)1 : nearest;                                             \
    }                                                                                              \
    DEVICE T T##_ceil(T a) { return -T##_floor(-a); }                                              \
    DEVICE T T##_trunc(T a) { return copysign(T##_floor(fabs(a)), a); }                            \
    DEVICE T T##_rem(T a, T b) { return (T)exact_remainder(a, b); }

// Long division of the mantissas, 11 bits at a time.
DEVICE f64 exact_remainder(f64 a, f64 b) {
    const u64 x = f64_to_bits(fabs(a)), y = f64_to_bits(fabs(b)), infinity = (u64)0x7ff << 52;
    if (y == 0 || y > infinity || x >= infinity) return f64_from_bits(infinity | (u64)1 << 51);
    if (x < y) return a;
    const int high = max((int)(x >> 52), 1), low = max((int)(y >> 52), 1);
    const u64 divisor = y - ((u64)(low - 1) << 52);
    u64 rest = (x - ((u64)(high - 1) << 52)) % divisor;
    for (int gap = high - low; gap > 0; gap -= 11) rest = (rest << min(gap, 11)) % divisor;
    const u64 unit = low > 52 ? (u64)(low - 52) << 52 : (u64)1 << (low - 1);
    return copysign((f64)rest * f64_from_bits(unit), a);
}
#endif

// The two picks of min differ only for zeros and NaN, where OR gives -0.0 and a NaN.
#define FLOAT(T, BITS, WHOLE)                                                                      \
    ROUNDING(T, WHOLE)                                                                             \
    DEVICE T T##_round(T a) {                                                                      \
        const T below = T##_floor(fabs(a));                                                        \
        return copysign(fabs(a) - below >= (T)0.5 ? below + (T)1 : below, a);                      \
    }                                                                                              \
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
