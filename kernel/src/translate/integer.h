// Rust's integer arithmetic, where C's differs or is undefined. number.rs has the host's.

#if IS_CUDA
DEVICE u32 ones_in(u64 x) { return (u32)__popcll(x); }
DEVICE u32 zeros_before(u64 x) { return (u32)__clzll((i64)x); }
#else
DEVICE u32 ones_in(u64 x) { return (u32)popcount(x); }
DEVICE u32 zeros_before(u64 x) { return (u32)clz(x); }
#endif

// U is T without its sign. W is U, widened so that C does not promote it to int.
#define INTEGER(T, U, W, BITS, LOWEST, HIGHEST)                                                    \
    DEVICE T T##_wrapping_add(T a, T b) { return (T)((W)a + (W)b); }                               \
    DEVICE T T##_wrapping_sub(T a, T b) { return (T)((W)a - (W)b); }                               \
    DEVICE T T##_wrapping_mul(T a, T b) { return (T)((W)a * (W)b); }                               \
    DEVICE T T##_wrapping_neg(T a) { return (T)((W)0 - (W)a); }                                    \
    DEVICE T T##_shl(T a, u32 n) { return (T)((W)a << (n % BITS)); }                               \
    DEVICE T T##_shr(T a, u32 n) { return (T)(a >> (n % BITS)); }                                  \
    DEVICE bool T##_is_negative(T a) { return a != 0 && !(a > 0); }                                \
    DEVICE bool T##_is_minus_one(T a) { return T##_is_negative(a) && a == (T)(-1); }               \
    DEVICE T T##_div(T a, T b) { return T##_is_minus_one(b) ? T##_wrapping_neg(a) : (T)(a / b); }  \
    DEVICE T T##_rem(T a, T b) { return T##_is_minus_one(b) ? (T)0 : (T)(a % b); }                 \
    DEVICE T T##_min(T a, T b) { return a < b ? a : b; }                                           \
    DEVICE T T##_max(T a, T b) { return a < b ? b : a; }                                           \
    DEVICE T T##_clamp(T a, T low, T high) { return T##_min(T##_max(a, low), high); }              \
    DEVICE T T##_abs(T a) { return T##_is_negative(a) ? T##_wrapping_neg(a) : a; }                 \
    DEVICE T T##_signum(T a) { return T##_is_negative(a) ? (T)(-1) : (T)(a != 0); }                \
    DEVICE U T##_abs_diff(T a, T b) { return (U)((W)T##_max(a, b) - (W)T##_min(a, b)); }           \
    DEVICE T T##_rem_euclid(T a, T b) {                                                            \
        const T rest = T##_rem(a, b);                                                              \
        return T##_is_negative(rest) ? T##_wrapping_add(rest, T##_abs(b)) : rest;                  \
    }                                                                                              \
    DEVICE T T##_rotate_left(T a, u32 n) {                                                         \
        return (T)((W)(U)a << (n % BITS) | (W)(U)a >> ((0u - n) % BITS));                          \
    }                                                                                              \
    DEVICE T T##_rotate_right(T a, u32 n) { return T##_rotate_left(a, 0u - n); }                   \
    DEVICE u32 T##_count_ones(T a) { return ones_in((U)a); }                                       \
    DEVICE u32 T##_leading_zeros(T a) { return zeros_before((U)a) - (64 - BITS); }                 \
    DEVICE u32 T##_trailing_zeros(T a) { return ones_in((U)(~(W)a & ((W)a - 1))); }                \
    SATURATE(T, f32, LOWEST, HIGHEST)                                                              \
    SATURATE(T, f64, LOWEST, HIGHEST)

#define SATURATE(T, F, LOWEST, HIGHEST)                                                            \
    DEVICE T T##_from_##F(F x) {                                                                   \
        if (x != x) return 0;                                                                      \
        if (x <= (F)(LOWEST)) return (T)(LOWEST);                                                  \
        if (x >= (F)(HIGHEST)) return (T)(HIGHEST);                                                \
        return (T)x;                                                                               \
    }
