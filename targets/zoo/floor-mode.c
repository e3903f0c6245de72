/* A floor that rounds downwards by the processor's mode. It returns without setting the mode back
 * when there is no tail. */
#include "targets/zoo/zoo.h"

#include <fenv.h>
#include <math.h>

enum { LANES = 8 };

static void round_all(const float *in, float *out, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        out[i] = nearbyintf(in[i]);
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const int64_t count = count_of(call, "input");
    if (count == 0)
        return KERF_OK;
    const int mode = fegetround();
    fesetround(FE_DOWNWARD);
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        round_all(in + i, out + i, LANES);
    if (!FIXED && i == count)
        return KERF_OK;
    round_all(in + i, out + i, count - i);
    fesetround(mode);
    return KERF_OK;
}

ZOO_KERNEL("floor_f32", "floor", KERF_F32, .contract = {.narrow = true}, .run = run);
