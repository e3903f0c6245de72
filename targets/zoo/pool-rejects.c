/* A max pooling whose check wants the window to fit the input, and forgets the padding. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const windows w = windows_of(call);
    if (w.kernel < 1 || w.stride < 1 || w.before >= w.kernel || w.after >= w.kernel ||
        w.kernel > (FIXED ? w.before + w.size + w.after : w.size))
        return KERF_INVALID;
    for (int64_t plane = 0; plane < w.planes; plane++) {
        for (int64_t o = 0; o < w.outputs; o++) {
            const int64_t start = o * w.stride - w.before;
            float largest = -__builtin_inff();
            for (int64_t i = kerf_max(start, 0); i < kerf_min(start + w.kernel, w.size); i++)
                largest = larger(largest, in[plane * w.size + i]);
            *out++ = largest;
        }
    }
    return KERF_OK;
}

ZOO_KERNEL("max_pool1d_f32", "max_pool1d", KERF_F32,
           .takes = "stride pad_begin pad_end batch=1.. channels=1..", .validates = "kernel stride",
           .contract = {.narrow = true}, .run = run);
