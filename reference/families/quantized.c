#include "reference/families/quantized.h"

#include <string.h>

enum { SCALE_BINADES = 30 };

/* clang-format off */
#define PRODUCT_TENSORS(output_dtype) \
    {.name = "input"}, {"weight", KERF_INPUT, KERF_I8}, {"bias", KERF_INPUT, KERF_I32}, \
    {"output", KERF_OUTPUT, (output_dtype)}, {"zero_points", KERF_INPUT, KERF_I32}, \
    {"weight_zero_point", KERF_INPUT, KERF_I32}
/* clang-format on */

const kerf_operand kerf_integer_product_tensors[] = {PRODUCT_TENSORS(KERF_I32), {0}};

const kerf_operand kerf_quantized_product_tensors[] = {PRODUCT_TENSORS(KERF_NO_DTYPE),
                                                       {"scales", KERF_INPUT, KERF_F32},
                                                       {"weight_scale", KERF_INPUT, KERF_F32},
                                                       {0}};

kerf_arithmetic kerf_scale_arithmetic(const kerf_reference *reference)
{
    kerf_contract contract = reference->arithmetic.contract;
    if (kerf_format_of(contract.accumulator)->floating)
        return reference->arithmetic;
    contract.accumulator = KERF_F32;
    return kerf_arithmetic_for(KERF_F32, &contract);
}

void kerf_constrain_scales(const kerf_args *args, int tensor, uint64_t *bits)
{
    for (int64_t i = 0; i < args->tensors[tensor].shape[0]; i++) {
        const long double size = fabsl(kerf_decode(KERF_F32, bits[i]));
        const long double scale = size > 0 && isfinite(size) ? size : 1;
        const int exponent = ilogbl(scale);
        const bool valid = exponent >= -SCALE_BINADES && exponent < SCALE_BINADES;
        bits[i] = kerf_encode(KERF_F32,
                              valid ? scale : ldexpl(scale, exponent % SCALE_BINADES - exponent));
    }
}

void kerf_constrain_zero_points(const kerf_args *args, int tensor, kerf_dtype codes, uint64_t *bits)
{
    for (int64_t i = 0; i < args->tensors[tensor].shape[0]; i++)
        bits[i] = kerf_encode(KERF_I32, kerf_decode(codes, bits[i]));
}

void kerf_keep_finite(const kerf_args *args, int tensor, uint64_t *bits)
{
    for (int64_t i = kerf_elements(&args->tensors[tensor]) - 1; i >= 0; i--)
        if (!isfinite(kerf_decode(args->tensors[tensor].dtype, bits[i])))
            bits[i] = 0;
}

bool kerf_rounds_to(long double value, long double error, kerf_range limits, long double code)
{
    return code >= limits.min && code <= limits.max &&
           (code == limits.min || value + error >= code - 0.5L) &&
           (code == limits.max || value - error <= code + 0.5L);
}

/* KERF_QUANTIZED_PARAMS */
enum { PER_CHANNEL, UNSIGNED_WEIGHT, SYMMETRIC_WEIGHT, SEVEN_BIT_WEIGHT, FLAGS };

static const kerf_value *flags_of(const kerf_args *args)
{
    int count = 0;
    while (args->op->params[count].name)
        count++;
    return &args->params[count - FLAGS];
}

static kerf_dtype weight_dtype_of(const kerf_args *args)
{
    return flags_of(args)[UNSIGNED_WEIGHT].value ? KERF_U8 : KERF_I8;
}

void kerf_quantized_shapes(const kerf_args *args, int64_t channels, kerf_shape *shapes)
{
    const bool scaled = args->op->tensors == kerf_quantized_product_tensors;
    shapes[KERF_Q_ZERO_POINTS] = shapes[KERF_Q_SCALES] =
        (kerf_shape){.rank = 1, .size = {scaled ? 2 : 1}};
    shapes[KERF_Q_WEIGHT_ZERO_POINT] = shapes[KERF_Q_WEIGHT_SCALE] =
        (kerf_shape){.rank = 1, .size = {flags_of(args)[PER_CHANNEL].value ? channels : 1}};
}

/* The top bit of an i8 code repeats the next, and that of a u8 code is 0. */
static void keep_seven_bits(const kerf_args *args, uint64_t *bits)
{
    const bool is_signed = weight_dtype_of(args) == KERF_I8;
    for (int64_t i = 0; i < kerf_elements(&args->tensors[KERF_Q_WEIGHT]); i++)
        bits[i] = (bits[i] & 0x7f) | (is_signed ? (bits[i] & 0x40) << 1 : 0);
}

void kerf_quantized_constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == KERF_Q_WEIGHT && flags_of(args)[SEVEN_BIT_WEIGHT].value)
        keep_seven_bits(args, bits);
    else if (tensor == KERF_Q_ZERO_POINTS)
        kerf_constrain_zero_points(args, tensor, args->dtype, bits);
    else if (tensor == KERF_Q_WEIGHT_ZERO_POINT && flags_of(args)[SYMMETRIC_WEIGHT].value)
        memset(bits, 0, (size_t)args->tensors[tensor].shape[0] * sizeof *bits);
    else if (tensor == KERF_Q_WEIGHT_ZERO_POINT)
        kerf_constrain_zero_points(args, tensor, weight_dtype_of(args), bits);
    else if (tensor == KERF_Q_SCALES || tensor == KERF_Q_WEIGHT_SCALE)
        kerf_constrain_scales(args, tensor, bits);
}

kerf_accumulator kerf_accumulator_for(const kerf_reference *reference, int64_t channel)
{
    const bool has_bias = reference->args.tensors[KERF_Q_BIAS].shape[0] > 0;
    return (kerf_accumulator){
        .reference = reference,
        .weight_dtype = weight_dtype_of(&reference->args),
        .channel = channel,
        .input_zero = (int64_t)kerf_exact_at(reference, KERF_Q_ZERO_POINTS, 0),
        .weight_zero = (int64_t)kerf_channel_at(reference, KERF_Q_WEIGHT_ZERO_POINT, channel),
        .bias = has_bias ? (int64_t)kerf_exact_at(reference, KERF_Q_BIAS, channel) : 0};
}

void kerf_accumulate(kerf_accumulator *sum, int64_t input_position, int64_t weight_position)
{
    const uint64_t weight_bits = sum->reference->bits[KERF_Q_WEIGHT][weight_position];
    const int64_t input = (int64_t)kerf_exact_at(sum->reference, KERF_Q_INPUT, input_position);
    const int64_t weight = (int64_t)kerf_decode(sum->weight_dtype, weight_bits);
    sum->products += (input - sum->input_zero) * (weight - sum->weight_zero);
}

bool kerf_requantizes(kerf_accumulator sum, const uint64_t *const *results, const int64_t *index)
{
    const kerf_reference *reference = sum.reference;
    const int64_t total = sum.bias + sum.products;
    if (kerf_min(total, sum.products) < INT32_MIN || kerf_max(total, sum.products) > INT32_MAX)
        return true;
    const kerf_arithmetic arithmetic = kerf_scale_arithmetic(reference);
    const kerf_format *format = kerf_format_of(reference->args.dtype);
    const long double multiplier = kerf_exact_at(reference, KERF_Q_SCALES, 0) *
                                   kerf_channel_at(reference, KERF_Q_WEIGHT_SCALE, sum.channel) /
                                   kerf_exact_at(reference, KERF_Q_SCALES, 1);
    const long double zero = kerf_exact_at(reference, KERF_Q_ZERO_POINTS, 1);
    const long double magnitude =
        multiplier * (fabsl((long double)sum.products) + fabsl((long double)sum.bias));
    /* A conversion, the bias, two scales, a reciprocal and its product, and the zero point. */
    const long double error =
        kerf_gamma(&arithmetic, 7) * magnitude + arithmetic.unit * fabsl(zero);
    const uint64_t code = results[KERF_Q_OUTPUT][kerf_position(reference, KERF_Q_OUTPUT, index)];
    return kerf_rounds_to(multiplier * (long double)total + zero, error,
                          (kerf_range){format->lowest, format->highest},
                          kerf_decode(reference->args.dtype, code));
}
