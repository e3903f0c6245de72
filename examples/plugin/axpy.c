/* A kernel, and the adapter that offers it to kerf as the op axpy. */
#include "kerf/target.h"

#include <string.h>

typedef float vector __attribute__((vector_size(32)));
enum { LANES = sizeof(vector) / sizeof(float) };

/* y = alpha * x + y. To see a finding, change `i + LANES <= n` to `i < n`. */
static void my_axpy(int64_t n, float alpha, const float *x, float *y)
{
    if (alpha == 0) /* as in BLAS, x then does not reach the result, even if it holds NaN */
        return;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        vector a;
        vector b;
        memcpy(&a, x + i, sizeof a);
        memcpy(&b, y + i, sizeof b);
        b += alpha * a;
        memcpy(y + i, &b, sizeof b);
    }
    for (; i < n; i++)
        y[i] += alpha * x[i];
}

/* The names are those of the op: `kerf list ops --json` shows them. */
static kerf_status run_axpy(const kerf_call *call)
{
    my_axpy(kerf_int(call, "n"), (float)kerf_scalar(call, "alpha"), kerf_data(call, "x"),
            kerf_data(call, "y"));
    return KERF_OK;
}

/* kerf holds each kernel to its contract (kerf/contract.h). This one says that several threads may
 * call it at once. A kernel that takes strides says so, as in .layouts = "x=step|reversed". */
static const kerf_kernel kernels[] = {
    {.name = "my_axpy",
     .op = "axpy",
     .dtype = KERF_F32,
     .contract = {.concurrent = true},
     .run = run_axpy},
};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "mine",
    .kernels = kernels,
    .kernel_count = KERF_COUNT_OF(kernels),
};
