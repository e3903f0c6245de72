/* Functions of two operands, with broadcasting. */
#include "reference/families/binary.h"

static kerf_real maximum_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    (void)arithmetic;
    return kerf_exact(a > b || isnan(a) ? a : b);
}

static kerf_real minimum_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return kerf_negated(maximum_rule(arithmetic, -a, -b));
}

static kerf_real fmax_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return maximum_rule(arithmetic, isnan(a) ? b : a, isnan(b) ? a : b);
}

static kerf_real fmin_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return kerf_negated(fmax_rule(arithmetic, -a, -b));
}

/* NaN gives 0 in PyTorch, and NaN in NumPy. */
static kerf_real heaviside_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    (void)arithmetic;
    return (kerf_real){a == 0 ? b : a > 0, 0, isnan(a) ? KERF_MAY_BE_NAN : 0};
}

static kerf_real copysign_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    (void)arithmetic;
    return kerf_exact(copysignl(a, b));
}

static kerf_real squared_difference_rule(const kerf_arithmetic *arithmetic, long double a,
                                         long double b)
{
    const kerf_real difference = kerf_add(arithmetic, kerf_exact(a), kerf_exact(-b));
    return kerf_mul(arithmetic, difference, difference);
}

static kerf_real atan2_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return kerf_function(arithmetic, atan2l(a, b));
}

static kerf_real hypot_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    const kerf_real length = kerf_function(arithmetic, hypotl(a, b));
    if (!arithmetic->contract.unscaled_norm)
        return length;
    const kerf_real squares =
        kerf_add(arithmetic, kerf_mul(arithmetic, kerf_exact(a), kerf_exact(a)),
                 kerf_mul(arithmetic, kerf_exact(b), kerf_exact(b)));
    return kerf_either(length, kerf_sqrt(arithmetic, squares));
}

static kerf_integer larger(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    return (kerf_integer){.value = (uint64_t)kerf_max(a, b)};
}

static kerf_integer smaller(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    return (kerf_integer){.value = (uint64_t)kerf_min(a, b)};
}

static kerf_integer step(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    return (kerf_integer){.value = (uint64_t)(a == 0 ? b : a > 0)};
}

KERF_BINARY_INTEGER(maximum, larger)
KERF_BINARY_INTEGER(minimum, smaller)
KERF_BINARY_INTEGER(heaviside, step)

/* Where a square overflows and turns subnormal in f16, f32 and f64. */
static const double hypot_marks[] = {0x1p8, 0x1p64, 0x1p512, 0x1p-7, 0x1p-63, 0x1p-511, 0};

KERF_BINARY_OP(maximum, "max(a, b), or NaN if either is", "ONNX, PyTorch",
               .dtypes = KERF_NUMERIC_DTYPES, .integer = maximum_integer);
KERF_BINARY_OP(minimum, "min(a, b), or NaN if either is", "ONNX, PyTorch",
               .dtypes = KERF_NUMERIC_DTYPES, .integer = minimum_integer);
KERF_BINARY_OP(fmax, "max(a, b), or the other if one is NaN", "MPFR, PyTorch",
               .dtypes = KERF_FLOATS);
KERF_BINARY_OP(fmin, "min(a, b), or the other if one is NaN", "MPFR, PyTorch",
               .dtypes = KERF_FLOATS);
KERF_BINARY_OP(heaviside, "a == 0 ? b : a > 0", "PyTorch", .dtypes = KERF_NUMERIC_DTYPES,
               .integer = heaviside_integer);
KERF_BINARY_OP(copysign, "|a| with the sign of b", "PyTorch", .dtypes = KERF_FLOATS,
               .signed_zeros = true);
KERF_BINARY_OP(squared_difference, "(a - b)^2", "MPFR, PyTorch", .dtypes = KERF_FLOATS);
KERF_BINARY_OP(atan2, "the angle of the point (b, a)", "MPFR, PyTorch", .dtypes = KERF_FLOATS);
KERF_BINARY_OP(hypot, "sqrt(a^2 + b^2)", "MPFR, PyTorch", .dtypes = KERF_FLOATS,
               .landmarks = hypot_marks);
