/* kerf gemm
   op = gemm
   dtype = f32 f64 f16 bf16
   takes = layout trans_a trans_b alpha beta
   layouts = a=gapped|reversed b=gapped|reversed c=rows
   group = 4 8
   launch = gemm<<<div_up(m, 2 * group) * div_up(n, 2 * group), {group, group}>>>(
       m, n, k, alpha, beta,
       a, a.offset, a.strides[trans_a != 0], a.strides[trans_a == 0],
       b, b.offset, b.strides[trans_b != 0], b.strides[trans_b == 0],
       c, c.offset, c.strides[0], c.strides[1]) */
#define LARGEST_TILE 16

/* A group computes one tile of c, and each of its items 2 x 2 elements. Tiles of a and b pass
 * through local memory, whose rows have a spare element so that a column meets every bank. */
__kernel void gemm(long m, long n, long k, real alpha, real beta, __global const DTYPE *a,
                   long a_offset, long a_down, long a_across, __global const DTYPE *b,
                   long b_offset, long b_down, long b_across, __global DTYPE *c, long c_offset,
                   long c_down, long c_across)
{
    LOCAL_ARRAY real a_tile[LARGEST_TILE][LARGEST_TILE + 1];
    LOCAL_ARRAY real b_tile[LARGEST_TILE][LARGEST_TILE + 1];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int reach = get_local_size(0);
    const int tile = 2 * reach;
    const long tiles_across = (n + tile - 1) / tile;
    const long top = get_group_id(0) / tiles_across * tile;
    const long left = get_group_id(0) % tiles_across * tile;
    const long depth = alpha == 0 ? 0 : k;
    real sums[4] = {0, 0, 0, 0};
    for (long front = 0; front < depth; front += tile) {
        for (int part = 0; part < 4; part++) {
            const int i = y + part / 2 * reach;
            const int j = x + part % 2 * reach;
            a_tile[i][j] = top + i < m && front + j < k
                               ? load(a, a_offset + (top + i) * a_down + (front + j) * a_across)
                               : 0;
            b_tile[i][j] = front + i < k && left + j < n
                               ? load(b, b_offset + (front + i) * b_down + (left + j) * b_across)
                               : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int l = 0; l < tile; l++)
            for (int part = 0; part < 4; part++)
                sums[part] += a_tile[y + part / 2 * reach][l] * b_tile[l][x + part % 2 * reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int part = 0; part < 4; part++) {
        const long i = top + y + part / 2 * reach;
        const long j = left + x + part % 2 * reach;
        const long at = c_offset + i * c_down + j * c_across;
        if (i < m && j < n)
            store(c, at, (depth > 0 ? alpha * sums[part] : 0) + (beta == 0 ? 0 : beta * load(c, at)));
    }
}
