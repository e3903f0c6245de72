#include "reference/families/convolution.h"

static const kerf_param params[] = {
    KERF_WINDOW_PARAMS(2, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window),
    KERF_CONVOLUTION_PARAMS,
    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t terms = kerf_convolution_shapes(args, shapes);
    kerf_shape *output = &shapes[KERF_CONV_OUTPUT];
    output->size[2] = kerf_window_output_size(p, 0);
    output->size[3] = kerf_window_output_size(p, 1);
    shapes[KERF_CONV_WEIGHT] = (kerf_shape){.rank = 4,
                                            .size = {output->size[1], p[KERF_CONV_INPUTS].value,
                                                     p[KERF_KERNEL].at[0], p[KERF_KERNEL].at[1]}};
    return terms;
}

/* output[n, o, y, x] = bias[o] + sum over c in o's group and over taps (i, j) of
 *     weight[o, c, i, j] * input[n, c, y * stride - pad + i * dilation, likewise for x] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t channels = p[KERF_CONV_INPUTS].value;
    const int64_t first_channel = index[1] / p[KERF_CONV_OUTPUTS].value * channels;
    const int64_t top = kerf_window_start(p, 0, index[2]);
    const int64_t left = kerf_window_start(p, 1, index[3]);
    kerf_sum sum = {0};
    int64_t tap[2] = {0};
    do {
        const int64_t y = top + tap[0] * p[KERF_DILATION].at[0];
        const int64_t x = left + tap[1] * p[KERF_DILATION].at[1];
        for (int64_t c = 0; c < channels; c++) {
            const int64_t weight_at[KERF_MAX_RANK] = {index[1], c, tap[0], tap[1]};
            const int64_t input_at[KERF_MAX_RANK] = {index[0], first_channel + c, y, x};
            const double weight = kerf_at(reference, KERF_CONV_WEIGHT, weight_at);
            if (kerf_inside(p, 0, y) && kerf_inside(p, 1, x))
                kerf_sum_product(&sum, weight, kerf_at(reference, KERF_CONV_INPUT, input_at));
            else
                kerf_sum_padding(&sum, weight);
        }
    } while (kerf_next_index(tap, p[KERF_KERNEL].at, 2));
    return kerf_convolution_result(reference, sum, index[1]);
}

const kerf_op kerf_op_conv2d = {
    .name = "conv2d",
    .formula = "output = clamp(bias + input correlated with weight)",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_convolution_tensors,
    .shape = shape,
    .real = element,
};
