// A vector with the layout and the order of operations of isofold's Real3.

struct Real3 {
    double x, y, z;
};

__device__ inline Real3 operator+(Real3 a, Real3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline Real3 operator-(Real3 a, Real3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline Real3 operator*(double s, Real3 a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ inline Real3 operator/(Real3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
__device__ inline void operator+=(Real3& a, Real3 b) { a = a + b; }

__device__ inline double dot(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ inline Real3 cross(Real3 a, Real3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
