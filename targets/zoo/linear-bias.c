/* A linear layer whose path for one sample adds the products up in the caller's bias. */
#include "targets/zoo/zoo.h"

/* sums += weight x */
static void accumulate(const float *weight, const float *x, int64_t inputs, int64_t outputs,
                       float *sums)
{
    for (int64_t o = 0; o < outputs; o++)
        for (int64_t l = 0; l < inputs; l++)
            sums[o] += weight[o * inputs + l] * x[l];
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    const float *weight = kerf_data(call, "weight");
    float *bias = kerf_int(call, "has_bias") ? kerf_data(call, "bias") : NULL;
    float *out = kerf_data(call, "output");
    const int64_t batch = kerf_int(call, "batch");
    const int64_t inputs = kerf_int(call, "in_features");
    const int64_t outputs = kerf_int(call, "out_features");
    if (!FIXED && batch == 1 && bias) {
        accumulate(weight, in, inputs, outputs, bias);
        memcpy(out, bias, (size_t)outputs * sizeof *out);
        return KERF_OK;
    }
    for (int64_t i = 0; i < batch; i++, out += outputs) {
        for (int64_t o = 0; o < outputs; o++)
            out[o] = bias ? bias[o] : 0;
        accumulate(weight, in + i * inputs, inputs, outputs, out);
    }
    return KERF_OK;
}

ZOO_KERNEL("linear_f32", "linear", KERF_F32, .takes = "has_bias", .run = run);
