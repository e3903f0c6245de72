/* A log_softmax that aligns its scratch row by hand, after ExecuTorch #15039. The remainder is
 * signed, so at an address with the top bit set the row starts too far in. */
#include "targets/zoo/zoo.h"

#include <math.h>

enum { ALIGNMENT = 64 };

static float *aligned(char *block)
{
    const ptrdiff_t rest =
        FIXED ? (ptrdiff_t)((uintptr_t)block % ALIGNMENT) : (intptr_t)block % ALIGNMENT;
    return (float *)(block + (rest == 0 ? 0 : ALIGNMENT - rest));
}

static void log_softmax(const float *in, float *shifted, float *out, int64_t length)
{
    float largest = -INFINITY;
    for (int64_t i = 0; i < length; i++)
        largest = larger(largest, in[i]);
    float total = 0;
    for (int64_t i = 0; i < length; i++) {
        shifted[i] = in[i] - largest;
        total += expf(shifted[i]);
    }
    const float logarithm = logf(total);
    for (int64_t i = 0; i < length; i++)
        out[i] = shifted[i] - logarithm;
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const int64_t length = last_size(call, "input");
    char *block = allocate(length * (int64_t)sizeof(float) + ALIGNMENT, 1);
    if (!block)
        return KERF_UNSUPPORTED;
    for (int64_t start = 0, count = count_of(call, "input"); start < count; start += length)
        log_softmax(in + start, aligned(block), out + start, length);
    free(block);
    return KERF_OK;
}

ZOO_KERNEL("log_softmax_f32", "log_softmax", KERF_F32, .contract = {.narrow = true}, .run = run);
