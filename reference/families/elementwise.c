#include "reference/families/elementwise.h"

#include "reference/precision.h"

long double kerf_loaded(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_dtype dtype = reference->args.dtype;
    const kerf_format *format = kerf_format_of(dtype);
    if (!format->floating)
        return x;
    if (arithmetic->contract.flush_to_zero &&
        fabsl(x) < fmaxl(arithmetic->min_normal, ldexpl(1, format->min_exponent)))
        return copysignl(0, x);
    return kerf_round(arithmetic->contract.accumulator, x);
}

kerf_real kerf_either(kerf_real usual, kerf_real other)
{
    const bool swap = isfinite(other.value) ? !isfinite(usual.value) : isnan(usual.value);
    kerf_real kept = swap ? other : usual;
    const kerf_real rest = swap ? usual : other;
    kept.alternatives |= rest.alternatives;
    if (isfinite(rest.value))
        kept.error = fmaxl(kept.error, fabsl(rest.value - kept.value) + rest.error);
    else if (isnan(rest.value))
        kept.alternatives |= KERF_MAY_BE_NAN;
    else if (rest.value != kept.value)
        kept.alternatives |= KERF_MAY_OVERFLOW;
    return kept;
}

kerf_real kerf_rounded(const kerf_arithmetic *arithmetic, long double value, int roundings)
{
    if (!isfinite(value))
        return kerf_exact(value);
    const long double relative =
        kerf_gamma(arithmetic, roundings) + roundings * KERF_REFERENCE_UNIT;
    return (kerf_real){value, relative * fabsl(value) + roundings * arithmetic->tiny, 0};
}

kerf_real kerf_image(kerf_scalar_function *function, kerf_real x)
{
    kerf_real image = {function(x.value), 0, x.alternatives & KERF_OPEN};
    if (x.error == 0 || !isfinite(x.value) || !isfinite(image.value))
        return image;
    const long double reach = x.error + KERF_REFERENCE_UNIT * fabsl(x.value);
    image.error = fmaxl(fabsl(function(x.value + reach) - image.value),
                        fabsl(function(x.value - reach) - image.value));
    return image;
}

kerf_real kerf_through(const kerf_arithmetic *arithmetic, kerf_scalar_function *function,
                       kerf_real x)
{
    kerf_real image = kerf_image(function, x);
    image.error += kerf_function(arithmetic, fabsl(image.value) + image.error).error;
    return image;
}

kerf_real kerf_unary_real(const kerf_reference *reference, const int64_t *index,
                          kerf_unary_rule *rule)
{
    const long double x = kerf_at(reference, 0, index);
    const long double loaded = kerf_loaded(reference, x);
    const kerf_real result = rule(reference, x);
    return loaded == x || isnan(x) ? result : kerf_either(result, rule(reference, loaded));
}

int64_t kerf_function_shape(const kerf_args *args, kerf_shape *shapes)
{
    return KERF_FUNCTION_COST * kerf_same_shape(args, shapes);
}

kerf_range kerf_finite_scalars(const kerf_args *args, int axis)
{
    (void)axis;
    const kerf_format *format = kerf_format_of(args->dtype);
    return (kerf_range){format->lowest, format->highest};
}

kerf_range kerf_unsigned_scalars(const kerf_args *args, int axis)
{
    return (kerf_range){0, kerf_finite_scalars(args, axis).max};
}

kerf_range kerf_moderate_scalars(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0x1p-8, 0x1p8};
}
