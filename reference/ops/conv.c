#include "reference/families/convolution.h"

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[KERF_CONV_BIAS] = kerf_conv_bias_shape(args);
    return args->params[KERF_CONV_INPUTS].value *
           kerf_correlation_shapes(args, &shapes[KERF_CONV_INPUT], &shapes[KERF_CONV_WEIGHT],
                                   &shapes[KERF_CONV_OUTPUT]);
}

/* output[n, o, x] = bias[o] + sum over c in o's group and over taps of
 *     weight[o, c, tap] * input[n, c, x * stride - pad + tap * dilation] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const kerf_windows windows =
        kerf_windows_of(&reference->args, KERF_CONV_INPUT, KERF_CONV_OUTPUT);
    const int64_t channels = p[KERF_CONV_INPUTS].value;
    const int64_t group = index[1] / p[KERF_CONV_OUTPUTS].value;
    const int64_t first_plane = (index[0] * p[KERF_CONV_GROUPS].value + group) * channels;
    kerf_sum sum = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    for (int64_t t = 0; t < windows.taps; t++, kerf_next_tap(&windows, tap)) {
        const int64_t at = kerf_under_tap(&windows, index + 2, tap);
        for (int64_t c = 0; c < channels; c++) {
            const int64_t weight_at = (index[1] * channels + c) * windows.taps + t;
            const int64_t input_at = (first_plane + c) * windows.plane_size + at;
            const double weight = kerf_scalar_at(reference, KERF_CONV_WEIGHT, weight_at);
            if (at >= 0)
                kerf_sum_product(&sum, weight,
                                 kerf_scalar_at(reference, KERF_CONV_INPUT, input_at));
            else
                kerf_sum_padding(&sum, weight);
        }
    }
    return kerf_convolution_result(reference, sum, index[1]);
}

#define CONV(axes, checked_by)                                                                    \
    {                                                                                             \
        .name = "conv" #axes "d",                                                                 \
        .formula = "output = clamp(bias + input correlated with weight)",                         \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                                         \
        .params = (const kerf_param[]){KERF_WINDOW_PARAMS(axes, kerf_window_paddings,             \
                                                          kerf_any_pad, kerf_size_of_one_window), \
                                       KERF_CONVOLUTION_PARAMS,                                   \
                                       {0}},                                                      \
        .tensors = kerf_convolution_tensors, .shape = shape, .real = element,                     \
    }

const kerf_op kerf_op_conv1d = CONV(1, "PyTorch");
const kerf_op kerf_op_conv2d = CONV(2, "ONNX, PyTorch");
const kerf_op kerf_op_conv3d = CONV(3, "PyTorch");
