/* A rank-one update that packs a strided y. Its quick return for alpha = 0 comes after that, and
 * does not free the copy. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const double *x = kerf_data(call, "x");
    const double *y = kerf_data(call, "y");
    double *a = kerf_data(call, "a");
    const int64_t m = kerf_int(call, "m");
    const int64_t n = kerf_int(call, "n");
    const int64_t step = stride_of(call, "y", 0);
    const double alpha = kerf_scalar(call, "alpha");
    if (m == 0 || n == 0)
        return KERF_OK;
    double *packed = NULL;
    if (step != 1) {
        packed = allocate(n, sizeof *packed);
        if (!packed)
            return KERF_UNSUPPORTED;
        for (int64_t j = 0; j < n; j++)
            packed[j] = y[j * step];
        y = packed;
    }
    if (alpha == 0) {
        if (FIXED)
            free(packed);
        return KERF_OK;
    }
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++)
            a[i * n + j] += alpha * x[i] * y[j];
    free(packed);
    return KERF_OK;
}

ZOO_KERNEL("dger", "ger", KERF_F64, .takes = "alpha", .layouts = "y=step|reversed",
           .contract = {.narrow = true}, .run = run);
