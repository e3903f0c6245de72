/* The ops of one operand that round at most once. Integer results wrap. */
#include "reference/families/elementwise.h"

#include <tgmath.h>

#define PLAIN_FIELDS .params = kerf_unary_params, .shape = kerf_same_shape

/* Ties, and the sizes from which f16, f32 and f64 have no fraction and i32 and i64 overflow. */
static const double whole_marks[] = {
    0.5, 1, 1.5, 2.5, 0x1p10, 0x1p23, 0x1p52, 0x1p22 + 0.5, 0x1p51 + 0.5, 0x1p31, 0x1p63, 0};

#define ROUNDING(op, function, text, checked_by)                                                  \
    static kerf_real op##_rule(const kerf_reference *reference, long double x)                    \
    {                                                                                             \
        (void)reference;                                                                          \
        return kerf_exact(function(x));                                                           \
    }                                                                                             \
    KERF_UNARY_SLICE(op, function(x), kerf_slice_exact(slice))                                    \
    KERF_UNARY_OP(op, op##_rule, .slice = op##_slice, .formula = "output = input, rounded " text, \
                  .authority = (checked_by), .dtypes = KERF_FLOATS, .landmarks = whole_marks,     \
                  .signed_zeros = true, PLAIN_FIELDS)

ROUNDING(floor, floor, "down", "MPFR, ONNX");
ROUNDING(ceil, ceil, "up", "MPFR, ONNX");
ROUNDING(round, rint, "to the nearest integer, ties to even", "MPFR, ONNX");
ROUNDING(trunc, trunc, "towards zero", "MPFR");
ROUNDING(round_away, round, "to the nearest integer, ties away from zero", "MPFR");

/* An infinity gives NaN as written, and 0 by C's modf. */
static kerf_real frac_rule(const kerf_reference *reference, long double x)
{
    (void)reference;
    return isinf(x) ? (kerf_real){0, 0, KERF_MAY_BE_NAN} : kerf_exact(x - trunc(x));
}

KERF_UNARY_OP(frac, frac_rule, .formula = "output = input - trunc(input)",
              .authority = "MPFR, PyTorch", .dtypes = KERF_FLOATS, .landmarks = whole_marks,
              PLAIN_FIELDS);

/* `floating` and `whole` are the result in terms of x, as a kerf_real and as an integer. */
#define SIGNED(op, floating, whole, text, ...)                                               \
    static kerf_real op##_rule(const kerf_reference *reference, long double x)               \
    {                                                                                        \
        (void)reference;                                                                     \
        return floating;                                                                     \
    }                                                                                        \
    static kerf_integer op##_integer(const kerf_reference *reference, const int64_t *index)  \
    {                                                                                        \
        const int64_t x = kerf_unary_integer(reference, index);                              \
        return (kerf_integer){.value = (uint64_t)(whole)};                                   \
    }                                                                                        \
    KERF_UNARY_OP(op, op##_rule, .formula = "output = " text, .dtypes = KERF_NUMERIC_DTYPES, \
                  .integer = op##_integer, PLAIN_FIELDS, __VA_ARGS__)

/* The sign of NaN is 0 in PyTorch, and NaN in NumPy. */
static kerf_real signum(long double x)
{
    return (kerf_real){(x > 0) - (x < 0), 0, isnan(x) ? KERF_MAY_BE_NAN : 0};
}

/* Where the square overflows and turns subnormal in f16, f32 and f64. */
static const double square_marks[] = {0x1p8, 0x1p64, 0x1p512, 0x1p-7, 0x1p-63, 0x1p-511, 0};

/* An op whose floating result is `expression`, with no error. */
#define EXACT(op, expression, whole, text, ...)                                   \
    KERF_UNARY_SLICE(op, expression, kerf_slice_exact(slice))                     \
    SIGNED(op, kerf_exact(expression), whole, text, .authority = "ONNX, PyTorch", \
           .slice = op##_slice, __VA_ARGS__)

EXACT(abs, fabs(x), x < 0 ? -(uint64_t)x : (uint64_t)x, "|input|", .signed_zeros = true);
EXACT(neg, -x, -(uint64_t)x, "-input", .signed_zeros = true);
EXACT(relu, x < 0 ? 0 : x, kerf_max(x, 0), "max(input, 0)", .signed_zeros = false);
SIGNED(sign, signum(x), (x > 0) - (x < 0), "-1, 0 or 1, as input is", .authority = "ONNX, PyTorch");
SIGNED(square, kerf_mul(&reference->arithmetic, kerf_exact(x), kerf_exact(x)),
       (uint64_t)x *(uint64_t)x, "input^2", .authority = "MPFR, PyTorch", .landmarks = square_marks,
       .signed_zeros = true);
