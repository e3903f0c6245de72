/* An integer power by squaring. Shifting a negative exponent never brings it to 0. */
#include "targets/zoo/zoo.h"

static uint64_t power(uint64_t base, int64_t exponent)
{
    uint64_t result = 1;
    while (FIXED ? exponent > 0 : exponent != 0) {
        if (exponent & 1)
            result *= base;
        base *= base;
        exponent >>= 1;
    }
    return result;
}

static kerf_status run(const kerf_call *call)
{
    const uint64_t *a = kerf_data(call, "a");
    const int64_t *b = kerf_data(call, "b");
    uint64_t *out = kerf_data(call, "output");
    for (int64_t i = 0, count = count_of(call, "output"); i < count; i++)
        out[i] = power(a[i], b[i]);
    return KERF_OK;
}

ZOO_KERNEL("pow_i64", "pow", KERF_I64, .contract = {.narrow = true}, .run = run);
