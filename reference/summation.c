/* Bounds for sums of products that hold for every order of summation. */
#include "kerf/real.h"

#include "reference/precision.h"
#include "reference/slice.h"

typedef struct {
    long double factor;
    int roundings; /* that applying it adds to each term */
    bool exact;    /* the kernel holds the factor itself exactly */
} scale;

static long double larger(long double a, long double b)
{
    return a > b ? a : b;
}

/* Every partial sum, scaled or not, is a multiple of one power of two and small enough for the
 * accumulator to hold it, so no operation rounds. */
static bool is_exact(const kerf_arithmetic *arithmetic, scale by, const kerf_sum *sum,
                     const kerf_sum *rest, long double magnitude)
{
    if (!by.exact || sum->fractional || (rest->fractional && rest->terms > 1))
        return false;
    long double grain = kerf_grain_of((double)by.factor);
    if (rest->magnitude != 0) {
        if ((double)rest->value != rest->value)
            return false;
        const double rest_grain = rest->fractional ? kerf_grain_of((double)rest->value) : 1;
        grain = rest_grain < grain ? rest_grain : grain;
    }
    if (arithmetic->contract.flush_to_zero && rest->fractional)
        return false;
    return grain >= arithmetic->min_normal && magnitude * arithmetic->unit <= grain &&
           larger(sum->magnitude, sum->largest_factor) * arithmetic->unit <= 1;
}

/* An underflow is multiplied by whatever factors come after it. */
static long double underflow_error(const kerf_arithmetic *arithmetic, scale by, const kerf_sum *sum,
                                   const kerf_sum *rest, int64_t terms)
{
    const bool flushes = arithmetic->contract.flush_to_zero;
    long double later = larger(1, fabsl(by.factor));
    if (flushes || by.roundings > 0)
        later *= larger(1, sum->largest_factor);
    if (flushes)
        later = larger(later, rest->largest_factor);
    if (flushes && fabsl(by.factor) < arithmetic->min_normal)
        later = larger(later, sum->magnitude);
    return 3 * (long double)terms * arithmetic->tiny * later;
}

/* A kernel that flushes takes a subnormal alpha or beta for zero, and then need not read what it
 * scales. That is the factor of a whole sum, or one side of a lone product. */
static bool may_go_unread(const kerf_arithmetic *arithmetic, long double factor,
                          const kerf_sum *sum)
{
    return arithmetic->contract.flush_to_zero &&
           (fabsl(factor) < arithmetic->min_normal ||
            (sum->terms == 1 && sum->inverse_partner * arithmetic->min_normal > 1));
}

/* Adds the terms that have a NaN or an infinity for a factor. */
static kerf_real with_specials(const kerf_arithmetic *arithmetic, kerf_real finite,
                               long double factor, const kerf_sum *sum)
{
    const kerf_contract *contract = &arithmetic->contract;
    if ((sum->zero_times_special || sum->special != 0) && may_go_unread(arithmetic, factor, sum)) {
        finite.alternatives |= KERF_MAY_OVERFLOW;
        return finite;
    }
    if (sum->zero_times_special) {
        if (contract->skips_zeros)
            finite.alternatives |= KERF_MAY_BE_NAN;
        else
            finite.value = NAN;
    }
    if (sum->special == 0)
        return finite;
    /* The partner of an infinity may be flushed, or scaled down, to zero first. */
    const long double vanishing = 2 * arithmetic->tiny * sum->inverse_partner;
    if (vanishing >= fabsl(factor) || (contract->flush_to_zero && vanishing >= 1) ||
        fabsl(factor) < arithmetic->tiny)
        finite.alternatives |= contract->skips_zeros ? KERF_OPEN : KERF_MAY_BE_NAN;
    finite.value += factor * sum->special;
    return finite;
}

static kerf_real total(const kerf_arithmetic *arithmetic, scale by, const kerf_sum *sum,
                       const kerf_sum *rest)
{
    const long double size = fabsl(by.factor);
    const long double magnitude = size * sum->magnitude + rest->magnitude;
    const int64_t terms = sum->terms + rest->terms;
    kerf_real result = {by.factor * sum->value + rest->value, 0,
                        sum->alternatives | rest->alternatives};

    /* A term meets one product, terms - 1 additions and the scaling. The last of these roundings
     * is left to the comparison. */
    const int64_t rounding =
        kerf_is_long(arithmetic, terms) ? terms - sum->zeros - rest->zeros : terms;
    const long double gamma =
        kerf_gamma(arithmetic, rounding > 0 ? rounding - 1 + by.roundings : 0);
    if (is_exact(arithmetic, by, sum, rest, magnitude))
        result.error = 0;
    else if (gamma == INFINITY)
        result.alternatives |= KERF_OPEN;
    else
        result.error = (gamma + (long double)(terms + 3) * KERF_REFERENCE_UNIT) * magnitude +
                       (1 + gamma) * underflow_error(arithmetic, by, sum, rest, rounding);

    const long double peak = larger(larger(magnitude, sum->magnitude), size * sum->largest_factor);
    if (peak + peak * gamma > arithmetic->highest)
        result.alternatives |= KERF_MAY_OVERFLOW;
    result = with_specials(arithmetic, result, by.factor, sum);
    return with_specials(arithmetic, result, 1, rest);
}

kerf_real kerf_sum_total(const kerf_arithmetic *arithmetic, kerf_sum sum)
{
    return total(arithmetic, (scale){1, 0, true}, &sum, &(kerf_sum){0});
}

kerf_real kerf_sum_scaled(const kerf_arithmetic *arithmetic, double alpha, kerf_sum sum,
                          kerf_sum rest)
{
    if (isfinite(alpha))
        return total(arithmetic, (scale){alpha, fabs(alpha) != 1, true}, &sum, &rest);
    /* An empty sum may or may not be scaled, and a zero may be skipped. */
    if (sum.terms == 0 || arithmetic->contract.skips_zeros)
        return kerf_anything();
    /* Infinity times the total and the total of infinite terms differ in sign and in class. */
    return (kerf_real){alpha * (sum.value + sum.special) + rest.special, 0,
                       isinf(alpha) ? KERF_MAY_OVERFLOW : 0};
}

kerf_real kerf_sum_mean(const kerf_arithmetic *arithmetic, kerf_sum sum, int64_t count)
{
    const bool power_of_two = (count & (count - 1)) == 0;
    const scale by = {1.0L / (long double)count, 2, power_of_two};
    return total(arithmetic, by, &sum, &(kerf_sum){0});
}

void kerf_terms_add(const kerf_arithmetic *arithmetic, kerf_terms *terms, kerf_real term)
{
    term = kerf_stored(arithmetic, term);
    terms->value += term.value;
    terms->alternatives |= term.alternatives;
    terms->count++;
    terms->zeros += term.value == 0 && term.error == 0;
    if (isfinite(term.value)) {
        terms->magnitude += fabsl(term.value);
        terms->error += term.error;
    }
}

kerf_real kerf_terms_total(const kerf_arithmetic *arithmetic, kerf_terms terms)
{
    const long double count = (long double)terms.count;
    const long double gamma = kerf_gamma(arithmetic, kerf_max(terms.count - terms.zeros - 1, 0));
    const long double peak = terms.magnitude + terms.error;
    if (gamma == INFINITY)
        return kerf_anything();
    kerf_real result = {terms.value, terms.error + (gamma + count * KERF_REFERENCE_UNIT) * peak,
                        terms.alternatives};
    if (arithmetic->contract.flush_to_zero)
        result.error += count * arithmetic->tiny;
    if (peak + gamma * peak > arithmetic->highest)
        result.alternatives |= KERF_MAY_OVERFLOW;
    return result;
}
