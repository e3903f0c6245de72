/* kerf build checks.c kernels.c
 * kerf run --target ./checks.so */
#include "kernels.h"

#include <kerf/check.h>

KERF_CHECK(add_rms_quant, t)
{
    const int64_t n = kerf_size(t, "n", 1, 8192);
    const float eps = (float)kerf_number(t, "eps", 1e-6, 1e-3);
    const float *x = kerf_in(t, "x", KERF_F32, n, .min = -1e4, .max = 1e4);
    float *sum = kerf_inout(t, "sum", KERF_F32, n);
    int8_t *q = kerf_out(t, "q", KERF_I8, n, .absolute = 1);
    KERF_COMPARE_ON(t, "avx2 fma", add_rms_quant_c, add_rms_quant_avx2, n, x, sum, eps, q);
}

KERF_CHECK(sad8x8, t)
{
    const uint8_t *a = kerf_in(t, "a", KERF_U8, 8, .rows = 8, .reversed = true);
    const uint8_t *b = kerf_in(t, "b", KERF_U8, 8, .rows = 8, .reversed = true);
    const ptrdiff_t a_stride = kerf_stride(t, "a");
    const ptrdiff_t b_stride = kerf_stride(t, "b");
    KERF_COMPARE(t, sad8x8_c, sad8x8_sse2, a, a_stride, b, b_stride);
    KERF_COMPARE_ON(t, "avx2", sad8x8_c, sad8x8_avx2, a, a_stride, b, b_stride);
}

KERF_CHECK(dot_q8_0, t)
{
    const int64_t blocks = kerf_size(t, "blocks", 0, 256);
    const float *x = kerf_in(t, "x", KERF_F32, 32 * blocks);
    const float *y = kerf_in(t, "y", KERF_F32, 32 * blocks);
    block_q8_0 *qx = kerf_scratch(t, "qx", block_q8_0, blocks);
    block_q8_0 *qy = kerf_scratch(t, "qy", block_q8_0, blocks);
    quantize_q8_0(x, qx, blocks);
    quantize_q8_0(y, qy, blocks);
    KERF_COMPARE_ON(t, "avx2 fma f16c", dot_q8_0_c, dot_q8_0_avx2, blocks, qx, qy);
}
