#include "reference/families/pooling.h"

enum { COUNT_INCLUDE_PAD = KERF_POOL_MAX + 1, CEIL_MODE };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_pool_shapes(args, args->params[CEIL_MODE].value, shapes);
}

/* output = the sum of the window / the number of its inputs, or of its taps */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    const kerf_value *p = args->params;
    kerf_sum sum = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    do {
        double value;
        if (kerf_pool_tap(reference, index, tap, &value))
            kerf_sum_product(&sum, value, 1);
    } while (kerf_next_index(tap, p[KERF_KERNEL].at, args->op->params[KERF_KERNEL].axes));
    const int64_t count = kerf_pool_divisor(args, index + 2, sum.terms, p[COUNT_INCLUDE_PAD].value);
    if (count == 0)
        return kerf_anything();
    return kerf_clamped(reference, KERF_POOL_MIN,
                        kerf_sum_mean(&reference->arithmetic, sum, count));
}

#define AVG_POOL(axes)                                                                      \
    {                                                                                       \
        .name = "avg_pool" #axes "d", .formula = "output = clamp(the mean of each window)", \
        .authority = "ONNX, PyTorch", .dtypes = KERF_FLOATS,                                \
        .params = (const kerf_param[]){KERF_POOL_PARAMS(axes),                              \
                                       KERF_FLAG_PARAM("count_include_pad"),                \
                                       KERF_FLAG_PARAM("ceil_mode"),                        \
                                       {0}},                                                \
        .tensors = kerf_unary_tensors, .shape = shape, .real = element,                     \
    }

const kerf_op kerf_op_avg_pool1d = AVG_POOL(1);
const kerf_op kerf_op_avg_pool2d = AVG_POOL(2);
const kerf_op kerf_op_avg_pool3d = AVG_POOL(3);
