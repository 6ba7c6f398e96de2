// The end of a plain reduction in one launch: the last block to finish folds all blocks' values.

struct Add {
    static constexpr double identity = 0.0;
    __device__ static double apply(double a, double b) { return a + b; }
};

struct Least {
    static constexpr double identity = 1.7976931348623157e308;
    __device__ static double apply(double a, double b) { return fmin(a, b); }
};

template <class Operator> __device__ double fold_warp(double value) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        value = Operator::apply(value, __shfl_down_sync(~0u, value, distance));
    return value;
}

// Thread 0 gets the block's value. The block is a whole number of warps.
template <class Operator> __device__ double fold_block(double value) {
    __shared__ double of_warps[32];
    value = fold_warp<Operator>(value);
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : Operator::identity;
    __syncthreads();
    return threadIdx.x < 32 ? fold_warp<Operator>(value) : value;
}

// `partials` has room for N values of each block. `finished` is zero before and after.
template <class Operator, int N>
__device__ void fold_grid(const double (&values)[N], double* partials, unsigned* finished,
                          double* result) {
#pragma unroll
    for (int n = 0; n < N; n++) {
        double value = fold_block<Operator>(values[n]);
        if (threadIdx.x == 0) partials[blockIdx.x * N + n] = value;
    }
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
#pragma unroll
    for (int n = 0; n < N; n++) {
        double value = Operator::identity;
#pragma unroll 1
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
            value = Operator::apply(value, __ldcg(partials + block * N + n));
        value = fold_block<Operator>(value);
        if (threadIdx.x == 0) result[n] = value;
    }
}
