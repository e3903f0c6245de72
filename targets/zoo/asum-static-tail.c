/* A sum of magnitudes that copies its tail into a static vector of zeros, where the end of a longer
 * tail from an earlier call is still lying. */
#include "targets/zoo/zoo.h"

enum { LANES = 8 };

static void accumulate(float *sums, const float *x)
{
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] += __builtin_fabsf(x[lane]);
}

static kerf_status run(const kerf_call *call)
{
    static float tail[LANES];
    const float *x = kerf_data(call, "x");
    const int64_t n = kerf_int(call, "n");
    float sums[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        accumulate(sums, x + i);
    if (i < n) {
        if (FIXED)
            memset(tail, 0, sizeof tail);
        memcpy(tail, x + i, (size_t)(n - i) * sizeof *x);
        accumulate(sums, tail);
    }
    float total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    *(float *)kerf_data(call, "result") = total;
    return KERF_OK;
}

ZOO_KERNEL("sasum", "asum", KERF_F32, .run = run);
