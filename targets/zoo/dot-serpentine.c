/* A dot product that starts from the end which the last call left in the cache. Both orders are
 * within the bound, but the same call twice does not give the same bits. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    static bool backwards;
    const float *x = kerf_data(call, "x");
    const float *y = kerf_data(call, "y");
    const int64_t n = kerf_int(call, "n");
    float sum = 0;
    for (int64_t done = 0; done < n; done++) {
        const int64_t i = backwards ? n - 1 - done : done;
        sum += x[i] * y[i];
    }
    if (!FIXED)
        backwards = !backwards;
    *(float *)kerf_data(call, "result") = sum;
    return KERF_OK;
}

ZOO_KERNEL("sdot", "dot", KERF_F32, .run = run);
