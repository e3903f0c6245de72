/* A linear layer on floating inputs whose weights are i8 codes, with a scale for each output. */
#include "reference/families/blas.h"

enum { BATCH, IN_FEATURES, OUT_FEATURES };
enum { INPUT, WEIGHT, SCALES, OUTPUT };

static const kerf_param params[] = {
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("in_features"), KERF_SIZE_PARAM("out_features"), {0}};

static const kerf_operand tensors[] = {[INPUT] = {"input"},
                                       [WEIGHT] = {"weight", KERF_INPUT, KERF_I8},
                                       [SCALES] = {"scales"},
                                       [OUTPUT] = {"output", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[INPUT] = (kerf_shape){2, {p[BATCH].value, p[IN_FEATURES].value}};
    shapes[WEIGHT] = (kerf_shape){2, {p[OUT_FEATURES].value, p[IN_FEATURES].value}};
    shapes[SCALES] = kerf_vector(p[OUT_FEATURES].value);
    shapes[OUTPUT] = (kerf_shape){2, {p[BATCH].value, p[OUT_FEATURES].value}};
    return p[IN_FEATURES].value;
}

/* output[i, o] = scales[o] * sum over l of input[i, l] * weight[o, l] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t inputs = reference->args.params[IN_FEATURES].value;
    kerf_sum sum = {0};
    for (int64_t l = 0; l < inputs; l++)
        kerf_sum_product(&sum, kerf_scalar_at(reference, INPUT, index[0] * inputs + l),
                         (int8_t)reference->bits[WEIGHT][index[1] * inputs + l]);
    return kerf_sum_scaled(&reference->arithmetic, kerf_scalar_at(reference, SCALES, index[1]), sum,
                           (kerf_sum){0});
}

const kerf_op kerf_op_int8_weight_linear = {
    .name = "int8_weight_linear",
    .formula = "output = input (scales * weight)^T",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
