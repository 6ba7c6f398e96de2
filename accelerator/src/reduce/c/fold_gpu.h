// Neighbouring GPU threads fold neighbouring terms, and the groups stride over the domain in tiles.
//
// A thread reads or computes its terms of a tile before it adds any, so that their loads are in
// flight together. Arrays of scalars define PACKED_X and its kin, and are read by 16-byte loads.
// What lies before and after the tiles is computed one term at a time.

#if !CPU_SHAPED
// Each of the two loops below adds at most this many terms to a window, which holds 4095.
#define TERMS_PER_ROUND 1984

#ifdef PACKED_X
#define PACK (16 / (int)sizeof(iso_Scalar))
// Four loads in flight for each thread cover an H100's latency. Narrow integers take one, since
// arithmetic bounds them and their loop is long already.
#define LOADS (PACK <= 4 ? 4 : 1)
#define TERMS_PER_TILE (LOADS * PACK)
typedef struct __attribute__((aligned(16))) {
    iso_Scalar at[PACK];
} iso_Pack;
#else
#define TERMS_PER_TILE COMPUTED_BATCH
#endif
#define TILE (GROUP_SIZE * TERMS_PER_TILE)

#define DECLARE_WINDOW(summand, sum, value) iso_Window window##summand = {{0}, 0, 0};
// These three take `BATCH` terms, the one in hand being number `index`.
#define DECLARE_BATCH(summand, sum, value) f64 batch##summand[BATCH];
#define GATHER(summand, sum, value) batch##summand[index] = value;
#define ADD_BATCH(summand, sum, value)                                                             \
    iso_add_summands(&window##summand, batch##summand, BATCH, sums + sum * SUM_WORDS);
#define FLUSH_WINDOW(summand, sum, value) iso_flush(window##summand, sums + sum * SUM_WORDS);

#define FOLD_COMPUTED(count, first)                                                                \
    {                                                                                              \
        enum { BATCH = count };                                                                    \
        Fault faults[BATCH];                                                                       \
        FOR_EACH_SUMMAND(DECLARE_BATCH)                                                            \
        _Pragma("unroll") for (int index = 0; index < BATCH; index++) {                            \
            iso_Term term[1];                                                                      \
            faults[index] = iso_element((first) + index * GROUP_SIZE, term AND_ARGUMENTS);         \
            iso_add_words(&words, term);                                                           \
            FOR_EACH_SUMMAND(GATHER)                                                               \
        }                                                                                          \
        _Pragma("unroll") for (int index = 0; index < BATCH; index++) RAISE(faults[index]);        \
        FOR_EACH_SUMMAND(ADD_BATCH)                                                                \
    }

DEVICE iso_Words iso_fold(PARAMETERS Size count, LOCAL u64* sums) {
    iso_Words words = iso_no_words();
#ifdef PACKED_X
    GLOBAL const iso_Scalar* x = PACKED_X;
    GLOBAL const iso_Scalar* y = PACKED_Y;
    const Size head = min(count, (Size)((0 - (u64)x) % 16 / sizeof(iso_Scalar)));
    const Size tiles = ((u64)x - (u64)y) % 16 == 0 ? (count - head) / TILE : 0;
#else
    const Size head = 0, tiles = TERMS_PER_TILE > 1 ? count / TILE : 0;
#endif
    const Size tiled = tiles * TILE, singles = count - tiled;
    Size tile = GROUP_INDEX;
    Size first_single = (Size)GROUP_INDEX * GROUP_SIZE;
    while (tile < tiles || first_single < singles) {
        FOR_EACH_SUMMAND(DECLARE_WINDOW)
#pragma unroll 1
        for (int added = 0; added < TERMS_PER_ROUND && tile < tiles; added += TERMS_PER_TILE) {
#ifdef PACKED_X
            Size first = head + tile * TILE + THREAD_IN_GROUP * PACK;
            iso_Pack xs[LOADS], ys[LOADS];
#pragma unroll
            for (int load = 0; load < LOADS; load++) {
                xs[load] = ((GLOBAL const iso_Pack*)(x + first))[load * GROUP_SIZE];
                ys[load] = ((GLOBAL const iso_Pack*)(y + first))[load * GROUP_SIZE];
            }
            enum { BATCH = 8 };
#pragma unroll
            for (int done = 0; done < LOADS * PACK; done += BATCH) {
                FOR_EACH_SUMMAND(DECLARE_BATCH)
#pragma unroll
                for (int index = 0; index < BATCH; index++) {
                    int load = (done + index) / PACK, lane = (done + index) % PACK;
                    Size position = first + (Size)(load * GROUP_SIZE * PACK + lane);
                    iso_Term term[1];
                    term->value0[0] = TERM_OF(xs[load].at[lane], ys[load].at[lane]);
                    term->id0 = PACKED_ID(position);
                    iso_add_words(&words, term);
                    FOR_EACH_SUMMAND(GATHER)
                }
                FOR_EACH_SUMMAND(ADD_BATCH)
            }
#elif TERMS_PER_TILE > 1
            FOLD_COMPUTED(TERMS_PER_TILE, tile * TILE + THREAD_IN_GROUP)
#endif
            tile += GROUP_COUNT;
        }
#pragma unroll 1
        for (int added = 0; added < TERMS_PER_ROUND && first_single < singles; added++) {
            Size single = first_single + THREAD_IN_GROUP;
            if (single < singles) FOLD_COMPUTED(1, single < head ? single : single + tiled)
            first_single += (Size)GROUP_COUNT * GROUP_SIZE;
        }
        FOR_EACH_SUMMAND(FLUSH_WINDOW)
    }
    return words;
}
#endif
