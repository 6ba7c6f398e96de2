// Hand-written peers of the kernels on the interior of a box. fold.h goes before this file.

extern "C" __global__ void stencil(double* __restrict__ out, const double* __restrict__ u, int nz,
                                   int ny, int nx) {
    int i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    int k = 1 + blockIdx.z * blockDim.z + threadIdx.z;
    if (i >= nx - 1 || j >= ny - 1 || k >= nz - 1) return;
    int plane = ny * nx, at = k * plane + j * nx + i;
    const double* p = u + at;
    out[at] = p[-plane] + p[-nx] + p[-1] + p[1] + p[nx] + p[plane] - 6.0 * p[0];
}

constexpr int kLoads = 8;

// A warp takes a row at a time, with eight loads in flight for each thread.
extern "C" __global__ void sum_of_interior(const double* __restrict__ u, int nz, int ny, int nx,
                                           double* partials, unsigned* finished, double* result) {
    unsigned warps = blockDim.x / 32, rows_in_plane = ny - 2, rows = (nz - 2) * rows_in_plane;
    double total = 0.0;
    for (unsigned row = blockIdx.x * warps + threadIdx.x / 32; row < rows;
         row += gridDim.x * warps) {
        unsigned k = 1 + row / rows_in_plane, j = 1 + row % rows_in_plane;
        const double* p = u + ((k * ny + j) * nx + 1 + threadIdx.x % 32);
#pragma unroll 1
        for (int left = nx - 2 - threadIdx.x % 32; left > 0; left -= 32 * kLoads) {
            double terms[kLoads];
#pragma unroll
            for (int load = 0; load < kLoads; load++)
                terms[load] = 32 * load < left ? p[32 * load] : 0.0;
#pragma unroll
            for (int load = 0; load < kLoads; load++) total += terms[load];
            p += 32 * kLoads;
        }
    }
    fold_grid<Add>({total}, partials, finished, result);
}
