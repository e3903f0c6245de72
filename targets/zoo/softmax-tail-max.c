/* A softmax whose search for the maximum leaves out what follows the last whole vector. Any shift
 * gives the same quotients, until an exponential overflows. */
#include "targets/zoo/zoo.h"

#include <math.h>

enum { LANES = 8 };

static float maximum(const float *row, int64_t length)
{
    float largest = row[0];
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            largest = larger(largest, row[i + lane]);
    for (; (FIXED || length < LANES) && i < length; i++)
        largest = larger(largest, row[i]);
    return largest;
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const int64_t length = last_size(call, "input");
    for (int64_t left = count_of(call, "input"); left > 0;
         left -= length, in += length, out += length) {
        const float shift = maximum(in, length);
        float total = 0;
        for (int64_t i = 0; i < length; i++)
            total += out[i] = expf(in[i] - shift);
        for (int64_t i = 0; i < length; i++)
            out[i] /= total;
    }
    return KERF_OK;
}

ZOO_KERNEL("softmax_f32", "softmax", KERF_F32, .contract = {.narrow = true}, .run = run);
