/* kerf cdist_backward
   op = cdist_backward
   dtype = f32 f64 f16 bf16
   takes = p
   layouts = x1=gapped x2=gapped
   ulps = 16
   group = 32 128
   launch = cdist_backward<<<div_up(grad_x1.elements, group), group>>>(
       x1, x1.offset, x1.strides, x2, x2.offset, x2.strides, output, output.offset, grad_output,
       grad_output.offset, grad_x1, grad_x1.offset, batch, m, n, k, (int)p) */
enum { EUCLIDEAN, MANHATTAN, LARGEST };

HELPER real slope(real difference, real distance, int p)
{
    const real sign = (difference > 0) - (difference < 0);
    const real less_one = p == 3 ? -0.5f : p == 4 ? 0.5f : 2;
    if (p == MANHATTAN || p == LARGEST)
        return p == MANHATTAN || fabs(difference) == distance ? sign : 0;
    if (distance == 0 || (p == 3 && difference == 0))
        return 0;
    if (p == EUCLIDEAN)
        return difference / distance;
    return (difference < 0 ? -1 : 1) * pow(fabs(difference), less_one) / pow(distance, less_one);
}

__kernel void cdist_backward(__global const DTYPE *x1, long x1_offset, axes x1_strides,
                             __global const DTYPE *x2, long x2_offset, axes x2_strides,
                             __global const DTYPE *distances, long distances_offset,
                             __global const DTYPE *grad, long grad_offset, __global DTYPE *grad_x1,
                             long grad_x1_offset, long batch, long m, long n, long k, int p)
{
    const long element = get_global_id(0);
    if (element >= batch * m * k)
        return;
    const long row = element / k;
    const long l = element % k;
    const real own = load(x1, x1_offset + row / m * x1_strides.at[0] + row % m * x1_strides.at[1] +
                                  l * x1_strides.at[2]);
    x2_offset += row / m * x2_strides.at[0] + l * x2_strides.at[2];
    real total = 0;
    for (long j = 0; j < n; j++)
        total += load(grad, grad_offset + row * n + j) *
                 slope(own - load(x2, x2_offset + j * x2_strides.at[1]),
                       load(distances, distances_offset + row * n + j), p);
    store(grad_x1, grad_x1_offset + element, total);
}
