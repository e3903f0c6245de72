#include "reference/families/pooling.h"

enum { RETURN_INDICES = KERF_RESIZED_END };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t elements = kerf_resized_shape(args, shapes);
    shapes[KERF_POOL_INDICES] =
        args->params[RETURN_INDICES].value ? shapes[KERF_POOL_OUTPUT] : (kerf_shape){.rank = 1};
    return elements;
}

/* output[i] = the largest of input[floor(i n / m)] to input[ceil((i + 1) n / m) - 1];
 * indices[i] = the position in its plane of any such */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_pool pool = kerf_adaptive_pool(&reference->args, KERF_POOL_INPUT, index);
    return kerf_pool_accepts(reference, &pool, results, index);
}

#define ADAPTIVE_MAX_POOL(axes, checked_by)                                           \
    {                                                                                 \
        .name = "adaptive_max_pool" #axes "d",                                        \
        .formula = "output = the maximum of each of output_size even parts of input", \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                             \
        .params = (const kerf_param[]){KERF_RESIZED_PARAMS(axes),                     \
                                       KERF_FLAG_PARAM("return_indices"),             \
                                       {0}},                                          \
        .tensors = kerf_indexed_pool_tensors, .shape = shape, .accepts = accepts,     \
    }

const kerf_op kerf_op_adaptive_max_pool1d = ADAPTIVE_MAX_POOL(1, "PyTorch");
const kerf_op kerf_op_adaptive_max_pool2d = ADAPTIVE_MAX_POOL(2, "ONNX, PyTorch");
const kerf_op kerf_op_adaptive_max_pool3d = ADAPTIVE_MAX_POOL(3, "PyTorch");
