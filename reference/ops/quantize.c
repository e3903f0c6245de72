#include "reference/families/quantized.h"

enum { RANK, SHAPE, PER_CHANNEL, AXIS };
enum { INPUT, SCALE, ZERO_POINT, OUTPUT };

static kerf_range axis_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[PER_CHANNEL].value ? args->params[RANK].value - 1 : 0};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [PER_CHANNEL] = KERF_FLAG_PARAM("per_channel"),
    [AXIS] = {"axis", KERF_COUNT, .optional = true, .range = axis_range},
    {0},
};

static const kerf_operand tensors[] = {[INPUT] = {.name = "input"},
                                       [SCALE] = {"scale", KERF_INPUT, KERF_F32},
                                       [ZERO_POINT] = {"zero_point", KERF_INPUT, KERF_I32},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t channels = p[PER_CHANNEL].value ? p[SHAPE].at[p[AXIS].value] : 1;
    shapes[INPUT] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[SCALE] = shapes[ZERO_POINT] = (kerf_shape){.rank = 1, .size = {channels}};
    return 1;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_dtype codes = kerf_format_of(args->dtype)->floating ? args->out_dtype : args->dtype;
    if (tensor == SCALE)
        kerf_constrain_scales(args, tensor, bits);
    else if (tensor == ZERO_POINT)
        kerf_constrain_zero_points(args, tensor, codes, bits);
}

static long double channel_at(const kerf_reference *reference, int tensor, const int64_t *index)
{
    return kerf_channel_at(reference, tensor, index[reference->args.params[AXIS].value]);
}

/* output = saturate(round(input / scale) + zero_point), with ties to even; open for a NaN */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_format *format = kerf_format_of(reference->args.out_dtype);
    const int64_t position = kerf_position(reference, INPUT, index);
    const long double code = kerf_decode(reference->args.out_dtype, results[OUTPUT][position]);
    const long double scale = channel_at(reference, SCALE, index);
    const long double zero = channel_at(reference, ZERO_POINT, index);
    const long double quotient = kerf_scalar_at(reference, INPUT, position) / scale;
    if (isnan(quotient))
        return true;
    /* Both a division by a power of two and a product with its reciprocal are exact. */
    if (isinf(quotient) || scale == ldexpl(1, ilogbl(scale)))
        return code == kerf_round(reference->args.out_dtype, nearbyintl(quotient) + zero);
    const long double error = kerf_gamma(&reference->arithmetic, 3) * fabsl(quotient) +
                              reference->arithmetic.unit * fabsl(zero);
    return kerf_rounds_to(quotient + zero, error, (kerf_range){format->lowest, format->highest},
                          code);
}

/* output = input * scale - zero_point * scale, which bounds the form with one product too */
static kerf_real dequantized(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic arithmetic = kerf_scale_arithmetic(reference);
    const double scale = (double)channel_at(reference, SCALE, index);
    const int64_t position = kerf_position(reference, INPUT, index);
    kerf_sum sum = {0};
    kerf_sum_product(&sum, (double)kerf_exact_at(reference, INPUT, position), scale);
    kerf_sum_product(&sum, (double)-channel_at(reference, ZERO_POINT, index), scale);
    return kerf_sum_total(&arithmetic, sum);
}

const kerf_op kerf_op_quantize = {
    .name = "quantize",
    .formula = "output = saturate(round(input / scale) + zero_point)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_DTYPE_SPAN(KERF_F32, KERF_BF16),
    .out_dtypes = KERF_CODES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .accepts = accepts,
};

const kerf_op kerf_op_dequantize = {
    .name = "dequantize",
    .formula = "output = (input - zero_point) * scale",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .out_dtypes = KERF_DTYPE_SPAN(KERF_F32, KERF_BF16),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = dequantized,
};
