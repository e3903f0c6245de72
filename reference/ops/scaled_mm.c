/* A product of 8-bit floats, with a scale for each matrix or for each row of a and column of b. */
#include "reference/families/blas.h"
#include "reference/families/mixed.h"

enum { M, N, K, ROW_WISE, HAS_BIAS };
enum { A, B, SCALE_A, SCALE_B, BIAS, OUTPUT };

static const kerf_param params[] = {
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [ROW_WISE] = KERF_FLAG_PARAM("row_wise"),
    [HAS_BIAS] = KERF_FLAG_PARAM("has_bias"),
    {0},
};

static const kerf_operand tensors[] = {[A] = {"a"},
                                       [B] = {"b"},
                                       [SCALE_A] = {"scale_a", KERF_INPUT, KERF_F32},
                                       [SCALE_B] = {"scale_b", KERF_INPUT, KERF_F32},
                                       [BIAS] = {"bias", KERF_INPUT, KERF_F32},
                                       [OUTPUT] = {"output", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = (kerf_shape){2, {p[M].value, p[K].value}};
    shapes[B] = (kerf_shape){2, {p[K].value, p[N].value}};
    shapes[SCALE_A] = (kerf_shape){2, {p[ROW_WISE].value ? p[M].value : 1, 1}};
    shapes[SCALE_B] = (kerf_shape){2, {1, p[ROW_WISE].value ? p[N].value : 1}};
    shapes[BIAS] = kerf_vector(p[HAS_BIAS].value ? p[N].value : 0);
    shapes[OUTPUT] = (kerf_shape){2, {p[M].value, p[N].value}};
    return p[K].value;
}

/* Scales lie in [2^-30, 2^30), so that in f32 no product with them overflows or underflows. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor != SCALE_A && tensor != SCALE_B)
        return;
    for (int64_t i = kerf_elements(&args->tensors[tensor]) - 1; i >= 0; i--) {
        const long double size = fabsl(kerf_decode(KERF_F32, bits[i]));
        int exponent;
        const long double fraction = isnormal(size) ? frexpl(size, &exponent) : 1;
        bits[i] = kerf_encode(KERF_F32, size >= 0x1p-30 && size < 0x1p30 ? size : fraction);
    }
}

/* output[i, j] = scale_a[i] * scale_b[j] * sum over l of a[i, l] * b[l, j] + bias[j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const double scale_a = kerf_scalar_at(reference, SCALE_A, p[ROW_WISE].value * index[0]);
    const double scale_b = kerf_scalar_at(reference, SCALE_B, p[ROW_WISE].value * index[1]);
    kerf_sum sum = {0};
    kerf_sum bias = {0};
    for (int64_t l = 0; l < p[K].value; l++)
        kerf_sum_product(&sum, kerf_scalar_at(reference, A, index[0] * p[K].value + l),
                         kerf_scalar_at(reference, B, l * p[N].value + index[1]));
    if (p[HAS_BIAS].value)
        kerf_sum_product(&bias, kerf_scalar_at(reference, BIAS, index[1]), 1);
    kerf_real result = kerf_sum_scaled(&reference->arithmetic, scale_a * scale_b, sum, bias);
    /* Each scale may be applied by itself, and that rounds unless both are powers of two. */
    int exponent;
    if (frexp(scale_a, &exponent) != 0.5 || frexp(scale_b, &exponent) != 0.5)
        result.error += kerf_gamma(&reference->arithmetic, 2) *
                        (scale_a * scale_b * sum.magnitude + result.error);
    return result;
}

const kerf_op kerf_op_scaled_mm = {
    .name = "scaled_mm",
    .formula = "output = (scale_a * a) (scale_b * b) + bias",
    .authority = "PyTorch",
    .dtypes = KERF_EIGHT_BIT_FLOATS,
    .out_dtypes = KERF_FLOATS & ~KERF_DTYPE_BIT(KERF_F64),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
