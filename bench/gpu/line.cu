// Hand-written peers of the kernels on flat arrays. fold.h goes before this file.

extern "C" __global__ void triad(double* __restrict__ out, const double* __restrict__ a,
                                 const double* __restrict__ b, double scale, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = a[i] + scale * b[i];
}

constexpr unsigned kThreads = 256;
constexpr unsigned kLoads = 4;
constexpr unsigned kTile = kThreads * kLoads * 2;

// This thread's part of the sum, with four 16-byte loads in flight. A block has kThreads threads.
template <class Term>
__device__ double add_terms(const double* __restrict__ x, unsigned count, Term term) {
    unsigned tiles = count / kTile;
    double even = 0.0, odd = 0.0;
#pragma unroll 1
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const double2* first = reinterpret_cast<const double2*>(x + tile * kTile) + threadIdx.x;
        double2 pairs[kLoads];
#pragma unroll
        for (unsigned load = 0; load < kLoads; load++) pairs[load] = first[load * kThreads];
#pragma unroll
        for (unsigned load = 0; load < kLoads; load++) {
            even += term(pairs[load].x);
            odd += term(pairs[load].y);
        }
    }
    unsigned thread = blockIdx.x * kThreads + threadIdx.x;
#pragma unroll 1
    for (unsigned i = tiles * kTile + thread; i < count; i += gridDim.x * kThreads)
        even += term(x[i]);
    return even + odd;
}

extern "C" __global__ void sum(const double* __restrict__ x, unsigned count, double* partials,
                               unsigned* finished, double* result) {
    double total = add_terms(x, count, [](double value) { return value; });
    fold_grid<Add>({total}, partials, finished, result);
}

extern "C" __global__ void sum_of_squares(const double* __restrict__ x, unsigned count,
                                          double* partials, unsigned* finished, double* result) {
    double total = add_terms(x, count, [](double value) { return value * value; });
    fold_grid<Add>({total}, partials, finished, result);
}
