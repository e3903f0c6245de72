#include "reference/families/exponentials.h"

#include "reference/precision.h"
#include "reference/slice.h"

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

/* The weights of a long line are of two sorts. An addition errs by no more than its smaller
 * operand, and n terms add up to at most 1 + nu times their sum, so those that are light enough
 * together cost no more than one rounding. */
typedef struct {
    long double least_heavy; /* exponent */
    int64_t heavy;
    int64_t above_least; /* elements: no running maximum grows more often */
} census;

static census census_of(const kerf_reference *reference, const kerf_line *line, long double largest)
{
    const long double n = (long double)line->length;
    const long double unit = reference->arithmetic.unit;
    if (!kerf_is_long(&reference->arithmetic, line->length))
        return (census){-INFINITY, line->length, line->length - 1};
    census counted = {logl(unit / (n * (1 + n * unit)))};
    double least = INFINITY;
    int64_t ties = 0;
    for (int64_t i = 0; i < line->length; i++) {
        const double x = kerf_scalar_at(reference, INPUT, kerf_line_at(line, i));
        counted.heavy += !(x - largest < counted.least_heavy);
        ties = x < least ? 1 : ties + (x == least);
        least = x < least ? x : least;
    }
    counted.above_least = line->length - ties;
    return counted;
}

kerf_partition kerf_partition_of(const kerf_reference *reference, const kerf_line *line)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double n = (long double)line->length;
    kerf_partition partition = {-INFINITY, kerf_exact(0)};
    if (kerf_recall(reference, line->origin, &partition, sizeof partition))
        return partition;
    for (int64_t i = 0; i < line->length; i++)
        partition.largest =
            fmaxl(partition.largest, kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)));
    const census counted = census_of(reference, line, partition.largest);
    kerf_real *total = &partition.total;
    kerf_real weight = {0};
    long double light = 0;
    long double last = NAN;
    for (int64_t i = 0; i < line->length; i++) {
        const long double exponent =
            kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)) - partition.largest;
        const bool is_light = exponent < counted.least_heavy;
        /* An online kernel rescales its sum each time that it meets a larger element. */
        const int64_t rescalings =
            is_light ? counted.above_least : kerf_min(counted.above_least, counted.heavy - 1);
        if (exponent != last)
            weight = kerf_softmax_weight(arithmetic, kerf_exact(exponent),
                                         exponent < 0 ? rescalings : 0);
        last = exponent;
        total->value += weight.value;
        total->error += weight.error;
        light += is_light ? weight.value + weight.error : 0;
    }
    const long double lost = 2 * (1 + n * arithmetic->unit) * light;
    total->error += lost + (kerf_gamma(arithmetic, counted.heavy) + n * KERF_REFERENCE_UNIT) *
                               (total->value + total->error + lost);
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
