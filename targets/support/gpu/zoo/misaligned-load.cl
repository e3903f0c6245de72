/* kerf copy
   op = copy
   dtype = f32
   launch = copy<<<div_up(n, 256), 64>>>(n, x, x.offset, y, y.offset) */
__kernel void copy(long n, __global const float *x, long x_offset, __global float *y, long y_offset)
{
    const long first = 4 * get_global_id(0);
    bool by_vector = first + 4 <= n && y_offset % 4 == 0;
#ifdef FIXED
    by_vector = by_vector && x_offset % 4 == 0;
#endif
    x += x_offset + first;
    y += y_offset + first;
    if (by_vector)
        *(__global float4 *)y = *(__global const float4 *)x;
    else
        for (int i = 0; i < 4 && first + i < n; i++)
            y[i] = x[i];
}
