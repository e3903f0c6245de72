#include "reference/families/contraction.h"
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
static kerf_contraction element(const kerf_args *args)
{
    const kerf_value *p = args->params;
    const kerf_windows windows = kerf_windows_of(args, KERF_CONV_INPUT, KERF_CONV_OUTPUT);
    const int64_t groups = p[KERF_CONV_GROUPS].value;
    const int64_t inputs = p[KERF_CONV_INPUTS].value;
    const int64_t outputs = p[KERF_CONV_OUTPUTS].value;
    const int64_t group = inputs * windows.plane_size;
    const int64_t filter = inputs * windows.taps;
    kerf_contraction sum = kerf_product_of(KERF_CONV_INPUT, KERF_CONV_WEIGHT);
    sum.has_windows = true;
    sum.batches = (kerf_loop){p[KERF_CONV_BATCH].value, .a = groups * group};
    sum.rows = (kerf_loop){groups, .a = group, .b = outputs * filter, .bias = outputs};
    sum.columns = (kerf_loop){outputs, .b = filter, .bias = 1};
    sum.terms = (kerf_loop){inputs, .a = windows.plane_size, .b = windows.taps};
    sum.bias = p[KERF_CONV_HAS_BIAS].value ? KERF_CONV_BIAS : KERF_NO_TENSOR;
    sum.limits = &p[KERF_CONV_MIN];
    return sum;
}

KERF_CONTRACTION_FORMS(element)

#define CONV(axes, checked_by)                                                                    \
    {                                                                                             \
        .name = "conv" #axes "d",                                                                 \
        .formula = "output = clamp(bias + input correlated with weight)",                         \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                                         \
        .params = (const kerf_param[]){KERF_WINDOW_PARAMS(axes, kerf_window_paddings,             \
                                                          kerf_any_pad, kerf_size_of_one_window), \
                                       KERF_CONVOLUTION_PARAMS,                                   \
                                       {0}},                                                      \
        .tensors = kerf_convolution_tensors, .shape = shape, .real = element_real,                \
        .slice = element_slice,                                                                   \
    }

const kerf_op kerf_op_conv1d = CONV(1, "PyTorch");
const kerf_op kerf_op_conv2d = CONV(2, "ONNX, PyTorch");
const kerf_op kerf_op_conv3d = CONV(3, "PyTorch");
