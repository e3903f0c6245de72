#include "reference/families/quantized.h"

enum { M, N, K, HAS_BIAS };

static const kerf_param params[] = {KERF_SIZE_PARAM("m"),  KERF_SIZE_PARAM("n"),
                                    KERF_SIZE_PARAM("k"),  KERF_FLAG_PARAM("has_bias"),
                                    KERF_QUANTIZED_PARAMS, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[KERF_Q_INPUT] = (kerf_shape){.rank = 2, .size = {p[M].value, p[K].value}};
    shapes[KERF_Q_WEIGHT] = (kerf_shape){.rank = 2, .size = {p[K].value, p[N].value}};
    shapes[KERF_Q_BIAS] = (kerf_shape){.rank = 1, .size = {p[HAS_BIAS].value ? p[N].value : 0}};
    shapes[KERF_Q_OUTPUT] = (kerf_shape){.rank = 2, .size = {p[M].value, p[N].value}};
    kerf_quantized_shapes(args, p[N].value, shapes);
    return p[K].value;
}

/* bias[j] + sum over l of (input[i, l] - its zero point) * (weight[l, j] - its zero point[j]) */
static kerf_accumulator accumulated(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_accumulator sum = kerf_accumulator_for(reference, index[1]);
    for (int64_t l = 0; l < p[K].value; l++)
        kerf_accumulate(&sum, index[0] * p[K].value + l, l * p[N].value + index[1]);
    return sum;
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return kerf_accumulated(accumulated(reference, index));
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_requantizes(accumulated(reference, index), results, index);
}

const kerf_op kerf_op_integer_gemm = {
    .name = "integer_gemm",
    .formula = "output = bias + input weight, less their zero points",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_integer_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .integer = integer,
};

const kerf_op kerf_op_quantized_gemm = {
    .name = "quantized_gemm",
    .formula = "output = requantize(integer_gemm)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_quantized_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .accepts = accepts,
};
