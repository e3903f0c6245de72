/* Lets one source in OpenCL C serve CUDA too. `real` is the type in which a kernel computes. */
#ifdef __OPENCL_VERSION__

#if defined(DTYPE_F64) || defined(OUT_DTYPE_F64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define HELPER static
#define LOCAL_ARRAY __local
#define load_f16(p, i) vload_half(i, p)
#define store_f16(p, i, value) vstore_half_rte(value, i, p)
#define load_bf16(p, i) as_float((uint)(p)[i] << 16)
#define store_bf16(p, i, value) ((p)[i] = round_to_bf16(value))

HELPER ushort round_to_bf16(float value)
{
    const uint bits = as_uint(value);
    return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#else

#if defined(DTYPE_F16) || defined(OUT_DTYPE_F16)
#include <cuda_fp16.h>
#endif
#if defined(DTYPE_BF16) || defined(OUT_DTYPE_BF16)
#include <cuda_bf16.h>
#endif
#define __kernel extern "C" __global__
#define __global
#define __local
#define HELPER static __device__
#define LOCAL_ARRAY __shared__
#define get_local_id(axis) ((axis) ? threadIdx.y : threadIdx.x)
#define get_local_size(axis) ((axis) ? blockDim.y : blockDim.x)
#define get_group_id(axis) ((axis) ? blockIdx.y : blockIdx.x)
#define get_global_id(axis) ((long)get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define barrier(fence) __syncthreads()
#define load_f16(p, i) __half2float((p)[i])
#define store_f16(p, i, value) ((p)[i] = __float2half_rn(value))
#define load_bf16(p, i) __bfloat162float((p)[i])
#define store_bf16(p, i, value) ((p)[i] = __float2bfloat16_rn(value))
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif

#endif

#if defined(DTYPE_F64)
typedef double real;
#elif defined(DTYPE_I32)
typedef int real;
#else
typedef float real;
#endif

#if defined(DTYPE_F16)
#define load load_f16
#elif defined(DTYPE_BF16)
#define load load_bf16
#else
#define load(p, i) ((p)[i])
#endif

#if defined(OUT_DTYPE_F16)
#define store store_f16
#elif defined(OUT_DTYPE_BF16)
#define store store_bf16
#else
#define store(p, i, value) ((p)[i] = (OUT_DTYPE)(value))
#endif

/* A shape or strides. Axes past the rank have the size 1. */
typedef struct {
    long at[6];
} axes;

/* The offset of the element at a row-major position. */
HELPER long locate(long position, const axes *shape, const axes *strides, int rank)
{
    long offset = 0;
    for (int axis = rank - 1; axis > 0; axis--) {
        offset += position % shape->at[axis] * strides->at[axis];
        position /= shape->at[axis];
    }
    return offset + position * strides->at[0];
}

#define LARGEST_GROUP 256

/* The sum or the maximum of a value from each item of a group, for all of them. The group's size is
 * a power of two from 32 on, and `room` has a place for each item. */
HELPER real reduce_group(real value, bool maximum, __local real *room)
{
#define COMBINE(a, b) (maximum ? ((a) > (b) ? (a) : (b)) : (a) + (b))
    const int item = get_local_id(0);
#ifdef __OPENCL_VERSION__
    room[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        if (item < reach)
            room[item] = COMBINE(room[item], room[item + reach]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = room[0];
#else
    for (int reach = 16; reach > 0; reach /= 2) {
        const real other = __shfl_down_sync(0xffffffffu, value, reach);
        value = COMBINE(value, other);
    }
    if (item % 32 == 0)
        room[item / 32] = value;
    __syncthreads();
    value = room[0];
    for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
        value = COMBINE(value, room[warp]);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
