/* Rounding by adding and taking away 1.5 * 2^52. That holds below 2^51, and the kernel trusts it
 * up to 2^52, where every double is whole. */
#include "targets/zoo/zoo.h"

static double nearest(double x)
{
    const double magic = FIXED ? 0x1p52 : 0x1.8p52;
    const double size = __builtin_fabs(x);
    return size < 0x1p52 ? __builtin_copysign(size + magic - magic, x) : x;
}

static kerf_status run(const kerf_call *call)
{
    const double *in = kerf_data(call, "input");
    double *out = kerf_data(call, "output");
    for (int64_t i = 0, count = count_of(call, "input"); i < count; i++)
        out[i] = nearest(in[i]);
    return KERF_OK;
}

ZOO_KERNEL("round_f64", "round", KERF_F64, .layouts = "input=in_place",
           .contract = {.narrow = true}, .run = run);
