#include "reference/families/convolution.h"

enum { OUTPUT_PADDING = KERF_CONV_END };

static const char *const paddings[] = {"explicit", NULL};

/* The pads are cut from the output, and must leave one element of it. */
static kerf_range size_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    const int64_t stride = kerf_max(1, p[KERF_STRIDE].at[axis]); /* a mutation may leave 0 */
    const int64_t missing =
        p[KERF_PAD_BEGIN].at[axis] + p[KERF_PAD_END].at[axis] + 1 - kerf_window_span(p, axis);
    const int64_t steps = (kerf_max(0, missing) + stride - 1) / stride;
    return (kerf_range){1 + steps, INFINITY};
}

static kerf_range output_padding_range(const kerf_args *args, int axis)
{
    return (kerf_range){0, args->params[KERF_STRIDE].at[axis] - 1};
}

static int64_t output_size(const kerf_value *p, int axis)
{
    const int64_t size = p[KERF_INPUT_SIZE].at[axis];
    return (size - 1) * p[KERF_STRIDE].at[axis] + kerf_window_span(p, axis) +
           p[OUTPUT_PADDING].at[axis] - p[KERF_PAD_BEGIN].at[axis] - p[KERF_PAD_END].at[axis];
}

/* The weight is PyTorch's, with its first axis split into groups and their input channels. */
static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t terms = kerf_convolution_shapes(args, shapes);
    kerf_shape *weight = &shapes[KERF_CONV_WEIGHT];
    *weight = (kerf_shape){
        .rank = shapes[KERF_CONV_INPUT].rank + 1,
        .size = {p[KERF_CONV_GROUPS].value, p[KERF_CONV_INPUTS].value, p[KERF_CONV_OUTPUTS].value}};
    for (int axis = 0; axis < weight->rank - 3; axis++) {
        weight->size[3 + axis] = p[KERF_KERNEL].at[axis];
        shapes[KERF_CONV_OUTPUT].size[2 + axis] = output_size(p, axis);
    }
    return terms;
}

/* output[n, o, x * stride - pad + tap * dilation] = bias[o] + the sum of all
 *     weight[group, c, o, tap] * input[n, c, x] that land there */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_convolution_result(reference, kerf_spread_sum(reference, index), index[1]);
}

#define CONV_TRANSPOSE(axes)                                                                   \
    {                                                                                          \
        .name = "conv_transpose" #axes "d",                                                    \
        .formula = "output = clamp(bias + each input element spread by weight)",               \
        .authority = "ONNX, PyTorch", .dtypes = KERF_FLOATS,                                   \
        .params =                                                                              \
            (const kerf_param[]){KERF_WINDOW_PARAMS(axes, paddings, kerf_any_pad, size_range), \
                                 KERF_CONVOLUTION_PARAMS,                                      \
                                 {"output_padding", KERF_COUNT, (axes), .optional = true,      \
                                  .range = output_padding_range},                              \
                                 {0}},                                                         \
        .tensors = kerf_convolution_tensors, .shape = shape, .real = element,                  \
    }

const kerf_op kerf_op_conv_transpose1d = CONV_TRANSPOSE(1);
const kerf_op kerf_op_conv_transpose2d = CONV_TRANSPOSE(2);
const kerf_op kerf_op_conv_transpose3d = CONV_TRANSPOSE(3);
