// A CPU thread's exact sum of a block of terms, in two levels of wide vectors at a time.

#if CPU_SHAPED
#define VECTORS 4
#define STEP (VECTORS * 8)
// 32 additions for each lane take 5 bits of a level, and staying inside its binade takes 2.
#define BLOCK (32 * STEP)
#define HEADROOM 7
#define LEVEL_BITS (53 - HEADROOM)
// A pass costs a tenth of adding the terms one by one, and three cover some 80 decimal digits.
#define MOST_PASSES 3
// The next block may have terms this many bits larger, and still use the same levels.
#define SLACK 4
#endif

#if CPU_SHAPED && SUMS > 0
typedef struct {
    double8 high[VECTORS], low[VECTORS];
    int high_exponent, low_exponent;
} iso_Levels;

typedef union {
    f64 terms[BLOCK];
    double8 vectors[BLOCK / 8];
} iso_Block;

DEVICE long8 iso_magnitude(double8 terms) { return as_long8(terms) & (i64)~SIGN_BIT; }

DEVICE u64 iso_largest_lane(long8 lanes) {
    long4 four = max(lanes.lo, lanes.hi);
    long2 two = max(four.lo, four.hi);
    return (u64)max(two.x, two.y);
}

// The exponent of a high level that has room for a block of such magnitudes.
DEVICE int iso_exponent_above(u64 largest) { return iso_exponent(largest) + 1 + HEADROOM; }

DEVICE void iso_open_levels(iso_Levels* levels, int exponent) {
    levels->high_exponent = exponent;
    levels->low_exponent = max(exponent - LEVEL_BITS, 1);
#pragma unroll
    for (int vector = 0; vector < VECTORS; vector++) {
        levels->high[vector] = f64_from_bits(iso_level_start(levels->high_exponent));
        levels->low[vector] = f64_from_bits(iso_level_start(levels->low_exponent));
    }
}

// Gives what the level cannot hold.
DEVICE double8 iso_split(double8* level, double8 terms) {
    double8 total = *level + terms;
    terms -= total - *level;
    *level = total;
    return terms;
}

DEVICE double8 iso_split_twice(iso_Levels* levels, int vector, double8 terms) {
    return iso_split(levels->low + vector, iso_split(levels->high + vector, terms));
}

DEVICE void iso_deposit_level(LOCAL u64* sum, const double8* level, int exponent) {
    long8 lanes = 0;
#pragma unroll
    for (int vector = 0; vector < VECTORS; vector++)
        lanes += as_long8(level[vector]) - (i64)iso_level_start(exponent);
    long4 four = lanes.lo + lanes.hi;
    iso_deposit(sum, four.x + four.y + four.z + four.w, exponent - 1);
}

DEVICE void iso_deposit_levels(LOCAL u64* sum, const iso_Levels* levels) {
    iso_deposit_level(sum, levels->high, levels->high_exponent);
    iso_deposit_level(sum, levels->low, levels->low_exponent);
}

// Moves the leading bits of the terms to the sum. Leaves the rest of each term in its place, and
// returns the largest magnitude among them.
DEVICE u64 iso_skim(LOCAL u64* sum, double8* terms, int vectors, int exponent) {
    iso_Levels levels;
    iso_open_levels(&levels, exponent);
    long8 largest = 0;
    for (int first = 0; first < vectors; first += VECTORS) {
#pragma unroll
        for (int vector = 0; vector < VECTORS; vector++) {
            terms[first + vector] = iso_split_twice(&levels, vector, terms[first + vector]);
            largest = max(largest, iso_magnitude(terms[first + vector]));
        }
    }
    iso_deposit_levels(sum, &levels);
    return iso_largest_lane(largest);
}

// `largest` is the greatest of the terms' bits without their signs. Gives the exponent at which one
// pass may do for the next block, or zero.
RARE int iso_add_block(LOCAL u64* sum, iso_Block* block, int count, u64 largest) {
    u64 other_than_minus_zero = largest;
    for (int index = 0; index < count && other_than_minus_zero == 0; index++)
        other_than_minus_zero = f64_to_bits(block->terms[index]) ^ SIGN_BIT;
    iso_or_local(sum + DIGITS, other_than_minus_zero != 0 ? SAW_OTHER : SAW_MINUS_ZERO);

    for (; count % STEP != 0; count++) block->terms[count] = 0.0;
    int next = iso_exponent_above(largest) + SLACK, passes = 0;
    while (largest != 0 && passes < MOST_PASSES &&
           iso_exponent_above(largest) < INFINITE_EXPONENT) {
        largest = iso_skim(sum, block->vectors, count / 8, iso_exponent_above(largest));
        passes++;
    }
    if (largest != 0)
        for (int index = 0; index < count; index++)
            if (block->terms[index] != 0.0) iso_deposit_term(sum, block->terms[index]);
    return passes == 1 && next < INFINITE_EXPONENT ? next : 0;
}

#if defined(PACKED_X) && SUMS == 1
#define SUMS_IN_PLACE
// Adds a whole block straight from its arrays, so that the arithmetic hides behind the loads. Adds
// nothing unless all of it fits the levels.
DEVICE bool iso_add_in_place(LOCAL u64* sum, GLOBAL const iso_Scalar* x, GLOBAL const iso_Scalar* y,
                             int exponent) {
    iso_Levels levels;
    iso_open_levels(&levels, exponent);
    // Only the exponents count, and more processors have a maximum of 32 bits than of 64.
    int16 largest = 0;
    long8 left = 0;
    for (int first = 0; first < BLOCK / 8; first += VECTORS) {
#pragma unroll
        for (int vector = 0; vector < VECTORS; vector++) {
            double8 terms =
                convert_double8(TERM_OF(vload8(first + vector, x), vload8(first + vector, y)));
            largest = max(largest, as_int16(iso_magnitude(terms)));
            left |= iso_magnitude(iso_split_twice(&levels, vector, terms));
        }
    }
    bool fits = iso_exponent_above(iso_largest_lane(as_long8(largest))) <= exponent &&
                iso_largest_lane(left) == 0;
    if (fits) iso_deposit_levels(sum, &levels);
    return fits;
}
#endif
#endif
