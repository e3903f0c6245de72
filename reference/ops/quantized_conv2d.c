#include "reference/families/convolution.h"
#include "reference/families/quantized.h"

static const kerf_param params[] = {
    KERF_WINDOW_PARAMS(2, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window),
    KERF_CONV_SIZE_PARAMS,
    KERF_FLAG_PARAM("has_bias"),
    KERF_QUANTIZED_PARAMS,
    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t taps = kerf_correlation_shapes(args, &shapes[KERF_Q_INPUT],
                                                 &shapes[KERF_Q_WEIGHT], &shapes[KERF_Q_OUTPUT]);
    shapes[KERF_Q_BIAS] = kerf_conv_bias_shape(args);
    kerf_quantized_shapes(args, shapes[KERF_Q_OUTPUT].size[1], shapes);
    return taps * args->params[KERF_CONV_INPUTS].value;
}

/* conv2d's sum, of codes less their zero points. Padding stands for 0, so it adds nothing. */
static kerf_accumulator accumulated(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_accumulator sum = kerf_accumulator_for(reference, index[1]);
    const kerf_windows windows = kerf_windows_of(&reference->args, KERF_Q_INPUT, KERF_Q_OUTPUT);
    const int64_t channels = p[KERF_CONV_INPUTS].value;
    const int64_t group = index[1] / p[KERF_CONV_OUTPUTS].value;
    const int64_t first_plane = (index[0] * p[KERF_CONV_GROUPS].value + group) * channels;
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    for (int64_t t = 0; t < windows.taps; t++, kerf_next_tap(&windows, tap)) {
        const int64_t under = kerf_under_tap(&windows, &index[2], tap);
        for (int64_t c = 0; under >= 0 && c < channels; c++)
            kerf_accumulate(&sum, (first_plane + c) * windows.plane_size + under,
                            (index[1] * channels + c) * windows.taps + t);
    }
    return sum;
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return kerf_accumulated(accumulated(reference, index));
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_requantizes(accumulated(reference, index), results, index);
}

const kerf_op kerf_op_integer_conv2d = {
    .name = "integer_conv2d",
    .formula = "output = bias + input correlated with weight, less their zero points",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_integer_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .integer = integer,
};

const kerf_op kerf_op_quantized_conv2d = {
    .name = "quantized_conv2d",
    .formula = "output = requantize(integer_conv2d)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_quantized_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .accepts = accepts,
};
