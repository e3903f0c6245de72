/* A gemv that scales y by beta even where beta is 0, so that what y held reaches the result. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const double *a = kerf_data(call, "a");
    const double *x = kerf_data(call, "x");
    double *y = kerf_data(call, "y");
    const int64_t n = kerf_int(call, "n");
    const int64_t lda = stride_of(call, "a", 0);
    const double beta = kerf_scalar(call, "beta");
    for (int64_t i = 0, m = kerf_int(call, "m"); i < m; i++) {
        double sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += a[i * lda + j] * x[j];
        y[i] = FIXED && beta == 0 ? sum : sum + beta * y[i];
    }
    return KERF_OK;
}

ZOO_KERNEL("dgemv", "gemv", KERF_F64, .takes = "n=1.. beta", .layouts = "a=rows", .run = run);
