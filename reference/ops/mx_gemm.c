/* A product of two matrices in microscaling formats. Each has its blocks along its rows. */
#include "reference/families/microscaling.h"

enum { A_FORMAT, B_FORMAT, M, N, BLOCKS };
enum { A, A_SCALES, B, B_SCALES, OUTPUT };

/* Both have blocks of one length. */
static kerf_range b_format_range(const kerf_args *args, int axis)
{
    (void)axis;
    return args->params[A_FORMAT].value == KERF_NVFP4 ? (kerf_range){KERF_NVFP4, KERF_NVFP4}
                                                      : (kerf_range){KERF_MXFP4, KERF_MXINT8};
}

static const kerf_param params[] = {
    [A_FORMAT] = {"a_format", KERF_CHOICE, .choices = kerf_mx_names},
    [B_FORMAT] = {"b_format", KERF_CHOICE, .range = b_format_range, .choices = kerf_mx_names},
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [BLOCKS] = KERF_SIZE_PARAM("blocks"),
    {0},
};

static const kerf_operand tensors[] = {
    [A] = {"a", KERF_INPUT, KERF_U8},   [A_SCALES] = {"a_scales", KERF_INPUT, KERF_U8},
    [B] = {"b", KERF_INPUT, KERF_U8},   [B_SCALES] = {"b_scales", KERF_INPUT, KERF_U8},
    [OUTPUT] = {"output", KERF_OUTPUT}, {0},
};

static kerf_mx_format format_of(const kerf_args *args, int tensor)
{
    return (kerf_mx_format)args->params[tensor < B ? A_FORMAT : B_FORMAT].value;
}

static int64_t length_of(const kerf_args *args)
{
    return args->params[BLOCKS].value * kerf_mx_layout_of(format_of(args, A))->block;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    kerf_mx_shapes(format_of(args, A), p[M].value, p[BLOCKS].value, &shapes[A]);
    kerf_mx_shapes(format_of(args, B), p[N].value, p[BLOCKS].value, &shapes[B]);
    shapes[OUTPUT] = (kerf_shape){2, {p[M].value, p[N].value}};
    return 2 * length_of(args);
}

/* One random byte in 128 is a NaN, and would hide the rest of a long sum. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    enum { TOP_EXPONENT_BIT = 0x40 };
    const kerf_mx_format format = format_of(args, tensor);
    const bool scales = tensor == A_SCALES || tensor == B_SCALES;
    kerf_mx_clear_unused(format, &args->tensors[tensor], scales, bits);
    for (int64_t i = kerf_elements(&args->tensors[tensor]) - 1; i >= 0; i--) {
        if (scales && format != KERF_NVFP4)
            bits[i] = kerf_moderate_e8m0(bits[i]);
        else if (!isfinite((scales ? kerf_mx_scale : kerf_mx_element)(format, bits[i])))
            bits[i] ^= TOP_EXPONENT_BIT;
    }
}

static double value_at(const kerf_reference *reference, int tensor, int64_t i)
{
    const kerf_mx_format format = format_of(&reference->args, tensor);
    const uint64_t scale = reference->bits[tensor + 1][i / kerf_mx_layout_of(format)->block];
    return kerf_mx_element_at(format, reference->bits[tensor], i) * kerf_mx_scale(format, scale);
}

/* output[i, j] = sum over l of a[i, l] * b[j, l]. A scale rounds nothing but a partial sum. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t k = length_of(&reference->args);
    kerf_sum sum = {0};
    for (int64_t l = 0; l < k; l++)
        kerf_sum_product(&sum, value_at(reference, A, index[0] * k + l),
                         value_at(reference, B, index[1] * k + l));
    return kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_mx_gemm = {
    .name = "mx_gemm",
    .formula = "output = mx_dequantize(a) mx_dequantize(b)^T",
    .authority = "ml_dtypes",
    .dtypes = KERF_DTYPE_SPAN(KERF_F32, KERF_BF16),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
