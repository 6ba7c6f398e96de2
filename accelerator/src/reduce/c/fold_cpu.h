// A CPU thread folds one long run. It gathers terms in blocks that stay in its cache.
//
// FOR_EACH_SUMMAND(X) gives X(index, sum that it goes to, value of the term).

#if CPU_SHAPED
#define DECLARE_BLOCK(summand, sum, value)                                                         \
    iso_Block block##summand;                                                                      \
    u64 largest##summand = 0;
#define GATHER(summand, sum, value)                                                                \
    block##summand.terms[index] = value;                                                           \
    largest##summand = max(largest##summand, f64_to_bits(value) & ~SIGN_BIT);
#define ADD_BLOCK(summand, sum, value)                                                             \
    exponent = iso_add_block(sums + sum * SUM_WORDS, &block##summand, length, largest##summand);

DEVICE iso_Words iso_fold(PARAMETERS u64 count, LOCAL u64* sums) {
    iso_Words words = iso_no_words();
    int exponent = 0;
    u64 run = ((count + GROUP_COUNT - 1) / GROUP_COUNT + BLOCK - 1) / BLOCK * BLOCK;
    u64 end = min(count, (GROUP_INDEX + 1) * run);
    for (u64 first = GROUP_INDEX * run; first < end; first += BLOCK) {
        u64 length = min((u64)BLOCK, end - first);
#ifdef SUMS_IN_PLACE
        if (length == BLOCK && exponent != 0 &&
            iso_add_in_place(sums, PACKED_X + first, PACKED_Y + first, exponent)) {
            for (u64 index = 0; index < BLOCK && WORDS > 0; index++) {
                iso_Term term[1] = {0};
                RAISE(iso_element((Size)(first + index), term AND_ARGUMENTS));
                iso_add_words(&words, term);
            }
            continue;
        }
#endif
        iso_Words of_block = iso_no_words();
        FOR_EACH_SUMMAND(DECLARE_BLOCK)
        for (u64 index = 0; index < length; index++) {
            iso_Term term[1] = {0};
            RAISE(iso_element((Size)(first + index), term AND_ARGUMENTS));
            iso_add_words(&of_block, term);
            FOR_EACH_SUMMAND(GATHER)
        }
        FOR_EACH_SUMMAND(ADD_BLOCK)
        iso_merge_words(&words, &of_block);
    }
    return words;
}
#endif
