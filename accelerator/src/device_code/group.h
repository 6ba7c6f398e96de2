// What the threads of a group share: memory, barriers and atomics.

#define SIGN_BIT ((u64)1 << 63)
#define LOW_HALF ((u64)0xffffffff)

#if IS_CUDA
#define LOCAL
#define SHARED __shared__
#define RARE static __device__ __noinline__
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_OR atomicOr
#define WARP_SIZE 32
#define WHOLE_WARP 0xffffffffu
#else
#define LOCAL __local
#define SHARED __local
// PoCL crashes if a static function that stays out of line is given a kernel's local array.
#define RARE __attribute__((noinline))
#define ATOMIC_ADD atomic_add
#define ATOMIC_OR atomic_or
#if GROUP_SIZE > 1
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define BARRIER()
#endif
#endif

// Adds to a 64-bit word that is read only once all additions are done. OpenCL 1.2 has no 64-bit
// atomics, and in CUDA's shared memory they are a compare-and-swap loop.
#define ADD_BY_HALVES(halves, value)                                                               \
    do {                                                                                           \
        u32 low = (u32)(value);                                                                    \
        u32 high = (u32)((value) >> 32);                                                           \
        if (low != 0u && ATOMIC_ADD((halves), low) > ~low) high++;                                 \
        if (high != 0u) ATOMIC_ADD((halves) + 1, high);                                            \
    } while (0)

DEVICE void iso_add_local(LOCAL u64* word, u64 value) {
#if GROUP_SIZE > 1
    ADD_BY_HALVES((LOCAL u32*)word, value);
#else
    *word += value;
#endif
}

DEVICE void iso_or_local(LOCAL u64* word, u32 bits) {
#if GROUP_SIZE > 1
    ATOMIC_OR((LOCAL u32*)word, bits);
#else
    *word |= bits;
#endif
}

DEVICE void iso_add_global(GLOBAL u64* word, u64 value) {
#if IS_CUDA
    atomicAdd(word, value);
#else
    ADD_BY_HALVES((GLOBAL u32*)word, value);
#endif
}
