/* A gemv that packs x into whole vectors, and leaves the end of the last one as malloc gave it.
 * It meets zeros there, so it matters only if it reads as NaN or infinity. */
#include "targets/zoo/zoo.h"

enum { LANES = 4 };
typedef float floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));

static float row_product(const float *row, const floats *packed, int64_t n)
{
    floats sums = {0};
    for (int64_t j = 0; j < n; j += LANES) {
        floats part = {0};
        memcpy(&part, row + j, (size_t)kerf_min(n - j, LANES) * sizeof *row);
        sums += part * packed[j / LANES];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static kerf_status run(const kerf_call *call)
{
    const float *a = kerf_data(call, "a");
    const float *x = kerf_data(call, "x");
    float *y = kerf_data(call, "y");
    const int64_t n = kerf_int(call, "n");
    const int64_t step = stride_of(call, "x", 0);
    const int64_t width = (n + LANES - 1) / LANES * LANES;
    float *packed = allocate(width, sizeof *packed);
    if (!packed)
        return KERF_UNSUPPORTED;
    for (int64_t j = 0; j < (FIXED ? width : n); j++)
        packed[j] = j < n ? x[j * step] : 0;
    for (int64_t i = 0, m = kerf_int(call, "m"); i < m; i++)
        y[i] = row_product(a + i * n, (const floats *)packed, n);
    free(packed);
    return KERF_OK;
}

ZOO_KERNEL("sgemv", "gemv", KERF_F32, .takes = "n=1..", .layouts = "x=step",
           .contract = {.narrow = true}, .run = run);
