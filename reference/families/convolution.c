#include "reference/families/convolution.h"

const kerf_operand kerf_convolution_tensors[] = {{.name = "input"},
                                                 {.name = "weight"},
                                                 {.name = "bias"},
                                                 {.name = "output", .role = KERF_OUTPUT},
                                                 {0}};

int64_t kerf_convolution_shapes(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int axes = args->op->params[KERF_KERNEL].axes;
    const int64_t batch = p[KERF_CONV_BATCH].value;
    const int64_t inputs = p[KERF_CONV_GROUPS].value * p[KERF_CONV_INPUTS].value;
    const int64_t outputs = p[KERF_CONV_GROUPS].value * p[KERF_CONV_OUTPUTS].value;
    int64_t terms = p[KERF_CONV_INPUTS].value;
    shapes[KERF_CONV_INPUT] = (kerf_shape){.rank = 2 + axes, .size = {batch, inputs}};
    shapes[KERF_CONV_OUTPUT] = (kerf_shape){.rank = 2 + axes, .size = {batch, outputs}};
    shapes[KERF_CONV_BIAS] =
        (kerf_shape){.rank = 1, .size = {p[KERF_CONV_HAS_BIAS].value ? outputs : 0}};
    for (int axis = 0; axis < axes; axis++) {
        shapes[KERF_CONV_INPUT].size[2 + axis] = p[KERF_INPUT_SIZE].at[axis];
        terms *= p[KERF_KERNEL].at[axis];
    }
    return terms;
}

kerf_real kerf_convolution_result(const kerf_reference *reference, kerf_sum sum, int64_t channel)
{
    if (reference->args.params[KERF_CONV_HAS_BIAS].value)
        kerf_sum_product(&sum, kerf_scalar_at(reference, KERF_CONV_BIAS, channel), 1);
    return kerf_clamped(reference, KERF_CONV_MIN, kerf_sum_total(&reference->arithmetic, sum));
}
