/* Reflection padding that works out the output's length before it has checked the pads, so that
 * a huge pad overflows. This is the second half of ExecuTorch #15865. */
#include "targets/zoo/zoo.h"

static bool fits(int64_t pad, int64_t length)
{
    return pad == 0 || (pad > 0 && pad < length);
}

static kerf_status run(const kerf_call *call)
{
    const int64_t length = count_of(call, "input");
    const int64_t before = kerf_ints(call, "before")[0];
    const int64_t after = kerf_ints(call, "after")[0];
    if (!FIXED && before + length + after != count_of(call, "output"))
        return KERF_INVALID;
    if (!fits(before, length) || !fits(after, length))
        return KERF_INVALID;
    if (FIXED && before + length + after != count_of(call, "output"))
        return KERF_INVALID;

    const uint16_t *in = kerf_data(call, "input");
    uint16_t *out = kerf_data(call, "output");
    for (int64_t i = -before; i < length + after; i++)
        *out++ = in[i < 0 ? -i : i < length ? i : 2 * (length - 1) - i];
    return KERF_OK;
}

ZOO_KERNEL("reflection_pad1d_f16", "pad", KERF_F16, .takes = "mode=reflect rank=1",
           .validates = "before after", .contract = {.narrow = true}, .run = run);
