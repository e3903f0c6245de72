#include "reference/families/moments.h"

#include "reference/precision.h"

enum { INPUT };

const double kerf_square_landmarks[] = {0x1p8, 0x1p-7, 0x1p64, 0x1p-63, 0x1p512, 0x1p-511, 0};

static long double variance_about(const kerf_reference *reference, const kerf_line *line,
                                  long double mean)
{
    long double total = 0;
    for (int64_t i = 0; i < line->length; i++) {
        const long double gap = kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)) - mean;
        total += gap * gap;
    }
    return total / (long double)line->length;
}

kerf_moments kerf_moments_of(const kerf_reference *reference, const kerf_line *line)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double n = (long double)line->length;
    long double sum = 0;
    long double sizes = 0;
    long double squares = 0;
    for (int64_t i = 0; i < line->length; i++) {
        const long double x = kerf_scalar_at(reference, INPUT, kerf_line_at(line, i));
        sum += x;
        sizes += fabsl(x);
        squares += x * x;
    }
    /* A running mean that has become infinite is subtracted from the next element. */
    if (!isfinite(sum / n))
        return (kerf_moments){{sum / n, 0, isinf(sum) ? KERF_MAY_OVERFLOW : 0}, kerf_exact(NAN)};
    const long double mean_gamma = kerf_gamma(arithmetic, 2 * line->length + 6);
    const long double variance_gamma = kerf_gamma(arithmetic, 5 * line->length + 32);
    if (variance_gamma == INFINITY)
        return (kerf_moments){kerf_anything(), kerf_anything()};

    const long double own = 4 * n * KERF_REFERENCE_UNIT;
    const long double underflow = 8 * n * arithmetic->tiny;
    const long double variance = variance_about(reference, line, sum / n);
    const long double naive = (variance_gamma + own) * squares / n;
    const long double drift = kerf_gamma(arithmetic, 2 * line->length + 8) + own;
    const long double stable = (variance_gamma + own) * sqrtl(variance * squares / n) +
                               2 * drift * drift * squares / n + 2 * underflow * sqrtl(variance);
    const bool is_naive = arithmetic->contract.naive_variance || naive < stable;
    kerf_moments moments = {{sum / n, (mean_gamma + own) * sizes / n + underflow},
                            {variance, (is_naive ? naive : stable) + underflow}};
    if (2 * sizes * (1 + mean_gamma) > arithmetic->highest)
        moments.mean.alternatives = KERF_MAY_OVERFLOW;
    /* The square of the sum, or of the distance between two partial means times their counts. */
    if (2 * n * squares * (1 + variance_gamma) > arithmetic->highest)
        moments.variance.alternatives = KERF_MAY_OVERFLOW;
    return moments;
}

kerf_real kerf_corrected(const kerf_arithmetic *arithmetic, kerf_real variance, int64_t count,
                         int64_t correction)
{
    /* The divisor is taken as 0. */
    if (count <= correction)
        return (kerf_real){NAN, 0, KERF_MAY_OVERFLOW};
    const kerf_real ratio = kerf_ratio(arithmetic, kerf_exact((long double)count),
                                       kerf_exact((long double)(count - correction)));
    return kerf_mul(arithmetic, variance, ratio);
}
