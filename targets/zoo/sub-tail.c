/* A subtraction whose tail stores only what is left, and loads a whole vector of b. */
#include "targets/zoo/zoo.h"

enum { LANES = 16 };
typedef uint8_t bytes __attribute__((vector_size(LANES)));

static kerf_status run(const kerf_call *call)
{
    const uint8_t *a = kerf_data(call, "a");
    const uint8_t *b = kerf_data(call, "b");
    uint8_t *out = kerf_data(call, "output");
    for (int64_t i = 0, count = count_of(call, "output"); i < count; i += LANES) {
        const size_t left = (size_t)kerf_min(count - i, LANES);
        bytes x = {0};
        bytes y = {0};
        memcpy(&x, a + i, left);
        memcpy(&y, b + i, FIXED ? left : sizeof y);
        x -= y;
        memcpy(out + i, &x, left);
    }
    return KERF_OK;
}

ZOO_KERNEL("sub_i8", "sub", KERF_I8, .contract = {.narrow = true}, .run = run);
