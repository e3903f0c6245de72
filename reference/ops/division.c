/* Quotients and remainders. trunc_divide, fmod and an integer div truncate the quotient;
 * floor_divide and remainder round it down. */
#include "reference/families/binary.h"
#include "reference/precision.h"

/* Keeps from kernels what traps: a divisor of 0, and the lowest i32 or i64 over -1. Each operand is
 * constrained alone, so that dividend never occurs. Narrower integers are divided as ints. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_format *format = kerf_format_of(args->dtype);
    if (format->floating || (tensor == KERF_BINARY_A && (format->size < 4 || format->lowest == 0)))
        return;
    const uint64_t banned = tensor == KERF_BINARY_A ? kerf_encode(args->dtype, format->lowest) : 0;
    for (int64_t i = kerf_elements(&args->tensors[tensor]) - 1; i >= 0; i--)
        bits[i] += bits[i] == banned;
}

/* Whether truncating the quotient rounded it up. */
static bool overshoots(long double rest, long double divisor)
{
    return rest != 0 && (rest < 0) != (divisor < 0);
}

/* The lowest i8 or i16 over -1 does not fit, and may wrap or saturate. */
static kerf_integer quotient(kerf_dtype dtype, int64_t value)
{
    return (kerf_integer){(uint64_t)value, value > kerf_format_of(dtype)->highest};
}

static kerf_integer truncated(kerf_dtype dtype, int64_t a, int64_t b)
{
    return quotient(dtype, a / b);
}

static kerf_integer floored(kerf_dtype dtype, int64_t a, int64_t b)
{
    return quotient(dtype, a / b - overshoots(a % b, b));
}

static kerf_integer truncated_rest(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    return (kerf_integer){.value = (uint64_t)(a % b)};
}

static kerf_integer floored_rest(kerf_dtype dtype, int64_t a, int64_t b)
{
    (void)dtype;
    return (kerf_integer){.value = (uint64_t)(a % b + (overshoots(a % b, b) ? b : 0))};
}

static kerf_real div_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return kerf_ratio(arithmetic, kerf_exact(a), kerf_exact(b));
}

static kerf_real div_real(const kerf_reference *reference, const int64_t *index)
{
    return kerf_binary_clamped(reference, kerf_binary_real(reference, index, div_rule));
}

static kerf_real fmod_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    (void)arithmetic;
    return kerf_exact(fmodl(a, b));
}

static kerf_real remainder_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    const kerf_real rest = fmod_rule(arithmetic, a, b);
    if (!overshoots(rest.value, b))
        return rest;
    const kerf_real sum = kerf_add(arithmetic, rest, kerf_exact(b));
    /* A rest that is flushed to zero needs no correction. */
    const bool flushed =
        arithmetic->contract.flush_to_zero && fabsl(rest.value) < arithmetic->min_normal;
    return flushed ? kerf_either(sum, rest) : sum;
}

/* The quotient, as it is or rounded, and then made whole. */
static kerf_real whole_quotient(const kerf_arithmetic *arithmetic, kerf_scalar_function *whole,
                                long double a, long double b)
{
    const long double q = a / b;
    const kerf_real exact = {whole(q), isfinite(q) ? KERF_REFERENCE_UNIT * fabsl(whole(q)) : 0};
    const long double rounded = kerf_round(arithmetic->contract.accumulator, q);
    const bool flushed = arithmetic->contract.flush_to_zero && fabsl(q) < arithmetic->min_normal;
    return kerf_either(exact, kerf_exact(flushed ? 0 : whole(rounded)));
}

static kerf_real trunc_divide_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return whole_quotient(arithmetic, truncl, a, b);
}

/* floor(a / b), or as in Python: (a - fmod(a, b)) / b, less 1 if that overshoots, rounded to the
 * nearest integer. That undoes its three roundings while they add up to less than 1/2. */
static kerf_real floor_divide_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    const kerf_real plain = whole_quotient(arithmetic, floorl, a, b);
    if (b == 0)
        return plain;
    const long double rest = fmodl(a, b);
    kerf_real by_rest = kerf_rounded(arithmetic, rintl((a - rest) / b) - overshoots(rest, b), 3);
    by_rest.error = floorl(by_rest.error + 0.5L);
    return kerf_either(by_rest, plain);
}

KERF_ARITHMETIC_SLICE(div, /)
KERF_BINARY_REAL(trunc_divide, trunc_divide_rule)
KERF_BINARY_REAL(floor_divide, floor_divide_rule)
KERF_BINARY_REAL(fmod, fmod_rule)
KERF_BINARY_REAL(remainder, remainder_rule)
KERF_BINARY_INTEGER(div, truncated)
KERF_BINARY_INTEGER(trunc_divide, truncated)
KERF_BINARY_INTEGER(floor_divide, floored)
KERF_BINARY_INTEGER(fmod, truncated_rest)
KERF_BINARY_INTEGER(remainder, floored_rest)

const kerf_op kerf_op_div = {
    .name = "div",
    .formula = "output = clamp(a / b), truncated for integers",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_NUMERIC_DTYPES,
    .params = kerf_binary_params,
    .tensors = kerf_binary_tensors,
    .shape = kerf_binary_shape,
    .elementwise = true,
    .constrain = constrain,
    .real = div_real,
    .integer = div_integer,
    .slice = div_slice,
    .signed_zeros = true,
};

#define DIVISION(op, text, ...)                                \
    const kerf_op kerf_op_##op = {.name = #op,                 \
                                  .formula = "output = " text, \
                                  .constrain = constrain,      \
                                  .integer = op##_integer,     \
                                  KERF_BROADCAST_FIELDS,       \
                                  __VA_ARGS__}

DIVISION(trunc_divide, "trunc(a / b)", .authority = "PyTorch", .dtypes = KERF_NUMERIC_DTYPES,
         .real = trunc_divide_real);
DIVISION(floor_divide, "floor(a / b)", .authority = "PyTorch", .dtypes = KERF_NUMERIC_DTYPES,
         .real = floor_divide_real);
DIVISION(fmod, "a - b * trunc(a / b)", .authority = "MPFR, ONNX, PyTorch",
         .dtypes = KERF_NUMERIC_DTYPES, .real = fmod_real, .signed_zeros = true);
DIVISION(remainder, "a - b * floor(a / b)", .authority = "ONNX, PyTorch",
         .dtypes = KERF_NUMERIC_DTYPES, .real = remainder_real);
