// A CPU thread folds one long run. It gathers terms in blocks that stay in its cache, and sums each
// block with wide vectors.
//
// FOR_EACH_SUMMAND(X) gives X(index, sum that it goes to, value of the term).

#if CPU_SHAPED
#define VECTORS 4
#define STEP (VECTORS * 8)
// 32 additions for each lane take 5 bits of a level, and staying inside its binade takes 2.
#define BLOCK (32 * STEP)
#define HEADROOM 7
#define LEVEL_BITS (53 - HEADROOM)
// A pass costs a tenth of adding the terms one by one, and three cover some 80 decimal digits.
#define MOST_PASSES 3

#if SUMS > 0
DEVICE long8 iso_magnitude(double8 terms)
{
    return as_long8(terms) & (i64)~SIGN_BIT;
}

DEVICE u64 iso_largest_lane(long8 lanes)
{
    long4 four = max(lanes.lo, lanes.hi);
    long2 two = max(four.lo, four.hi);
    return (u64)max(two.x, two.y);
}

DEVICE void iso_deposit_level(LOCAL u64* sum, const double8* level, int exponent)
{
    long8 lanes = 0;
#pragma unroll
    for (int vector = 0; vector < VECTORS; vector++)
        lanes += as_long8(level[vector]) - (i64)iso_level_start(exponent);
    long4 four = lanes.lo + lanes.hi;
    iso_deposit(sum, four.x + four.y + four.z + four.w, exponent - 1);
}

// Moves the leading bits of the terms to two levels, and from there to the sum. Leaves the rest of
// each term in its place, and returns the largest magnitude among them.
DEVICE u64 iso_skim(LOCAL u64* sum, double8* terms, int vectors, int high_exponent)
{
    int low_exponent = max(high_exponent - LEVEL_BITS, 1);
    double8 high[VECTORS], low[VECTORS];
    long8 largest[VECTORS];
#pragma unroll
    for (int vector = 0; vector < VECTORS; vector++) {
        high[vector] = f64_from_bits(iso_level_start(high_exponent));
        low[vector] = f64_from_bits(iso_level_start(low_exponent));
        largest[vector] = 0;
    }
    for (int first = 0; first < vectors; first += VECTORS) {
#pragma unroll
        for (int vector = 0; vector < VECTORS; vector++) {
            double8 rest = terms[first + vector];
            double8 new_high = high[vector] + rest;
            rest -= new_high - high[vector];
            double8 new_low = low[vector] + rest;
            rest -= new_low - low[vector];
            high[vector] = new_high;
            low[vector] = new_low;
            terms[first + vector] = rest;
            largest[vector] = max(largest[vector], iso_magnitude(rest));
        }
    }
    iso_deposit_level(sum, high, high_exponent);
    iso_deposit_level(sum, low, low_exponent);
    return iso_largest_lane(max(max(largest[0], largest[1]), max(largest[2], largest[3])));
}

typedef union {
    f64 terms[BLOCK];
    double8 vectors[BLOCK / 8];
} iso_Block;

// `largest` is the greatest of the terms' bits without their signs.
RARE void iso_add_block(LOCAL u64* sum, iso_Block* block, int count, u64 largest)
{
    u64 other_than_minus_zero = largest;
    for (int index = 0; index < count && other_than_minus_zero == 0; index++)
        other_than_minus_zero = f64_to_bits(block->terms[index]) ^ SIGN_BIT;
    iso_or_local(sum + DIGITS, other_than_minus_zero != 0 ? SAW_OTHER : SAW_MINUS_ZERO);

    for (; count % STEP != 0; count++)
        block->terms[count] = 0.0;
    for (int pass = 0; pass < MOST_PASSES && largest != 0; pass++) {
        int exponent = iso_exponent(largest) + 1 + HEADROOM;
        if (exponent >= INFINITE_EXPONENT)
            break;
        largest = iso_skim(sum, block->vectors, count / 8, exponent);
    }
    if (largest != 0)
        for (int index = 0; index < count; index++)
            if (block->terms[index] != 0.0)
                iso_deposit_term(sum, block->terms[index]);
}
#endif

DEVICE iso_Words iso_fold(PARAMETERS u64 count, LOCAL u64* sums)
{
    iso_Words words = iso_no_words();
    u64 run = ((count + GROUP_COUNT - 1) / GROUP_COUNT + BLOCK - 1) / BLOCK * BLOCK;
    u64 end = min(count, (GROUP_INDEX + 1) * run);
    for (u64 first = GROUP_INDEX * run; first < end; first += BLOCK) {
        u64 length = min((u64)BLOCK, end - first);
#define DECLARE_BLOCK(summand, sum, value)                                                         \
    iso_Block block##summand;                                                                      \
    u64 largest##summand = 0;
        FOR_EACH_SUMMAND(DECLARE_BLOCK)
        for (u64 index = 0; index < length; index++) {
            iso_Term term[1] = { 0 };
            iso_element(first + index, term AND_ARGUMENTS);
            iso_add_words(&words, term);
#define GATHER(summand, sum, value)                                                                \
    block##summand.terms[index] = value;                                                           \
    largest##summand = max(largest##summand, f64_to_bits(value) & ~SIGN_BIT);
            FOR_EACH_SUMMAND(GATHER)
        }
#define ADD_BLOCK(summand, sum, value)                                                             \
    iso_add_block(sums + sum * SUM_WORDS, &block##summand, (int)length, largest##summand);
        FOR_EACH_SUMMAND(ADD_BLOCK)
    }
    return words;
}
#endif

