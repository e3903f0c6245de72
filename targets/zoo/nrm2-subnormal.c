/* A norm that scales by the reciprocal of the largest element, which overflows if that is a small
 * subnormal. */
#include "targets/zoo/zoo.h"

#include <math.h>

static float norm(const float *x, int64_t n, int64_t step)
{
    float largest = 0;
    for (int64_t i = 0; i < n; i++)
        largest = larger(largest, fabsf(x[i * step]));
    if (largest == 0 || !isfinite(largest))
        return largest;
    const float reciprocal = 1 / largest;
    const bool divide = largest > 0x1p126F || (FIXED && isinf(reciprocal));
    float squares = 0;
    for (int64_t i = 0; i < n; i++) {
        const float scaled = divide ? x[i * step] / largest : x[i * step] * reciprocal;
        squares += scaled * scaled;
    }
    return largest * sqrtf(squares);
}

static kerf_status run(const kerf_call *call)
{
    float *result = kerf_data(call, "result");
    *result = norm(kerf_data(call, "x"), kerf_int(call, "n"), stride_of(call, "x", 0));
    return KERF_OK;
}

ZOO_KERNEL("snrm2", "nrm2", KERF_F32, .layouts = "x=step", .run = run);
