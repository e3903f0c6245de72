/* Average pooling that counts the padding. In ceil mode the last window may reach past the padding
 * too, and that part is counted as well. */
#include "targets/zoo/zoo.h"

static float average(const float *row, const windows *w, int64_t start, bool count_padding)
{
    const int64_t first = kerf_max(start, 0);
    const int64_t end = kerf_min(start + w->kernel, w->size);
    const int64_t padded = FIXED ? kerf_min(w->kernel, w->size + w->after - start) : w->kernel;
    float sum = 0;
    for (int64_t i = first; i < end; i++)
        sum += row[i];
    return sum / (float)(count_padding ? padded : end - first);
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const windows w = windows_of(call);
    const bool count_padding = kerf_int(call, "count_include_pad");
    for (int64_t plane = 0; plane < w.planes; plane++)
        for (int64_t o = 0; o < w.outputs; o++)
            *out++ = average(in + plane * w.size, &w, o * w.stride - w.before, count_padding);
    return KERF_OK;
}

ZOO_KERNEL("avg_pool1d_f32", "avg_pool1d", KERF_F32,
           .takes = "stride pad_begin pad_end count_include_pad ceil_mode",
           .contract = {.narrow = true}, .run = run);
