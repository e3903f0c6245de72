#include "reference/families/mixed.h"

#include "reference/families/line.h"

/* It may be rounded to the accumulator, to the output's dtype, or to one after the other. */
kerf_real kerf_converted_at(const kerf_reference *reference, int64_t position)
{
    const kerf_dtype out_dtype = reference->args.out_dtype;
    if (out_dtype == reference->args.dtype)
        return kerf_exact(kerf_scalar_at(reference, 0, position));
    const long double x = kerf_exact_at(reference, 0, position);
    const long double held = kerf_round(reference->arithmetic.contract.accumulator, x);
    const long double routes[] = {x, held, kerf_round(out_dtype, x), kerf_round(out_dtype, held)};
    kerf_real result = kerf_exact((double)x);
    for (size_t i = 0; i < sizeof routes / sizeof *routes && isfinite(x); i++) {
        if (isfinite(routes[i]))
            result.error = fmaxl(result.error, fabsl(routes[i] - result.value));
        else
            result.alternatives |= KERF_MAY_OVERFLOW;
    }
    return result;
}

kerf_real kerf_mixed_total(const kerf_arithmetic *arithmetic, kerf_mixed_sum terms, int64_t count)
{
    /* Converted terms may round where the given ones would not. */
    terms.sum.fractional |= terms.conversions > 0;
    kerf_real total = count == 1 ? kerf_sum_total(arithmetic, terms.sum)
                                 : kerf_sum_mean(arithmetic, terms.sum, count);
    const int64_t roundings = terms.sum.terms + 1;
    if (terms.conversions > 0)
        total.error += (1 + kerf_gamma(arithmetic, roundings)) * terms.conversions / count;
    return total;
}

/* Integers wrap. Floating values truncate, and as in C one that does not fit is left open. */
static kerf_integer converted(const kerf_reference *reference, int64_t position)
{
    const kerf_format *to = kerf_format_of(reference->args.out_dtype);
    const long double x = kerf_exact_at(reference, 0, position);
    if (reference->args.out_dtype == KERF_BOOL)
        return (kerf_integer){x != 0, x != 0 && kerf_reads_as_zero(reference, x)};
    if (kerf_format_of(reference->args.dtype)->floating &&
        !(x > to->lowest - 1 && x < to->highest + 1))
        return (kerf_integer){.open = true};
    return (kerf_integer){.value = (uint64_t)(int64_t)x};
}

void kerf_mixed_add(const kerf_reference *reference, int64_t position, kerf_integer *sum)
{
    const kerf_integer x = converted(reference, position);
    sum->value =
        reference->args.out_dtype == KERF_BOOL ? sum->value | x.value : sum->value + x.value;
    sum->open |= x.open;
}

void kerf_mixed_multiply(const kerf_reference *reference, int64_t position, kerf_integer *product)
{
    const kerf_integer x = converted(reference, position);
    product->value *= x.value;
    product->open |= x.open;
}
