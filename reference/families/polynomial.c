#include "reference/families/polynomial.h"

#include "reference/precision.h"

kerf_polynomial kerf_poly_factor(const kerf_arithmetic *arithmetic, kerf_real x)
{
    x = kerf_stored(arithmetic, x);
    /* An infinity times a sum, and the sum of its products, differ in sign and in class. */
    if (!isfinite(x.value))
        return (kerf_polynomial){.value = x.value,
                                 .reach = 1,
                                 .degree = 1,
                                 .alternatives =
                                     x.alternatives | (isinf(x.value) ? KERF_MAY_OVERFLOW : 0)};
    const long double size = fabsl(x.value) + x.error;
    return (kerf_polynomial){x.value, x.error, size, size > 1 ? size : 1, 0, 1, x.alternatives};
}

kerf_polynomial kerf_poly_at(const kerf_reference *reference, int tensor, int64_t position)
{
    return kerf_poly_factor(&reference->arithmetic,
                            kerf_exact(kerf_scalar_at(reference, tensor, position)));
}

/* Its monomials are all 0, so they round nothing. */
static bool is_zero(kerf_polynomial p)
{
    return p.magnitude == 0 && p.value == 0;
}

kerf_polynomial kerf_poly_add(kerf_polynomial a, kerf_polynomial b)
{
    return (kerf_polynomial){.value = a.value + b.value,
                             .error = a.error + b.error,
                             .magnitude = a.magnitude + b.magnitude,
                             .reach = a.reach + b.reach,
                             .additions = a.additions + b.additions + (!is_zero(a) && !is_zero(b)),
                             .degree = kerf_max(a.degree, b.degree),
                             .alternatives = a.alternatives | b.alternatives};
}

kerf_polynomial kerf_poly_sub(kerf_polynomial a, kerf_polynomial b)
{
    b.value = -b.value;
    return kerf_poly_add(a, b);
}

kerf_polynomial kerf_poly_mul(kerf_polynomial a, kerf_polynomial b)
{
    return (kerf_polynomial){.value = a.value * b.value,
                             .error = fabsl(a.value) * b.error + fabsl(b.value) * a.error +
                                      a.error * b.error,
                             .magnitude = a.magnitude * b.magnitude,
                             .reach = a.reach * b.reach,
                             .additions = is_zero(a) || is_zero(b) ? 0 : a.additions + b.additions,
                             .degree = a.degree + b.degree,
                             .alternatives = a.alternatives | b.alternatives};
}

kerf_real kerf_poly_total(const kerf_arithmetic *arithmetic, kerf_polynomial p)
{
    const int64_t roundings = kerf_max(p.additions + p.degree - 1, 0);
    const long double gamma = kerf_gamma(arithmetic, roundings);
    if (gamma == INFINITY || !isfinite(p.reach) || p.alternatives & KERF_OPEN)
        return kerf_anything();
    /* The 2 is for like terms that are gathered, as in a^2 - 2ab + b^2. */
    if (2 * (1 + gamma) * p.reach > arithmetic->highest && roundings > 0)
        p.alternatives |= KERF_MAY_OVERFLOW;
    if (!isfinite(p.value))
        return arithmetic->contract.skips_zeros ? kerf_anything()
                                                : (kerf_real){p.value, 0, p.alternatives};
    const long double rounding = gamma + (long double)roundings * KERF_REFERENCE_UNIT;
    const long double underflows = 2 * (long double)kerf_min(p.degree, roundings);
    return (kerf_real){p.value,
                       p.error + rounding * p.magnitude +
                           (1 + gamma) * underflows * arithmetic->tiny * p.reach,
                       p.alternatives};
}
