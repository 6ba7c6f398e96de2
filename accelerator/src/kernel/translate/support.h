// What any kernel may need: a failed check, and the place for a constant table.

typedef struct {
    u32 site; // 0 until a check fails
    u64 index;
    u64 limit;
} Fault;

DEVICE void fail(Fault* fault, u32 site, u64 index, u64 limit) {
    fault->site = site;
    fault->index = index;
    fault->limit = limit;
}

// An index list's bitmap, or null for a domain that has every index of its box.
DEVICE bool is_member(GLOBAL const u64* members, u64 index) {
    return members == 0 || (members[index / 64] >> (index % 64) & 1) != 0;
}

#if IS_CUDA
#define TABLE __device__ const
#else
#define TABLE CONSTANT
#endif
