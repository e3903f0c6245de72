/* A gemm that takes k in blocks which fit the cache, and applies beta for each of them. */
#include "targets/zoo/zoo.h"

enum { DEPTH = 256 };

static kerf_status run(const kerf_call *call)
{
    const float *a = kerf_data(call, "a");
    const float *b = kerf_data(call, "b");
    float *c = kerf_data(call, "c");
    const int64_t m = kerf_int(call, "m");
    const int64_t n = kerf_int(call, "n");
    const int64_t k = kerf_int(call, "k");
    const float beta = (float)kerf_scalar(call, "beta");
    for (int64_t start = 0; start < k; start += DEPTH) {
        const int64_t end = kerf_min(start + DEPTH, k);
        const float keep = FIXED && start > 0 ? 1 : beta;
        for (int64_t i = 0; i < m; i++) {
            for (int64_t j = 0; j < n; j++) {
                float sum = keep == 0 ? 0 : keep * c[i * n + j];
                for (int64_t l = start; l < end; l++)
                    sum += a[i * k + l] * b[l * n + j];
                c[i * n + j] = sum;
            }
        }
    }
    return KERF_OK;
}

ZOO_KERNEL("sgemm", "gemm", KERF_F32, .takes = "k=1.. beta", .run = run);
