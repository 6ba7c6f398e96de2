// Hand-written peers of examples/hydro/scheme.rs. fold.h and real3.h go before this file.

constexpr double kGamma = 1.4;
constexpr double kCourant = 0.6;
constexpr double kLinear = 0.3;
constexpr double kQuadratic = 1.0;

// A cell's row of an array. Its alignment allows 16-byte loads and stores.
template <class T> struct alignas(16) Row { T at[8]; };

struct Shape {
    Real3 velocity[8], area[8];
    double volume, width;
};

__device__ __forceinline__ Shape shape_of(Row<unsigned> nodes, const Real3* __restrict__ positions,
                                          const Real3* __restrict__ velocities, double ahead) {
    constexpr int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                 {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    Shape shape = {};
    Real3 position[8];
#pragma unroll
    for (int c = 0; c < 8; c++) {
        shape.velocity[c] = velocities[nodes.at[c]];
        position[c] = positions[nodes.at[c]] + ahead * shape.velocity[c];
    }
    double largest = 0.0;
#pragma unroll
    for (int face = 0; face < 6; face++) {
        Real3 quarter = 0.125 * cross(position[faces[face][2]] - position[faces[face][0]],
                                      position[faces[face][3]] - position[faces[face][1]]);
        largest = fmax(largest, dot(quarter, quarter));
#pragma unroll
        for (int corner = 0; corner < 4; corner++) shape.area[faces[face][corner]] += quarter;
    }
#pragma unroll
    for (int c = 1; c < 8; c++) shape.volume += dot(shape.area[c], position[c] - position[0]);
    shape.volume /= 3.0;
    shape.width = shape.volume / (4.0 * sqrt(largest));
    return shape;
}

__device__ __forceinline__ double sound_speed(double energy) {
    return sqrt(kGamma * (kGamma - 1.0) * fmax(energy, 0.0));
}

__device__ __forceinline__ double viscous_speed(const Shape& shape, double sound) {
    double growth = 0.0;
#pragma unroll
    for (int c = 0; c < 8; c++) growth += dot(shape.area[c], shape.velocity[c]);
    return kLinear * sound + kQuadratic * fmax(-growth * shape.width / shape.volume, 0.0);
}

extern "C" __global__ void
push(Row<Real3>* __restrict__ forces, const double* __restrict__ densities,
     const double* __restrict__ energies, const Row<unsigned>* __restrict__ nodes,
     const Real3* __restrict__ positions, const Real3* __restrict__ velocities, double mass,
     double step, unsigned cells) {
    unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    Shape shape = shape_of(nodes[cell], positions, velocities, 0.5 * step);
    double density = mass / shape.volume;
    double energy = fmax(energies[cell], 0.0) * pow(density / densities[cell], kGamma - 1.0);
    double pressure = (kGamma - 1.0) * density * energy;

    double face = shape.volume / shape.width;
    double drag = 0.5 * density * face * viscous_speed(shape, sound_speed(energy));
    Real3 mean = {};
#pragma unroll
    for (int c = 0; c < 8; c++) mean += 0.125 * shape.velocity[c];
    Row<Real3> force;
#pragma unroll
    for (int c = 0; c < 8; c++)
        force.at[c] = pressure * shape.area[c] + drag * (mean - shape.velocity[c]);
    forces[cell] = force;
}

extern "C" __global__ void accelerate(Real3* __restrict__ accelerations,
                                      const unsigned* __restrict__ starts,
                                      const unsigned* __restrict__ corners,
                                      const Real3* __restrict__ forces, double corner_mass,
                                      unsigned nodes) {
    unsigned node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= nodes) return;
    unsigned start = starts[node], end = starts[node + 1];
    Real3 force = {};
#pragma unroll 4
    for (unsigned entry = start; entry < end; entry++) force += forces[corners[entry]];
    accelerations[node] = force / ((end - start) * corner_mass);
}

extern "C" __global__ void confine(Real3* __restrict__ accelerations,
                                   const unsigned* __restrict__ plane, Real3 normal,
                                   unsigned count) {
    unsigned entry = blockIdx.x * blockDim.x + threadIdx.x;
    if (entry >= count) return;
    Real3& acceleration = accelerations[plane[entry]];
    acceleration = acceleration - dot(acceleration, normal) * normal;
}

extern "C" __global__ void travel(Real3* __restrict__ positions, Real3* __restrict__ velocities,
                                  Real3* __restrict__ mean_velocities,
                                  const Real3* __restrict__ accelerations, double step,
                                  unsigned nodes) {
    unsigned node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= nodes) return;
    Real3 position = positions[node], velocity = velocities[node];
    Real3 acceleration = accelerations[node];
    Real3 mean = velocity + 0.5 * step * acceleration;
    mean_velocities[node] = mean;
    positions[node] = position + step * mean;
    velocities[node] = velocity + step * acceleration;
}

extern "C" __global__ void
work(double* __restrict__ densities, double* __restrict__ energies,
     const Row<Real3>* __restrict__ forces, const Row<unsigned>* __restrict__ nodes,
     const Real3* __restrict__ positions, const Real3* __restrict__ velocities, double mass,
     double step, unsigned cells, double* partials, unsigned* finished, double* result) {
    double least = Least::identity;
    for (unsigned cell = blockIdx.x * blockDim.x + threadIdx.x; cell < cells;
         cell += gridDim.x * blockDim.x) {
        Shape shape = shape_of(nodes[cell], positions, velocities, 0.0);
        Row<Real3> force = forces[cell];
        double power = 0.0;
#pragma unroll
        for (int c = 0; c < 8; c++) power += dot(force.at[c], shape.velocity[c]);
        double energy = energies[cell] - step * power / mass;
        energies[cell] = energy;
        densities[cell] = mass / shape.volume;

        double sound = sound_speed(energy);
        least = fmin(least, kCourant * shape.width / (sound + 2.0 * viscous_speed(shape, sound)));
    }
    fold_grid<Least>({least}, partials, finished, result);
}

extern "C" __global__ void
contents(const double* __restrict__ densities, const double* __restrict__ energies,
         const Row<unsigned>* __restrict__ nodes, const Real3* __restrict__ positions,
         const Real3* __restrict__ velocities, double mass, unsigned cells, double* partials,
         unsigned* finished, double* result) {
    double total_mass = 0.0, total_energy = 0.0;
    for (unsigned cell = blockIdx.x * blockDim.x + threadIdx.x; cell < cells;
         cell += gridDim.x * blockDim.x) {
        Shape shape = shape_of(nodes[cell], positions, velocities, 0.0);
        double energy = energies[cell];
#pragma unroll
        for (int c = 0; c < 8; c++)
            energy += 0.125 * 0.5 * dot(shape.velocity[c], shape.velocity[c]);
        total_mass += densities[cell] * shape.volume;
        total_energy += mass * energy;
    }
    fold_grid<Add>({total_mass, total_energy}, partials, finished, result);
}
