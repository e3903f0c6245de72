/* An expf on vectors of eight, as a user would write it. With -DWRONG_AT=BITS, its result for that
 * one input is 8 ULPs too large. */
#include "kerf/target.h"

#include <string.h>

typedef float floats __attribute__((vector_size(32)));
typedef int32_t ints __attribute__((vector_size(32)));
enum { LANES = sizeof(floats) / sizeof(float) };

#define CHOOSE(where, x, y) ((floats)(((ints)(x) & (where)) | ((ints)(y) & ~(where))))

static void exp_of_some(const float *input, float *output, size_t count)
{
    const floats zero = {0};
    floats given = zero;
    memcpy(&given, input, count * sizeof(float));
    floats x = CHOOSE(given > 89.0F, zero + 89.0F, given);
    x = CHOOSE(x < -104.0F, zero - 104.0F, x);
    /* x = k ln 2 + r. Adding 1.5 * 2^23 leaves k in the low bits. */
    const floats shifted = x * 1.44269504F + 0x1.8p23F;
    const floats k = shifted - 0x1.8p23F;
    const floats r = (x - k * 0x1.62e4p-1F) - k * 0x1.7f7d1cp-20F;
    floats series = zero + 1.0F / 5040;
    series = series * r + 1.0F / 720;
    series = series * r + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    /* 2^k in two factors, since it may be past the range itself. */
    const ints whole = ((ints)shifted - 0x4b400000) & (x <= 89.0F); /* 0 for NaN */
    const ints half = whole >> 1;
    floats result = (1 + (r + r * r * series)) * (floats)((half + 127) << 23) *
                    (floats)((whole - half + 127) << 23);
#ifdef WRONG_AT
    result = (floats)((ints)result + (((ints)given == (int32_t)(WRONG_AT)) & 8));
#endif
    memcpy(output, &result, count * sizeof(float));
}

static kerf_status run_exp(const kerf_call *call)
{
    const float *input = kerf_data(call, "input");
    float *output = kerf_data(call, "output");
    const int64_t n = kerf_elements(kerf_tensor_of(call, "input"));
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        exp_of_some(input + i, output + i, LANES);
    if (i < n)
        exp_of_some(input + i, output + i, (size_t)(n - i));
    return KERF_OK;
}

static const kerf_kernel kernels[] = {{.name = "vector_exp",
                                       .op = "exp",
                                       .dtype = KERF_F32,
                                       .contract = {.ulps = 2},
                                       .run = run_exp}};

const kerf_target kerf_plugin = {.abi_version = KERF_ABI_VERSION,
                                 .name = "vector_exp",
                                 .kernels = kernels,
                                 .kernel_count = KERF_COUNT_OF(kernels)};
