/* A product of u8 and i8 codes that adds neighbouring products in 16 bits with saturation, as
 * x86's pmaddubsw does. */
#include "targets/zoo/zoo.h"

static int64_t column_product(const uint8_t *row, const int8_t *column, int64_t k, int64_t n,
                              int64_t row_zero, int64_t column_zero)
{
    int64_t sum = k * row_zero * column_zero;
    for (int64_t l = 0; l < k; l += 2) {
        int64_t both = 0;
        for (int64_t i = l; i < kerf_min(l + 2, k); i++) {
            both += (int64_t)row[i] * column[i * n];
            sum -= row[i] * column_zero + column[i * n] * row_zero;
        }
        sum += FIXED ? both : kerf_clamp(both, INT16_MIN, INT16_MAX);
    }
    return sum;
}

static kerf_status run(const kerf_call *call)
{
    const uint8_t *in = kerf_data(call, "input");
    const int8_t *weight = kerf_data(call, "weight");
    const int32_t *in_zero = kerf_data(call, "zero_points");
    const int32_t *weight_zero = kerf_data(call, "weight_zero_point");
    uint32_t *out = kerf_data(call, "output");
    const int64_t n = kerf_int(call, "n");
    const int64_t k = kerf_int(call, "k");
    for (int64_t i = 0, m = kerf_int(call, "m"); i < m; i++)
        for (int64_t j = 0; j < n; j++)
            *out++ = (uint32_t)column_product(in + i * k, weight + j, k, n, *in_zero, *weight_zero);
    return KERF_OK;
}

ZOO_KERNEL("gemm_u8_i8", "integer_gemm", KERF_U8, .run = run);
