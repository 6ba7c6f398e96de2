// A GPU thread's exact sum in registers. The range of f64 is cut in bins of BIN_BITS, the same for
// all threads, and a window holds LEVELS neighbouring ones. A term's bits below the window go
// straight to the group's sum, which happens only if it is far smaller than the thread's largest.

#if !CPU_SHAPED && SUMS > 0
#define BIN_BITS 40
// A level takes terms this many bits below itself, so it stays in its binade for 4095 additions.
#define HEADROOM (53 - BIN_BITS)
#define HIGHEST_BIN 51

typedef struct {
    f64 level[LEVELS];
    // Terms below this fit. It is zero until a term other than -0.0 opens the window.
    f64 limit;
    // The bin of level 0.
    int top;
} iso_Window;

DEVICE u64 iso_bin_start(int bin)
{
    return iso_level_start(1 + BIN_BITS * bin);
}

DEVICE i64 iso_level_content(const iso_Window* window, int level)
{
    return (i64)(f64_to_bits(window->level[level]) - iso_bin_start(window->top - level));
}

// Opens the window or moves it up so that the term fits, or else adds the term to the sum.
RARE iso_Window iso_make_room(iso_Window window, f64 term, LOCAL u64* sum)
{
    u64 bits = f64_to_bits(term);
    int top = max((iso_exponent(bits) + HEADROOM + BIN_BITS - 1) / BIN_BITS, LEVELS - 1);
    if (bits == SIGN_BIT || top > HIGHEST_BIN) {
        iso_or_local(sum + DIGITS, bits == SIGN_BIT ? SAW_MINUS_ZERO : SAW_OTHER);
        if (bits != SIGN_BIT)
            iso_deposit_term(sum, term);
        return window;
    }
    int kept = window.limit != 0.0 ? LEVELS : 0;
#pragma unroll 1
    for (; kept > 0 && window.top < top; kept--) {
        int lowest = window.top - (LEVELS - 1);
        iso_deposit(sum, iso_level_content(&window, LEVELS - 1), BIN_BITS * lowest);
#pragma unroll
        for (int level = LEVELS - 1; level > 0; level--)
            window.level[level] = window.level[level - 1];
        window.top++;
        window.level[0] = f64_from_bits(iso_bin_start(window.top));
    }
    if (kept == 0) {
#pragma unroll
        for (int level = 0; level < LEVELS; level++)
            window.level[level] = f64_from_bits(iso_bin_start(top - level));
    }
    window.top = top;
    window.limit = f64_from_bits((u64)(1 + BIN_BITS * top - HEADROOM) << 52);
    return window;
}

DEVICE void iso_add_summand(iso_Window* window, f64 term, LOCAL u64* sum)
{
    if (!(fabs(term) < window->limit)) {
        *window = iso_make_room(*window, term, sum);
        if (!(fabs(term) < window->limit))
            term = 0.0;
    }
#pragma unroll
    for (int level = 0; level < LEVELS; level++) {
        f64 total = window->level[level] + term;
        term -= total - window->level[level];
        window->level[level] = total;
    }
    if (term != 0.0)
        iso_deposit_term(sum, term);
}

// Adds the window to the sum. All threads of the group call this together.
RARE void iso_flush(iso_Window window, LOCAL u64* sum)
{
    bool open = window.limit != 0.0;
#if IS_CUDA
    // Threads with the same bins, which is usually the whole warp, add up before any atomic.
    u32 waiting = __ballot_sync(WHOLE_WARP, open);
    int lane = THREAD_IN_GROUP % WARP_SIZE;
    if (waiting != 0u && lane == 0)
        iso_or_local(sum + DIGITS, SAW_OTHER);
    while (waiting != 0u) {
        int top = __shfl_sync(WHOLE_WARP, window.top, __ffs(waiting) - 1);
        bool joins = open && window.top == top;
        i64 mine = 0;
#pragma unroll
        for (int level = 0; level < LEVELS; level++) {
            i64 content = joins ? iso_level_content(&window, level) : 0;
#pragma unroll
            for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
                content += __shfl_xor_sync(WHOLE_WARP, content, distance);
            mine = lane == level ? content : mine;
        }
        iso_deposit(sum, mine, BIN_BITS * (top - lane));
        waiting &= ~__ballot_sync(WHOLE_WARP, joins);
    }
#else
    if (!open)
        return;
    iso_or_local(sum + DIGITS, SAW_OTHER);
#pragma unroll
    for (int level = 0; level < LEVELS; level++)
        iso_deposit(sum, iso_level_content(&window, level), BIN_BITS * (window.top - level));
#endif
}
#endif

