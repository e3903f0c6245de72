/* A copy whose loop compares the low halves of two pointers, as assembly does that names a 32-bit
 * register by mistake. It stops at once if the source lies across a multiple of 4 GiB. */
#include "targets/zoo/zoo.h"

static bool is_below(const double *a, const double *b)
{
    return FIXED ? a < b : (uint32_t)(uintptr_t)a < (uint32_t)(uintptr_t)b;
}

static kerf_status run(const kerf_call *call)
{
    const double *x = kerf_data(call, "x");
    double *y = kerf_data(call, "y");
    for (const double *end = x + kerf_int(call, "n"); is_below(x, end);)
        *y++ = *x++;
    return KERF_OK;
}

ZOO_KERNEL("dcopy", "copy", KERF_F64, .contract = {.narrow = true}, .run = run);
