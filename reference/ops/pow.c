/* pow, and pow_scalar, whose exponent is a parameter. */
#include "reference/families/binary.h"

enum { RANK, SHAPE, EXPONENT };

static kerf_real pow_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    /* Such exponents are all even. glibc's powl gives infinity for (-infinity)^(-2^63). */
    return kerf_function(arithmetic, powl(fabsl(b) >= 0x1p53L ? fabsl(a) : a, b));
}

/* It wraps. Libraries differ on a negative exponent. */
static kerf_integer power(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    kerf_integer result = {.value = 1, .open = b < 0};
    for (uint64_t square = (uint64_t)a; b > 0; b /= 2, square *= square)
        result.value *= b % 2 ? square : 1;
    return result;
}

KERF_BINARY_INTEGER(pow, power)

/* Exponents that have fast paths, those at which 2^b overflows, and where all become even. */
static const double pow_marks[] = {1, 2, 3, 0.5, 16, 128, 1024, 0x1p11, 0x1p24, 0x1p53, 0};

KERF_BINARY_OP(pow, "a^b", "MPFR, ONNX, PyTorch", .dtypes = KERF_NUMERIC_DTYPES,
               .integer = pow_integer, .landmarks = pow_marks);

/* x^count by products, for a count of 1 or more. */
static kerf_real multiplied(const kerf_arithmetic *arithmetic, kerf_real x, int count)
{
    kerf_real product = x;
    while (--count > 0)
        product = kerf_mul(arithmetic, product, x);
    return product;
}

/* A kernel knows the exponent beforehand. So it may take a root for 1/2, and products for a small
 * integer. For their negatives it may invert first, or last, which gives 0 after an overflow. */
static kerf_real scalar_rule(const kerf_reference *reference, long double x)
{
    enum { MOST_FACTORS = 32 };
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const double exponent = reference->args.params[EXPONENT].real;
    const double size = fabs(exponent);
    const kerf_real usual = kerf_either(pow_rule(arithmetic, x, exponent),
                                        pow_rule(arithmetic, x, kerf_loaded(reference, exponent)));
    /* A signalling NaN to the power of 0 need not be 1. */
    if (isnan(x))
        return (kerf_real){usual.value, 0, KERF_MAY_BE_NAN};
    if (size != 0.5 && !(size >= 1 && size <= MOST_FACTORS && rint(size) == size))
        return usual;
    const kerf_real one = kerf_exact(1);
    const kerf_real base = kerf_exact(x);
    const kerf_real raised =
        size == 0.5 ? kerf_sqrt(arithmetic, base) : multiplied(arithmetic, base, (int)size);
    if (exponent > 0)
        return kerf_either(usual, raised);
    const bool overflows = kerf_stored(arithmetic, raised).alternatives & KERF_MAY_OVERFLOW;
    const bool vanishes = fabsl(raised.value) < arithmetic->min_normal / 8;
    const kerf_real last = overflows  ? kerf_exact(0)
                           : vanishes ? kerf_exact(1 / raised.value)
                                      : kerf_div(arithmetic, one, raised);
    const kerf_real first =
        size == 0.5 ? last : multiplied(arithmetic, kerf_div(arithmetic, one, base), (int)size);
    return kerf_either(usual, kerf_either(last, first));
}

/* An integer dtype takes the exponent truncated. */
static kerf_integer scalar_integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    return power(args->dtype, kerf_unary_integer(reference, index),
                 (int64_t)args->params[EXPONENT].real);
}

static kerf_range exponent_range(const kerf_args *args, int axis)
{
    const kerf_range finite = kerf_finite_scalars(args, axis);
    return kerf_format_of(args->dtype)->floating ? finite : (kerf_range){0, INT8_MAX};
}

static const kerf_param scalar_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [EXPONENT] = {"exponent", KERF_SCALAR, .plain = 1, .range = exponent_range},
    {0},
};

/* Exponents that have fast paths, and where a square overflows and turns subnormal. */
static const double base_marks[] = {0.5,     1,      2,       3,        0x1p8, 0x1p64,
                                    0x1p512, 0x1p-7, 0x1p-63, 0x1p-511, 0};

KERF_UNARY_OP(pow_scalar, scalar_rule, .formula = "output = input^exponent",
              .authority = "MPFR, PyTorch", .dtypes = KERF_NUMERIC_DTYPES, .params = scalar_params,
              .shape = kerf_function_shape, .landmarks = base_marks, .integer = scalar_integer);
