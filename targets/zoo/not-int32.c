/* A dense element-wise kernel that holds its number of elements in an int. */
#include "targets/zoo/zoo.h"

typedef uint8_t block __attribute__((vector_size(128), aligned(1)));

static kerf_status run(const kerf_call *call)
{
    const uint8_t *in = kerf_data(call, "input");
    uint8_t *out = kerf_data(call, "output");
    const int64_t count = FIXED ? count_of(call, "input") : (int)count_of(call, "input");
    int64_t i = 0;
    for (; count - i >= (int64_t)sizeof(block); i += sizeof(block))
        *(block *)(out + i) = ~*(const block *)(in + i);
    for (; i < count; i++)
        out[i] = (uint8_t)~in[i];
    return KERF_OK;
}

ZOO_KERNEL("bitwise_not_u8", "bitwise_not", KERF_U8, .run = run);
