#include "harness/case/input_range.h"

#include "base/random.h"
#include "reference/precision.h"

/* The nearest value of the dtype from `edge` on, upwards or downwards. */
static double inward(kerf_dtype scalar, double edge, int direction)
{
    const kerf_format *format = kerf_format_of(scalar);
    if (isinf(edge) && format->has_infinity)
        return edge;
    /* A double does not hold the largest 64-bit integers. */
    const double highest =
        format->floating ? (double)format->highest : (double)fminl(format->highest, 0x1p63L - 1024);
    if (edge * direction > highest || (direction < 0 && edge < format->lowest))
        return direction > 0 ? INFINITY : -INFINITY;
    edge = fmin(fmax(edge, (double)format->lowest), highest);
    const long double step = format->floating ? kerf_ulp(scalar, edge) : 1;
    return (double)(direction * ceill(direction * edge / step) * step);
}

kerf_input_range kerf_input_range_on(kerf_input_range range, kerf_dtype dtype)
{
    const kerf_dtype scalar = kerf_format_of(dtype)->scalar;
    if (!range.limited)
        return (kerf_input_range){0};
    return (kerf_input_range){true, inward(scalar, range.min, 1), inward(scalar, range.max, -1)};
}

kerf_input_range kerf_input_range_of(const kerf_contract *contract, kerf_dtype dtype)
{
    const bool stated = contract->input_min != 0 || contract->input_max != 0;
    const bool finite = contract->finite_inputs && kerf_format_of(dtype)->floating;
    const double end = finite ? DBL_MAX : INFINITY;
    return kerf_input_range_on((kerf_input_range){stated || finite,
                                                  stated ? fmax(contract->input_min, -end) : -end,
                                                  stated ? fmin(contract->input_max, end) : end},
                               dtype);
}

uint64_t kerf_fold_into_range(kerf_input_range range, kerf_dtype dtype, uint64_t bits)
{
    const kerf_dtype scalar = kerf_format_of(dtype)->scalar;
    const long double value = kerf_decode(scalar, bits);
    if (!range.limited || (value >= range.min && value <= range.max))
        return bits;
    kerf_random random = {bits};
    const long double width = (long double)range.max - range.min;
    const long double end = value > range.max ? range.max : range.min;
    long double folded;
    if (isnan(value))
        folded = 1;
    else if (isinf(value) || kerf_one_in(&random, 8))
        folded = end;
    else if (fabsl(value - end) <= width)
        folded = end - (value - end); /* a mirror image keeps integers integers */
    else
        folded = range.min + width * (0.5L + kerf_signed_unit(&random) / 2);
    folded = kerf_format_of(scalar)->floating ? folded : roundl(folded);
    return kerf_encode(scalar, fminl(fmaxl(folded, range.min), range.max));
}
