/* The ops on the bits of integers, in two's complement. */
#include "reference/families/binary.h"

/* The widths of the integer dtypes. */
static const double widths[] = {7, 8, 15, 16, 31, 32, 63, 64, 0};

static kerf_integer bits(int64_t value)
{
    return (kerf_integer){.value = (uint64_t)value};
}

/* As in C, a count that is negative or reaches the width is left open. */
static kerf_integer shifted(kerf_dtype dtype, int64_t a, int64_t count, bool left)
{
    if (count < 0 || count >= 8 * (int64_t)kerf_format_of(dtype)->size)
        return (kerf_integer){.open = true};
    if (left)
        return (kerf_integer){.value = (uint64_t)a << count};
    return bits(a < 0 ? ~(~a >> count) : a >> count);
}

#define BITWISE(op, result, text, ...)                                    \
    static kerf_integer op##_rule(kerf_dtype dtype, int64_t a, int64_t b) \
    {                                                                     \
        (void)dtype;                                                      \
        return result;                                                    \
    }                                                                     \
    KERF_BINARY_INTEGER(op, op##_rule)                                    \
    const kerf_op kerf_op_##op = {.name = #op,                            \
                                  .formula = "output = " text,            \
                                  .integer = op##_integer,                \
                                  KERF_BROADCAST_FIELDS,                  \
                                  __VA_ARGS__}

#define LOGIC_FIELDS .authority = "PyTorch", .dtypes = KERF_BITWISE_DTYPES
#define SHIFT_FIELDS .authority = "ONNX, PyTorch", .dtypes = KERF_INTEGERS, .landmarks = widths

BITWISE(bitwise_and, bits(a &b), "a & b", LOGIC_FIELDS);
BITWISE(bitwise_or, bits(a | b), "a | b", LOGIC_FIELDS);
BITWISE(bitwise_xor, bits(a ^ b), "a ^ b", LOGIC_FIELDS);
BITWISE(bitwise_left_shift, shifted(dtype, a, b, true), "a << b", SHIFT_FIELDS);
BITWISE(bitwise_right_shift, shifted(dtype, a, b, false), "a >> b, keeping the sign", SHIFT_FIELDS);

static kerf_integer complement(const kerf_reference *reference, const int64_t *index)
{
    const int64_t x = kerf_unary_integer(reference, index);
    return bits(reference->args.dtype == KERF_BOOL ? !x : ~x);
}

const kerf_op kerf_op_bitwise_not = {
    .name = "bitwise_not",
    .formula = "output = ~input",
    .params = kerf_unary_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_same_shape,
    .elementwise = true,
    .integer = complement,
    LOGIC_FIELDS,
};
