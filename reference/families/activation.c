#include "reference/families/activation.h"

/* For f16, f32 and f64: where e^x is lost beside 1, overflows, turns subnormal and vanishes. Then
 * where e^2x overflows in f32, and the usual threshold of softplus. */
const double kerf_activation_landmarks[] = {7.6246,
                                            16.6355,
                                            36.7368,
                                            11.0899,
                                            88.72283905206835,
                                            709.782712893384,
                                            9.7041,
                                            87.3365447505531,
                                            708.3964185322641,
                                            17.3287,
                                            103.97207708399179,
                                            745.1332191019411,
                                            44.3614,
                                            20,
                                            0};

kerf_real kerf_exponential(const kerf_arithmetic *arithmetic, kerf_real x)
{
    /* It may be 2^(x * log2(e)), with the constant and the product rounded. */
    x.error += kerf_rounded(arithmetic, fabsl(x.value) + x.error, 2).error;
    kerf_real e = kerf_through(arithmetic, expl, x);
    /* Where even long double underflows, e^x is not exactly 0, and times an infinity is no NaN. */
    if (e.value == 0 && isfinite(x.value))
        e.error += LDBL_MIN;
    /* It may be s + (s * t) * p(t) for a power of two s, where s * t is flushed and s is not. That
     * loses under 1.2 times the smallest normal number, of which storing e allows for 1. */
    if (arithmetic->contract.flush_to_zero)
        e.error += arithmetic->tiny / 5;
    return e;
}

kerf_real kerf_logistic(const kerf_arithmetic *arithmetic, kerf_real x)
{
    /* With e = e^-|x|, it is e / (1 + e) below zero, and 1 minus that above. */
    const kerf_real e = kerf_exponential(arithmetic, x.value < 0 ? x : kerf_negated(x));
    const kerf_real tail = kerf_ratio(arithmetic, e, kerf_one_plus(arithmetic, e));
    const kerf_real folded = x.value < 0 ? tail : kerf_one_plus(arithmetic, kerf_negated(tail));

    /* As defined, it is 0 once the divisor overflows. */
    const kerf_real divisor = kerf_stored(
        arithmetic, kerf_one_plus(arithmetic, kerf_exponential(arithmetic, kerf_negated(x))));
    const bool overflows = divisor.alternatives & KERF_MAY_OVERFLOW;
    return kerf_either(folded,
                       overflows ? kerf_exact(0) : kerf_div(arithmetic, kerf_exact(1), divisor));
}

bool kerf_exponential_overflows(const kerf_arithmetic *arithmetic, kerf_real x)
{
    const kerf_real e = kerf_stored(arithmetic, kerf_exponential(arithmetic, x));
    return isinf(e.value) || e.alternatives & KERF_MAY_OVERFLOW;
}

static kerf_real log_one_plus_exp(const kerf_arithmetic *arithmetic, kerf_real x)
{
    return kerf_through(arithmetic, log1pl,
                        kerf_stored(arithmetic, kerf_exponential(arithmetic, x)));
}

kerf_real kerf_soft_maximum(const kerf_arithmetic *arithmetic, kerf_real x)
{
    if (x.value < 0)
        return log_one_plus_exp(arithmetic, x);
    const kerf_real folded = kerf_add(arithmetic, x, log_one_plus_exp(arithmetic, kerf_negated(x)));
    return kerf_exponential_overflows(arithmetic, x)
               ? folded
               : kerf_either(folded, log_one_plus_exp(arithmetic, x));
}

kerf_real kerf_gated(const kerf_arithmetic *arithmetic, long double x, kerf_real gate)
{
    if (x == -INFINITY)
        return (kerf_real){0, 0, KERF_MAY_BE_NAN};
    return kerf_mul(arithmetic, kerf_exact(x), gate);
}

kerf_real kerf_amplified(const kerf_arithmetic *arithmetic, kerf_real result, long double factor)
{
    if (isfinite(result.value) && isfinite(factor) && fabsl(factor) > 1)
        result.error += arithmetic->contract.absolute_error * (fabsl(factor) - 1);
    return result;
}
