/* kerf cdist
   op = cdist
   dtype = f32 f64 f16 bf16
   takes = p
   layouts = x1=gapped|permuted x2=gapped|permuted
   ulps = 16
   group = 32 128
   launch = cdist<<<div_up(output.elements, group), group>>>(
       x1, x1.offset, x1.strides, x2, x2.offset, x2.strides, output, output.offset, batch, m, n, k,
       (int)p) */
enum { EUCLIDEAN, MANHATTAN, LARGEST };

__kernel void cdist(__global const DTYPE *x1, long x1_offset, axes x1_strides,
                    __global const DTYPE *x2, long x2_offset, axes x2_strides,
                    __global DTYPE *output, long output_offset, long batch, long m, long n, long k,
                    int p)
{
    const long pair = get_global_id(0);
    if (pair >= batch * m * n)
        return;
    const long sample = pair / (m * n);
    x1_offset += sample * x1_strides.at[0] + pair / n % m * x1_strides.at[1];
    x2_offset += sample * x2_strides.at[0] + pair % n * x2_strides.at[1];
    const real order = p == 3 ? 0.5f : p == 4 ? 1.5f : 3;
    real total = 0;
    for (long l = 0; l < k; l++) {
        const real gap = fabs(load(x1, x1_offset + l * x1_strides.at[2]) -
                              load(x2, x2_offset + l * x2_strides.at[2]));
        if (p == LARGEST)
            total = gap > total || gap != gap ? gap : total;
        else
            total += p == EUCLIDEAN ? gap * gap : p == MANHATTAN ? gap : pow(gap, order);
    }
    store(output, output_offset + pair,
          p == EUCLIDEAN ? sqrt(total) : p <= LARGEST ? total : pow(total, 1 / order));
}
