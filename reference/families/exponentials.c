#include "reference/families/exponentials.h"

#include "reference/precision.h"

enum { INPUT };

const double kerf_softmax_landmarks[] = {11.0898, 17.3287, 87.3365, 88.7228, 103.972,
                                         708.396, 709.783, 745.133, 0};

kerf_real kerf_softmax_weight(const kerf_arithmetic *arithmetic, kerf_real exponent,
                              int64_t rescalings)
{
    if (exponent.value == -INFINITY)
        return kerf_exact(0);
    kerf_real weight = kerf_function(arithmetic, expl(exponent.value));
    /* A rescaling is one more exp and one more product. A ULP is at most two units. */
    const long double units = (long double)rescalings * (2 * arithmetic->contract.ulps + 1);
    /* The difference rounds, and may be scaled by a rounded log2(e). */
    const long double shift = exponent.error + 2 * arithmetic->tiny + units * arithmetic->unit +
                              kerf_gamma(arithmetic, 3) * (exponent.error - exponent.value);
    weight.error += units * arithmetic->tiny;
    weight.error += shift < 0.5 ? weight.value * shift / (1 - shift) : expl(exponent.value + shift);
    return kerf_stored(arithmetic, weight);
}

kerf_partition kerf_partition_of(const kerf_reference *reference, const kerf_line *line)
{
    kerf_partition partition = {-INFINITY, kerf_exact(0)};
    if (kerf_recall(reference, line->origin, &partition, sizeof partition))
        return partition;
    for (int64_t i = 0; i < line->length; i++)
        partition.largest =
            fmaxl(partition.largest, kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)));
    kerf_real *total = &partition.total;
    for (int64_t i = 0; i < line->length; i++) {
        const long double exponent =
            kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)) - partition.largest;
        /* An online kernel rescales its sum each time that it meets a larger element. */
        const kerf_real weight = kerf_softmax_weight(&reference->arithmetic, kerf_exact(exponent),
                                                     exponent < 0 ? line->length - 1 : 0);
        total->value += weight.value;
        total->error += weight.error;
    }
    total->error += (kerf_gamma(&reference->arithmetic, line->length) +
                     (long double)line->length * KERF_REFERENCE_UNIT) *
                    (total->value + total->error);
    kerf_keep(reference, line->origin, &partition, sizeof partition);
    return partition;
}

kerf_real kerf_partition_log(const kerf_arithmetic *arithmetic, kerf_partition partition)
{
    const kerf_real total = partition.total;
    if (isnan(total.value))
        return kerf_exact(NAN);
    if (!(total.error < total.value))
        return kerf_anything();
    const long double value = logl(total.value);
    const long double spread = total.error / (total.value - total.error);
    return (kerf_real){value, spread + kerf_function(arithmetic, value + spread).error, 0};
}

int64_t kerf_softmax_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    return KERF_EXP_COST;
}
