#include "reference/families/pooling.h"

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t taps = kerf_pool_shapes(args, args->params[KERF_FILLED_CEIL_MODE].value, shapes);
    shapes[KERF_POOL_INDICES] = shapes[KERF_POOL_OUTPUT];
    return taps;
}

/* output = the largest input in the window; indices = the position in its plane of any such */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_pool pool = kerf_window_pool(&reference->args, KERF_POOL_INPUT, index);
    return kerf_pool_accepts(reference, &pool, results, index);
}

#define MAX_POOL_WITH_INDICES(axes, checked_by)                                     \
    {                                                                               \
        .name = "max_pool" #axes "d_with_indices",                                  \
        .formula = "output, indices = the maximum of each window, and where it is", \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                           \
        .params = (const kerf_param[]){KERF_FILLED_POOL_PARAMS(axes), {0}},         \
        .tensors = kerf_indexed_pool_tensors, .shape = shape, .accepts = accepts,   \
    }

const kerf_op kerf_op_max_pool1d_with_indices = MAX_POOL_WITH_INDICES(1, "PyTorch");
const kerf_op kerf_op_max_pool2d_with_indices = MAX_POOL_WITH_INDICES(2, "ONNX, PyTorch");
const kerf_op kerf_op_max_pool3d_with_indices = MAX_POOL_WITH_INDICES(3, "PyTorch");
