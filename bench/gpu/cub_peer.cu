// Times CUB's DeviceReduce as the `cub` benchmark times isofold: on the wall clock, from the call
// until the host has the result.
//
// Usage: cub_peer COUNT. Prints one line for each case: its name, a tab, and the best seconds.

#include <cub/device/device_reduce.cuh>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int kRepeats = 100;

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "cub_peer: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

// Full mantissas, since memory that holds only zeros draws less power and may read faster.
template <class T> __global__ void fill(T* terms, size_t count) {
    size_t index = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (index < count) terms[index] = static_cast<T>(sin(static_cast<double>(index)));
}

template <class T, class Reduce> void measure(const char* name, size_t count, Reduce reduce) {
    T* terms;
    check(cudaMalloc(&terms, count * sizeof(T)));
    fill<<<static_cast<unsigned>((count + 255) / 256), 256>>>(terms, count);
    check(cudaDeviceSynchronize());

    // A pinned result spares CUB a copy.
    T* result;
    check(cudaMallocHost(&result, sizeof(T)));
    void* scratch = nullptr;
    size_t scratch_bytes = 0;
    check(reduce(scratch, scratch_bytes, terms, result, count));
    check(cudaMalloc(&scratch, scratch_bytes));

    auto best = std::chrono::duration<double>::max();
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
        auto start = std::chrono::steady_clock::now();
        check(reduce(scratch, scratch_bytes, terms, result, count));
        check(cudaStreamSynchronize(nullptr));
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    std::printf("%s\t%.9f\n", name, best.count());

    check(cudaFree(scratch));
    check(cudaFreeHost(result));
    check(cudaFree(terms));
}

} // namespace

int main(int argc, char** argv) {
    size_t count = argc == 2 ? std::strtoull(argv[1], nullptr, 10) : 0;
    if (count == 0) {
        std::fprintf(stderr, "usage: cub_peer COUNT\n");
        return 2;
    }
    auto sum = [](auto&... arguments) { return cub::DeviceReduce::Sum(arguments...); };
    auto min = [](auto&... arguments) { return cub::DeviceReduce::Min(arguments...); };
    measure<double>("sum f64", count, sum);
    measure<float>("sum f32", count, sum);
    measure<double>("min f64", count, min);
}
