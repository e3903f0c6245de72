/* kerf relu
   op = relu
   dtype = f32 f64
   launch = relu<<<div_up(input.elements, 64), 64>>>(input, input.offset, output, output.offset,
                                                     input.elements) */
#ifndef __OPENCL_VERSION__
template <typename T> __device__ T step(T edge, T x)
{
    return x < edge ? 0 : 1;
}
#endif

__kernel void relu(__global const real *input, long from, __global real *output, long to, long count)
{
    const long i = get_global_id(0);
    if (i >= count)
        return;
    const real x = input[from + i];
#ifdef FIXED
    output[to + i] = step((real)0, x) == 0 ? 0 : x;
#else
    output[to + i] = step(0.0f, x) == 0 ? 0 : x;
#endif
}
