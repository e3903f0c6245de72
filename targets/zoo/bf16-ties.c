/* A cast to bf16 that rounds a tie away from zero, not to even. One f32 in 131,072 shows it. */
#include "targets/zoo/zoo.h"

static uint16_t to_bf16(uint32_t bits)
{
    if ((bits & 0x7fffffff) > 0x7f800000)
        return (uint16_t)(bits >> 16 | 0x40);
    const uint32_t half = FIXED ? 0x7fff + (bits >> 16 & 1) : 0x8000;
    return (uint16_t)((bits + half) >> 16);
}

static kerf_status run(const kerf_call *call)
{
    const uint32_t *in = kerf_data(call, "input");
    uint16_t *out = kerf_data(call, "output");
    for (int64_t i = 0, count = count_of(call, "input"); i < count; i++)
        out[i] = to_bf16(in[i]);
    return KERF_OK;
}

ZOO_KERNEL("cast_f32_bf16", "cast", KERF_F32, KERF_BF16, .contract = {.narrow = true}, .run = run);
