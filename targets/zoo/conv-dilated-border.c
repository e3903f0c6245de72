/* A convolution that skips the bounds checks for windows inside the input. It measures a window
 * without its dilation. */
#include "targets/zoo/zoo.h"

static float correlate(const float *row, const float *taps, const windows *w, int64_t start,
                       int64_t dilation)
{
    const int64_t span = FIXED ? (w->kernel - 1) * dilation + 1 : w->kernel;
    const bool inside = start >= 0 && start + span <= w->size;
    float sum = 0;
    for (int64_t t = 0, at = start; t < w->kernel; t++, at += dilation)
        if (inside || (at >= 0 && at < w->size))
            sum += row[at] * taps[t];
    return sum;
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    const float *weight = kerf_data(call, "weight");
    float *out = kerf_data(call, "output");
    const windows w = windows_of(call);
    const int64_t dilation = kerf_ints(call, "dilation")[0];
    const int64_t channels = kerf_int(call, "groups");
    for (int64_t plane = 0; plane < w.planes; plane++)
        for (int64_t o = 0; o < w.outputs; o++)
            *out++ = correlate(in + plane * w.size, weight + plane % channels * w.kernel, &w,
                               o * w.stride - w.before, dilation);
    return KERF_OK;
}

ZOO_KERNEL("depthwise_conv1d_f32", "conv1d", KERF_F32,
           .takes = "stride dilation pad_begin pad_end groups group_inputs=1 group_outputs=1",
           .contract = {.narrow = true}, .run = run);
