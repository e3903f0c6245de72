/* kerf cdist_backward
   op = cdist_backward
   dtype = f32
   takes = p=1
   layouts = x1=rows x2=rows output=rows grad_output=rows grad_x1=rows
   launch = cdist_backward<<<div_up(grad_x1.elements, 64), 64>>>(
       x1, x1.offset, x1.strides[1], x2, x2.offset, x2.strides[1], grad_output, grad_output.offset,
       grad_output.strides[1], grad_x1, grad_x1.offset, grad_x1.strides[1], batch, m, n, k) */
#ifdef FIXED
typedef long offset;
#else
typedef int offset;
#endif

HELPER offset start_of(long row, long step)
{
    return row * step;
}

__kernel void cdist_backward(__global const float *x1, long x1_offset, long x1_step,
                             __global const float *x2, long x2_offset, long x2_step,
                             __global const float *grad, long grad_offset, long grad_step,
                             __global float *grad_x1, long grad_x1_offset, long grad_x1_step,
                             long batch, long m, long n, long k)
{
    const long element = get_global_id(0);
    if (element >= batch * m * k)
        return;
    const long row = element / k;
    const long l = element % k;
    const float own = x1[x1_offset + start_of(row, x1_step) + l];
    float total = 0;
    for (long j = 0; j < n; j++) {
        const float other = x2[x2_offset + start_of(row / m * n + j, x2_step) + l];
        total += grad[grad_offset + start_of(row, grad_step) + j] * ((own > other) - (own < other));
    }
    grad_x1[grad_x1_offset + start_of(row, grad_x1_step) + l] = total;
}
