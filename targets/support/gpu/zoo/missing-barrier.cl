/* kerf dot
   op = dot
   dtype = f32
   launch = dot_product<<<1, 64>>>(n, x, x.offset, y, y.offset, result, result.offset) */
__kernel void dot_product(long n, __global const float *x, long x_offset, __global const float *y,
                          long y_offset, __global float *result, long result_offset)
{
    LOCAL_ARRAY float sums[64];
    const int item = get_local_id(0);
    float sum = 0;
    for (long i = item; i < n; i += 64)
        sum += x[x_offset + i] * y[y_offset + i];
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = 32; reach > 0; reach /= 2) {
        if (item < reach)
            sums[item] += sums[item + reach];
#ifdef FIXED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (item == 0)
        result[result_offset] = sums[0];
}
