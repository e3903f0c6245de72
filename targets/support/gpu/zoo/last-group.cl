/* kerf axpy
   op = axpy
   dtype = f32
   launch = axpy<<<div_up(n, 64), 64>>>(n, alpha, x, x.offset, y, y.offset) */
__kernel void axpy(long n, float alpha, __global const float *x, long x_offset, __global float *y,
                   long y_offset)
{
    const long i = get_global_id(0);
#ifdef FIXED
    if (i >= n)
        return;
#endif
    if (alpha != 0)
        y[y_offset + i] += alpha * x[x_offset + i];
}
