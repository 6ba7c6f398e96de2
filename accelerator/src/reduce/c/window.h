// A GPU thread's exact sum in registers. The range of f64 is cut in bins of BIN_BITS, the same for
// all threads, and a window holds LEVELS neighbouring ones. Most terms end within the first
// EAGER_LEVELS. Bits below the whole window go straight to the group's sum.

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

DEVICE u64 iso_bin_start(int bin) { return iso_level_start(1 + BIN_BITS * bin); }

DEVICE i64 iso_level_content(const iso_Window* window, int level) {
    return (i64)(f64_to_bits(window->level[level]) - iso_bin_start(window->top - level));
}

// Opens the window or moves it up so that the term fits, or else adds the term to the sum.
RARE iso_Window iso_make_room(iso_Window window, f64 term, LOCAL u64* sum) {
    u64 bits = f64_to_bits(term);
    int top = max((iso_exponent(bits) + HEADROOM + BIN_BITS - 1) / BIN_BITS, LEVELS - 1);
    if (bits == SIGN_BIT || top > HIGHEST_BIN) {
        iso_or_local(sum + DIGITS, bits == SIGN_BIT ? SAW_MINUS_ZERO : SAW_OTHER);
        if (bits != SIGN_BIT) iso_deposit_term(sum, term);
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

// Moves the terms' bits into some of the levels, and says whether any bits are left.
DEVICE bool iso_absorb(iso_Window* window, f64* terms, int count, int first_level, int end_level) {
    bool left = false;
#pragma unroll
    for (int index = 0; index < count; index++) {
#pragma unroll
        for (int level = first_level; level < end_level; level++) {
            f64 total = window->level[level] + terms[index];
            terms[index] -= total - window->level[level];
            window->level[level] = total;
        }
        left |= terms[index] != 0.0;
    }
    return left;
}

// The usual path branches twice for all the terms, so their additions overlap.
DEVICE void iso_add_summands(iso_Window* window, f64* terms, int count, LOCAL u64* sum) {
    bool fit = true;
#pragma unroll
    for (int index = 0; index < count; index++) fit &= fabs(terms[index]) < window->limit;
    if (!fit) {
#pragma unroll
        for (int index = 0; index < count; index++) {
            if (!(fabs(terms[index]) < window->limit)) {
                *window = iso_make_room(*window, terms[index], sum);
                terms[index] = fabs(terms[index]) < window->limit ? terms[index] : 0.0;
            }
        }
    }
    if (iso_absorb(window, terms, count, 0, EAGER_LEVELS) &&
        iso_absorb(window, terms, count, EAGER_LEVELS, LEVELS)) {
#pragma unroll
        for (int index = 0; index < count; index++)
            if (terms[index] != 0.0) iso_deposit_term(sum, terms[index]);
    }
}

// Adds the window to the sum. All threads of the group call this together.
RARE void iso_flush(iso_Window window, LOCAL u64* sum) {
    bool open = window.limit != 0.0;
#if HAS_WARPS
    // Threads with the same bins, which is usually the whole warp, add up before any atomic.
    u32 waiting = WARP_VOTE(open);
    int lane = THREAD_IN_GROUP % WARP_SIZE;
    if (waiting != 0u && lane == 0) iso_or_local(sum + DIGITS, SAW_OTHER);
    while (waiting != 0u) {
        int top = WARP_READ(window.top, LOWEST_BIT(waiting));
        bool joins = open && window.top == top;
        i64 mine = 0;
#pragma unroll
        for (int level = 0; level < LEVELS; level++) {
            i64 content = joins ? iso_level_content(&window, level) : 0;
#pragma unroll
            for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
                content += WARP_SWAP(content, distance);
            mine = lane == level ? content : mine;
        }
        iso_deposit(sum, mine, BIN_BITS * (top - lane));
        waiting &= ~WARP_VOTE(joins);
    }
#else
    if (!open) return;
    iso_or_local(sum + DIGITS, SAW_OTHER);
#pragma unroll
    for (int level = 0; level < LEVELS; level++)
        iso_deposit(sum, iso_level_content(&window, level), BIN_BITS * (window.top - level));
#endif
}
#endif
