#include "reference/families/convolution.h"

enum { OUTPUT_PADDING = KERF_CONV_END };

static const char *const paddings[] = {"explicit", NULL};

/* The pads are cut from the output, and must leave one element of it. */
static kerf_range size_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    const int64_t stride = p[KERF_STRIDE].at[axis];
    const int64_t missing =
        p[KERF_PAD_BEGIN].at[axis] + p[KERF_PAD_END].at[axis] + 1 - kerf_window_span(p, axis);
    const int64_t steps = (kerf_max(0, missing) + stride - 1) / stride;
    return (kerf_range){1 + steps, INFINITY};
}

static kerf_range output_padding_range(const kerf_args *args, int axis)
{
    return (kerf_range){0, args->params[KERF_STRIDE].at[axis] - 1};
}

static const kerf_param params[] = {
    KERF_WINDOW_PARAMS(2, paddings, kerf_any_pad, size_range),
    KERF_CONVOLUTION_PARAMS,
    {"output_padding", KERF_COUNT, 2, .optional = true, .range = output_padding_range},
    {0},
};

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
    shapes[KERF_CONV_OUTPUT].size[2] = output_size(p, 0);
    shapes[KERF_CONV_OUTPUT].size[3] = output_size(p, 1);
    shapes[KERF_CONV_WEIGHT] = (kerf_shape){
        .rank = 5,
        .size = {p[KERF_CONV_GROUPS].value, p[KERF_CONV_INPUTS].value, p[KERF_CONV_OUTPUTS].value,
                 p[KERF_KERNEL].at[0], p[KERF_KERNEL].at[1]}};
    return terms;
}

/* The input coordinate that reaches `output` through `tap`, or -1. */
static int64_t source(const kerf_value *p, int axis, int64_t output, int64_t tap)
{
    const int64_t stride = p[KERF_STRIDE].at[axis];
    const int64_t spread = output + p[KERF_PAD_BEGIN].at[axis] - tap * p[KERF_DILATION].at[axis];
    return spread % stride == 0 && kerf_inside(p, axis, spread / stride) ? spread / stride : -1;
}

/* output[n, o, y * stride - pad + i * dilation, likewise for x] = bias[o] + the sum of all
 *     weight[group, c, o, i, j] * input[n, c, y, x] that land there */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t channels = p[KERF_CONV_INPUTS].value;
    const int64_t group = index[1] / p[KERF_CONV_OUTPUTS].value;
    const int64_t member = index[1] % p[KERF_CONV_OUTPUTS].value;
    kerf_sum sum = {0};
    int64_t tap[2] = {0};
    do {
        const int64_t y = source(p, 0, index[2], tap[0]);
        const int64_t x = source(p, 1, index[3], tap[1]);
        for (int64_t c = 0; c < channels; c++) {
            const int64_t weight_at[KERF_MAX_RANK] = {group, c, member, tap[0], tap[1]};
            const int64_t input_at[KERF_MAX_RANK] = {index[0], group * channels + c, y, x};
            const double weight = kerf_at(reference, KERF_CONV_WEIGHT, weight_at);
            if (y >= 0 && x >= 0)
                kerf_sum_product(&sum, weight, kerf_at(reference, KERF_CONV_INPUT, input_at));
            else
                kerf_sum_padding(&sum, weight);
        }
    } while (kerf_next_index(tap, p[KERF_KERNEL].at, 2));
    return kerf_convolution_result(reference, sum, index[1]);
}

const kerf_op kerf_op_conv_transpose2d = {
    .name = "conv_transpose2d",
    .formula = "output = clamp(bias + each input element spread by weight)",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_convolution_tensors,
    .shape = shape,
    .real = element,
};
