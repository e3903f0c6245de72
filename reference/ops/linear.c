#include "reference/families/blas.h"

enum { BATCH, IN_FEATURES, OUT_FEATURES, TRANS_WEIGHT, HAS_BIAS, OUTPUT_MIN, OUTPUT_MAX };
enum { INPUT, WEIGHT, BIAS, OUTPUT };

static const kerf_param params[] = {
    [BATCH] = KERF_SIZE_PARAM("batch"),
    [IN_FEATURES] = KERF_SIZE_PARAM("in_features"),
    [OUT_FEATURES] = KERF_SIZE_PARAM("out_features"),
    [TRANS_WEIGHT] = KERF_FLAG_PARAM("trans_weight"),
    [HAS_BIAS] = KERF_FLAG_PARAM("has_bias"),
    [OUTPUT_MIN] = KERF_OUTPUT_MIN_PARAM,
    [OUTPUT_MAX] = KERF_OUTPUT_MAX_PARAM,
    {0},
};

static const kerf_operand tensors[] = {[INPUT] = {.name = "input"},
                                       [WEIGHT] = {.name = "weight"},
                                       [BIAS] = {.name = "bias"},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t inputs = p[IN_FEATURES].value;
    const int64_t outputs = p[OUT_FEATURES].value;
    shapes[INPUT] = (kerf_shape){.rank = 2, .size = {p[BATCH].value, inputs}};
    shapes[WEIGHT] = kerf_matrix(outputs, inputs, p[TRANS_WEIGHT].value, KERF_ROW_MAJOR);
    shapes[BIAS] = kerf_vector(p[HAS_BIAS].value ? outputs : 0);
    shapes[OUTPUT] = (kerf_shape){.rank = 2, .size = {p[BATCH].value, outputs}};
    return inputs;
}

/* output[i, o] = clamp(bias[o] + sum over l of input[i, l] * weight[o, l]) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_sum sum = {0};
    for (int64_t l = 0; l < p[IN_FEATURES].value; l++)
        kerf_sum_product(
            &sum, kerf_matrix_at(reference, 1, INPUT, KERF_NO_TRANSPOSE, index[0], l).real,
            kerf_matrix_at(reference, 1, WEIGHT, p[TRANS_WEIGHT].value, index[1], l).real);
    if (p[HAS_BIAS].value)
        kerf_sum_product(&sum, kerf_scalar_at(reference, BIAS, index[1]), 1);
    return kerf_clamped(reference, OUTPUT_MIN, kerf_sum_total(&reference->arithmetic, sum));
}

const kerf_op kerf_op_linear = {
    .name = "linear",
    .formula = "output = clamp(input weight^T + bias)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
