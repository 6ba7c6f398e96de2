// The few words in which CUDA C and OpenCL C differ.

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define IS_CUDA 0
#define IS_OPENCL 1
typedef long i64;
typedef unsigned long u64;
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL __global
#define CONSTANT __constant const
#define RESTRICT restrict
// A buffer is a handle, so a view's offset travels beside it.
#define INPUT(type, name) __global const type *restrict name, ulong offset_##name
#define OUTPUT(type, name) __global type *restrict name, ulong offset_##name
#define FORWARD_ARRAY(name) name, offset_##name,
#define FORWARD_CONSTANT(name) name,
#define LOCATE(type, name) ((__global type*)((__global char*)name + offset_##name))
#define CONSTANT_SYMBOL(type, name, count)
#define CONSTANT_PARAMETER(type, name) __constant const type *name,
#define THREAD_IN_GROUP ((unsigned)get_local_id(0))
#define GROUP_INDEX ((unsigned)get_group_id(0))
#define GROUP_COUNT ((unsigned)get_num_groups(0))
#define f64_to_bits(x) as_ulong((double)(x))
#define f64_from_bits(x) as_double((ulong)(x))
#define f32_to_bits(x) as_uint((float)(x))
#define f32_from_bits(x) as_float((uint)(x))
#define COMPARE_AND_SWAP atomic_cmpxchg
#else
#define IS_CUDA 1
#define IS_OPENCL 0
typedef long long i64;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#define DEVICE static __device__ __forceinline__
#define GLOBAL
#define CONSTANT const
#define RESTRICT __restrict__
#define INPUT(type, name) const type* __restrict__ name
#define OUTPUT(type, name) type* __restrict__ name
#define FORWARD_ARRAY(name) name,
#define FORWARD_CONSTANT(name)
#define LOCATE(type, name) (name)
#define CONSTANT_SYMBOL(type, name, count) __constant__ type name[count];
#define CONSTANT_PARAMETER(type, name)
#define THREAD_IN_GROUP threadIdx.x
#define GROUP_INDEX blockIdx.x
#define GROUP_COUNT gridDim.x
#define f64_to_bits(x) ((u64)__double_as_longlong(x))
#define f64_from_bits(x) __longlong_as_double((i64)(x))
#define f32_to_bits(x) __float_as_uint(x)
#define f32_from_bits(x) __uint_as_float(x)
#define COMPARE_AND_SWAP atomicCAS
#endif

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef float f32;
typedef double f64;

#if IS_CUDA || defined(ROUNDS_F32_DIVISION)
#define f32_divide(a, b) ((f32)(a) / (f32)(b))
#define f32_sqrt(x) sqrt((f32)(x))
#else
// An f64 has over twice the digits, so rounding these twice is the same as rounding them once.
#define f32_divide(a, b) ((f32)((f64)(a) / (f64)(b)))
#define f32_sqrt(x) ((f32)sqrt((f64)(x)))
#endif

// The first fault on a queue claims its record, and later ones are dropped.
#define RAISE_FAULT(code, a, b, c) iso_raise(iso_faults, iso_number, code, a, b, c)
DEVICE void iso_raise(GLOBAL u64* record, u32 number, u32 code, u64 a, u64 b, u64 c) {
    GLOBAL u32* header = (GLOBAL u32*)record;
#if IS_CUDA
    // The record is across the bus, where a warp's loads merge and its atomics do not.
    if (*(volatile u32*)header != 0u) return;
#endif
    if (COMPARE_AND_SWAP(header, 0u, number) == 0u) {
        header[1] = code;
        record[1] = a;
        record[2] = b;
        record[3] = c;
    }
}
