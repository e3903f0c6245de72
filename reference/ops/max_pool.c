#include "reference/families/pooling.h"

enum { CEIL_MODE = KERF_POOL_MAX + 1 };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_pool_shapes(args, args->params[CEIL_MODE].value, shapes);
}

/* output = the largest input in the window, or NaN if there is one. Padding takes no part. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_pool pool = kerf_window_pool(&reference->args, KERF_POOL_INPUT, index);
    /* A dilated window can step over the whole input. */
    if (pool.elements == 0)
        return kerf_anything();
    const kerf_real largest = kerf_exact(kerf_pool_maximum(reference, &pool));
    return kerf_clamped(reference, KERF_POOL_MIN, kerf_stored(&reference->arithmetic, largest));
}

#define MAX_POOL(axes)                                                                             \
    {                                                                                              \
        .name = "max_pool" #axes "d", .formula = "output = clamp(the maximum of each window)",     \
        .authority = "ONNX, PyTorch", .dtypes = KERF_FLOATS,                                       \
        .params = (const kerf_param[]){KERF_POOL_PARAMS(axes), KERF_FLAG_PARAM("ceil_mode"), {0}}, \
        .tensors = kerf_unary_tensors, .shape = shape, .real = element,                            \
    }

const kerf_op kerf_op_max_pool1d = MAX_POOL(1);
const kerf_op kerf_op_max_pool2d = MAX_POOL(2);
const kerf_op kerf_op_max_pool3d = MAX_POOL(3);
