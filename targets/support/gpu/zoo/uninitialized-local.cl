/* kerf asum
   op = asum
   dtype = f32
   launch = asum<<<1, 64>>>(n, x, x.offset, result, result.offset) */
__kernel void asum(long n, __global const float *x, long x_offset, __global float *result,
                   long result_offset)
{
    LOCAL_ARRAY float sums[64];
    const int item = get_local_id(0);
#ifdef FIXED
    sums[item] = 0;
#endif
    for (long i = item; i < n; i += 64)
        sums[item] = (i < 64 ? 0 : sums[item]) + fabs(x[x_offset + i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        float total = 0;
        for (int i = 0; i < 64; i++)
            total += sums[i];
        result[result_offset] = total;
    }
}
