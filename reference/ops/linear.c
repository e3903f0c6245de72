#include "reference/families/contraction.h"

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
static kerf_contraction element(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_contraction sum =
        kerf_matrix_product(INPUT, KERF_NO_TRANSPOSE, WEIGHT, !p[TRANS_WEIGHT].value,
                            p[BATCH].value, p[OUT_FEATURES].value, p[IN_FEATURES].value);
    sum.bias = p[HAS_BIAS].value ? BIAS : KERF_NO_TENSOR;
    sum.columns.bias = 1;
    sum.limits = &p[OUTPUT_MIN];
    return sum;
}

KERF_CONTRACTION_FORMS(element)

const kerf_op kerf_op_linear = {
    .name = "linear",
    .formula = "output = clamp(input weight^T + bias)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .out_dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .slice = element_slice,
};
