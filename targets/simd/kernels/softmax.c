/* Softmax in three passes (maximum, exponentials, scaling), and exp itself. */
#include "targets/simd/vector.h"

static void softmax_row(const float *in, float *out, int64_t length)
{
    floats largest = splat(-INFINITY);
    for (int64_t i = 0; i < length; i += LANES)
        largest = at_least(first_lanes(load(in + i, length - i), length - i, -INFINITY), largest);
    const float shift = lane_max(largest);
    floats total = splat(0);
    for (int64_t i = 0; i < length; i += LANES) {
        const floats weight = exponential(load(in + i, length - i) - shift);
        store(out + i, weight, length - i);
        total += first_lanes(weight, length - i, 0);
    }
    const float reciprocal = 1 / lane_sum(total);
    for (int64_t i = 0; i < length; i += LANES)
        store(out + i, load(out + i, length - i) * reciprocal, length - i);
}

/* Up to LANES lines side by side, whose elements are `step` apart. */
static void softmax_columns(const float *in, float *out, int64_t length, int64_t step, int64_t left)
{
    floats largest = splat(-INFINITY);
    for (int64_t i = 0; i < length; i++)
        largest = at_least(load(in + i * step, left), largest);
    floats total = splat(0);
    for (int64_t i = 0; i < length; i++) {
        const floats weight = exponential(load(in + i * step, left) - largest);
        store(out + i * step, weight, left);
        total += weight;
    }
    for (int64_t i = 0; i < length; i++)
        store(out + i * step, load(out + i * step, left) / total, left);
}

kerf_status FOR_ISA(softmax)(const kerf_call *call)
{
    if (!simd_softmax_is_valid(call))
        return KERF_INVALID;
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const float *in = input->data;
    float *out = kerf_data(call, "output");
    const int64_t axis = input->rank + kerf_int(call, "axis");
    const int64_t length = input->shape[axis];
    const int64_t step = input->strides[axis];
    for (int64_t start = 0, count = kerf_elements(input); start < count; start += length * step) {
        if (step == 1)
            softmax_row(in + start, out + start, length);
        else
            for (int64_t i = 0; i < step; i += LANES)
                softmax_columns(in + start + i, out + start + i, length, step, step - i);
    }
    return KERF_OK;
}

kerf_status FOR_ISA(exp)(const kerf_call *call)
{
    if (!simd_shapes_agree(call))
        return KERF_INVALID;
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const float *in = input->data;
    float *out = kerf_data(call, "output");
    for (int64_t i = 0, count = kerf_elements(input); i < count; i += LANES)
        store(out + i, exponential(load(in + i, count - i)), count - i);
    return KERF_OK;
}
