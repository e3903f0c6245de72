#include "reference/families/pooling.h"

/* output[i] = the mean of input[floor(i n / m)] to input[ceil((i + 1) n / m) - 1] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_pool pool = kerf_adaptive_pool(&reference->args, KERF_POOL_INPUT, index);
    kerf_sum sum = {0};
    for (int64_t member = 0; member < pool.elements; member++) {
        const int64_t position = pool.origin + kerf_pool_member(&pool, member);
        kerf_sum_product(&sum, kerf_scalar_at(reference, KERF_POOL_INPUT, position), 1);
    }
    return kerf_sum_mean(&reference->arithmetic, sum, pool.elements);
}

#define ADAPTIVE_AVG_POOL(axes, checked_by)                                          \
    {                                                                                \
        .name = "adaptive_avg_pool" #axes "d",                                       \
        .formula = "output = the mean of each of output_size even parts of input",   \
        .authority = (checked_by), .dtypes = KERF_FLOATS,                            \
        .params = (const kerf_param[]){KERF_RESIZED_PARAMS(axes), {0}},              \
        .tensors = kerf_unary_tensors, .shape = kerf_resized_shape, .real = element, \
    }

const kerf_op kerf_op_adaptive_avg_pool1d = ADAPTIVE_AVG_POOL(1, "PyTorch");
const kerf_op kerf_op_adaptive_avg_pool2d = ADAPTIVE_AVG_POOL(2, "ONNX, PyTorch");
const kerf_op kerf_op_adaptive_avg_pool3d = ADAPTIVE_AVG_POOL(3, "PyTorch");
