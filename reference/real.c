#include "kerf/real.h"

#include "reference/precision.h"

/* glibc documents at most 5 ULPs for the long double functions that references use. */
#define LIBM_UNITS 8

kerf_arithmetic kerf_arithmetic_for(kerf_dtype dtype, const kerf_contract *contract)
{
    kerf_arithmetic arithmetic = {.contract = *contract};
    const kerf_format *own = kerf_format_of(dtype);
    if (contract->accumulator == KERF_NO_DTYPE)
        arithmetic.contract.accumulator = own->floating && own->size < 4 ? KERF_F32 : own->scalar;
    if (contract->ulps == 0)
        arithmetic.contract.ulps = 1;
    if (contract->normwise == 1)
        arithmetic.contract.normwise = 1024;
    const kerf_format *format = kerf_format_of(arithmetic.contract.accumulator);
    arithmetic.unit = ldexpl(1, -format->precision);
    arithmetic.min_normal = ldexpl(1, format->min_exponent);
    arithmetic.tiny = arithmetic.min_normal * (contract->flush_to_zero ? 1 : arithmetic.unit);
    arithmetic.highest = format->highest;
    return arithmetic;
}

long double kerf_gamma(const kerf_arithmetic *arithmetic, int64_t roundings)
{
    const long double total = (long double)roundings * arithmetic->unit;
    return total < 1 ? total / (1 - total) : INFINITY;
}

static bool may_flush(const kerf_arithmetic *arithmetic, long double value)
{
    return arithmetic->contract.flush_to_zero && value != 0 &&
           fabsl(value) < arithmetic->min_normal;
}

kerf_real kerf_stored(const kerf_arithmetic *arithmetic, kerf_real x)
{
    if (!isfinite(x.value))
        return x;
    const long double size = fabsl(x.value) + x.error;
    if (size > arithmetic->highest)
        x.alternatives |= KERF_MAY_OVERFLOW;
    if (x.error == 0 && may_flush(arithmetic, x.value))
        x.error = size + arithmetic->min_normal * arithmetic->unit;
    else if (x.error != 0 || kerf_round(arithmetic->contract.accumulator, x.value) != x.value)
        x.error += arithmetic->unit * size + arithmetic->tiny;
    return x;
}

kerf_real kerf_add(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b)
{
    a = kerf_stored(arithmetic, a);
    b = kerf_stored(arithmetic, b);
    kerf_real sum = {a.value + b.value, 0, a.alternatives | b.alternatives};
    if (!isfinite(sum.value))
        return sum;
    sum.error = a.error + b.error;
    if (sum.value - a.value != b.value || sum.value - b.value != a.value)
        sum.error += KERF_REFERENCE_UNIT * fabsl(sum.value);
    return sum;
}

static bool may_be_zero(kerf_real x)
{
    return fabsl(x.value) <= x.error;
}

static bool fits_float(long double value)
{
    return (float)value == value;
}

kerf_real kerf_mul(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b)
{
    a = kerf_stored(arithmetic, a);
    b = kerf_stored(arithmetic, b);
    kerf_real product = {a.value * b.value, 0, a.alternatives | b.alternatives};
    if (!isfinite(product.value)) {
        /* A flushed alpha is zero to the kernel, which then need not read the other factor. */
        if (may_flush(arithmetic, a.value) || may_flush(arithmetic, b.value) ||
            (arithmetic->contract.skips_zeros && (may_be_zero(a) || may_be_zero(b))))
            return (kerf_real){0, 0, product.alternatives | KERF_MAY_OVERFLOW};
        if ((a.error != 0 && may_be_zero(a)) || (b.error != 0 && may_be_zero(b)))
            product.alternatives |= KERF_MAY_OVERFLOW;
        return product;
    }
    product.error = fabsl(a.value) * b.error + fabsl(b.value) * a.error + a.error * b.error;
    if (!fits_float(a.value) || !fits_float(b.value))
        product.error += KERF_REFERENCE_UNIT * fabsl(product.value);
    return product;
}

kerf_real kerf_sqrt(const kerf_arithmetic *arithmetic, kerf_real x)
{
    x = kerf_stored(arithmetic, x);
    if (x.error > 0 && may_be_zero(x))
        return (kerf_real){0, sqrtl(x.value + x.error), x.alternatives | KERF_MAY_BE_NAN};
    kerf_real root = {sqrtl(x.value), 0, x.alternatives};
    if (isfinite(root.value) && root.value > 0)
        root.error =
            x.error / (root.value + sqrtl(x.value - x.error)) + KERF_REFERENCE_UNIT * root.value;
    return root;
}

kerf_real kerf_div(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b)
{
    a = kerf_stored(arithmetic, a);
    b = kerf_stored(arithmetic, b);
    /* The divisor may be anywhere near zero, or an infinity that makes the quotient finite again.
     */
    if ((b.error != 0 && may_be_zero(b)) || b.alternatives & KERF_MAY_OVERFLOW)
        return kerf_anything();
    kerf_real quotient = {a.value / b.value, 0, a.alternatives | b.alternatives};
    const long double size = fabsl(quotient.value);
    if (isfinite(size))
        quotient.error =
            (a.error + size * b.error) / (fabsl(b.value) - b.error) + KERF_REFERENCE_UNIT * size;
    else if (a.error != 0 && may_be_zero(a))
        quotient.alternatives |= KERF_MAY_OVERFLOW;
    return quotient;
}

kerf_real kerf_ratio(const kerf_arithmetic *arithmetic, kerf_real a, kerf_real b)
{
    /* Two roundings bound one. */
    return kerf_mul(arithmetic, a, kerf_div(arithmetic, kerf_exact(1), b));
}

static long double between(long double value, long double low, long double high)
{
    return value < low ? low : value > high ? high : value;
}

kerf_real kerf_limit(const kerf_arithmetic *arithmetic, kerf_real x, double low, double high)
{
    if (low == -INFINITY && high == INFINITY)
        return x;
    /* An infinity of either sign would come out as a limit. */
    if (x.alternatives & KERF_MAY_OVERFLOW)
        return kerf_anything();
    if (isnan(x.value))
        return x;
    const long double value = between(x.value, low, high);
    if (isfinite(x.value))
        x.error = fmaxl(value - between(x.value - x.error, low, high),
                        between(x.value + x.error, low, high) - value);
    else
        x.error = 0; /* that of the finite terms beside an infinity */
    if (may_flush(arithmetic, low) || may_flush(arithmetic, high))
        x.error += arithmetic->tiny;
    /* Which of two zeros is the larger is left open. */
    if (value == 0 && (low == 0 || high == 0) && x.error == 0)
        x.error = LDBL_MIN;
    x.value = value;
    return x;
}

kerf_real kerf_function(const kerf_arithmetic *arithmetic, long double value)
{
    if (!isfinite(value))
        return kerf_exact(value);
    /* The last half ULP is the final rounding, which the comparison allows for. */
    const long double ulps = fmax(arithmetic->contract.ulps - 0.5, 0);
    const long double error = ulps * kerf_ulp(arithmetic->contract.accumulator, value);
    return (kerf_real){value, error + LIBM_UNITS * KERF_REFERENCE_UNIT * fabsl(value), 0};
}
