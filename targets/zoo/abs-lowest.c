/* An absolute value that negates a signed integer. The lowest one overflows, though the bits that
 * come out are right. */
#include "targets/zoo/zoo.h"

static int32_t negated(int32_t x)
{
    return FIXED ? (int32_t)(0U - (uint32_t)x) : -x;
}

static kerf_status run(const kerf_call *call)
{
    const int32_t *in = kerf_data(call, "input");
    int32_t *out = kerf_data(call, "output");
    for (int64_t i = 0, count = count_of(call, "input"); i < count; i++)
        out[i] = in[i] < 0 ? negated(in[i]) : in[i];
    return KERF_OK;
}

ZOO_KERNEL("abs_i32", "abs", KERF_I32, .contract = {.narrow = true}, .run = run);
