#include "reference/families/contraction.h"
#include "reference/families/pooling.h"

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_pool_shapes(args, args->params[KERF_AVERAGE_CEIL_MODE].value, shapes);
}

/* output = the sum of the window / the number of its inputs, or of its taps */
static kerf_contraction element(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_contraction sum = kerf_product_of(KERF_POOL_INPUT, KERF_NO_TENSOR);
    sum.has_windows = true;
    sum.columns =
        (kerf_loop){p[KERF_POOL_BATCH].value * p[KERF_POOL_CHANNELS].value,
                    .a = kerf_windows_of(args, KERF_POOL_INPUT, KERF_POOL_OUTPUT).plane_size};
    sum.divisor = p[KERF_AVERAGE_COUNTS_PAD].value ? KERF_MEAN_OF_TAPS : KERF_MEAN_OF_INPUTS;
    sum.given_divisor = p[KERF_AVERAGE_DIVISOR].value;
    sum.limits = &p[KERF_POOL_MIN];
    return sum;
}

KERF_CONTRACTION_FORMS(element)

#define AVG_POOL(axes)                                                                      \
    {                                                                                       \
        .name = "avg_pool" #axes "d", .formula = "output = clamp(the mean of each window)", \
        .authority = "ONNX, PyTorch", .dtypes = KERF_FLOATS,                                \
        .params = (const kerf_param[]){KERF_POOL_PARAMS(axes),                              \
                                       KERF_FLAG_PARAM("count_include_pad"),                \
                                       KERF_FLAG_PARAM("ceil_mode"),                        \
                                       KERF_DIVISOR_PARAM,                                  \
                                       {0}},                                                \
        .tensors = kerf_unary_tensors, .shape = shape, .real = element_real,                \
        .slice = element_slice,                                                             \
    }

const kerf_op kerf_op_avg_pool1d = AVG_POOL(1);
const kerf_op kerf_op_avg_pool2d = AVG_POOL(2);
const kerf_op kerf_op_avg_pool3d = AVG_POOL(3);
