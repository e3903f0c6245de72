#include "reference/families/distance.h"

#include "reference/families/polynomial.h"

enum { BATCH, M, N, K, P };

const char *const kerf_distance_order_names[] = {"2", "1", "inf", "0.5", "1.5", "3", NULL};
const double kerf_distance_orders[] = {2, 1, INFINITY, 0.5, 1.5, 3};

const kerf_param kerf_distance_params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [P] = KERF_DISTANCE_ORDER_PARAM,
    {0},
};

double kerf_distance_order(const kerf_args *args)
{
    return kerf_distance_orders[args->params[P].value];
}

int64_t kerf_distance_cost(double p)
{
    return p == 1 || p == 2 || isinf(p) ? 4 : 32;
}

int64_t kerf_distance_shapes(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[KERF_X1] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[K].value}};
    shapes[KERF_X2] = (kerf_shape){3, {p[BATCH].value, p[N].value, p[K].value}};
    shapes[KERF_DISTANCES] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[N].value}};
    return kerf_distance_cost(kerf_distance_order(args));
}

kerf_real kerf_distance_power(const kerf_arithmetic *arithmetic, kerf_real x, long double exponent)
{
    if (exponent == 1)
        return x;
    x = kerf_stored(arithmetic, x);
    kerf_real result = {powl(x.value, exponent), 0, x.alternatives};
    if (!isfinite(x.value) || (x.value == 0 && x.error == 0))
        return result;
    const long double one_end = powl(fmaxl(x.value - x.error, 0), exponent);
    const long double other_end = powl(x.value + x.error, exponent);
    const long double top = fmaxl(one_end, other_end);
    /* An overflow to a negative power is finite again. */
    if (isinf(top) || (exponent < 0 && x.alternatives & KERF_MAY_OVERFLOW))
        return kerf_anything();
    result.error = fmaxl(top - result.value, result.value - fminl(one_end, other_end)) +
                   kerf_function(arithmetic, top).error;
    /* A cube may be two products, and an exponent such as 1/3 is rounded. */
    const bool rounded = kerf_round(arithmetic->contract.accumulator, exponent) != exponent;
    result.error += top * kerf_gamma(arithmetic, 2) * (1 + (rounded ? fabsl(logl(top)) : 0));
    return result;
}

kerf_real kerf_distance_gap(const kerf_arithmetic *arithmetic, double a, double b)
{
    kerf_real gap = kerf_add(arithmetic, kerf_exact(a), kerf_exact(-b));
    gap.value = fabsl(gap.value);
    return gap;
}

/* sqrt(sum of (a - b)^2), which is also sqrt(max(a . a - 2 a . b + b . b, 0)) */
static kerf_real euclidean(const kerf_reference *reference, kerf_source a, kerf_source b,
                           int64_t count)
{
    kerf_polynomial sum = {0};
    for (int64_t i = 0; i < count; i++) {
        const kerf_polynomial difference =
            kerf_poly_sub(kerf_poly_at(reference, a.tensor, a.position + i),
                          kerf_poly_at(reference, b.tensor, b.position + i));
        sum = kerf_poly_add(sum, kerf_poly_mul(difference, difference));
    }
    const kerf_real squares = kerf_poly_total(&reference->arithmetic, sum);
    /* -2 a . b may overflow, and be clamped to 0. */
    if (isfinite(squares.value) && squares.alternatives & KERF_MAY_OVERFLOW)
        return kerf_anything();
    return kerf_distance_power(&reference->arithmetic, squares, 0.5);
}

kerf_real kerf_distance(const kerf_reference *reference, double p, kerf_source a, kerf_source b,
                        int64_t count)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (p == 2)
        return euclidean(reference, a, b, count);
    kerf_terms powers = {0};
    kerf_real largest = kerf_exact(0);
    for (int64_t k = 0; k < count; k++) {
        const kerf_real gap =
            kerf_distance_gap(arithmetic, kerf_scalar_at(reference, a.tensor, a.position + k),
                              kerf_scalar_at(reference, b.tensor, b.position + k));
        if (isfinite(p))
            kerf_terms_add(arithmetic, &powers, kerf_distance_power(arithmetic, gap, p));
        else if (gap.value > largest.value || isnan(gap.value))
            largest.value = gap.value;
        largest.error = fmaxl(largest.error, gap.error);
    }
    if (isinf(p))
        return largest;
    return kerf_distance_power(arithmetic, kerf_terms_total(arithmetic, powers), 1.0L / p);
}

kerf_real kerf_euclidean_norm(const kerf_reference *reference, const kerf_line *line)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    long double squares = 0;
    int64_t infinities = 0;
    int64_t n = 0; /* a zero changes neither the sum nor its scale */
    for (int64_t i = 0; i < line->length; i++) {
        const long double x = kerf_scalar_at(reference, 0, kerf_line_at(line, i));
        squares += x * x;
        infinities += isinf(x) != 0;
        n += x != 0;
    }
    /* Scaling by the largest so far divides one infinity by the next; hypot ranks one over NaN. */
    if (!isfinite(squares))
        return (kerf_real){squares, 0, infinities + isnan(squares) > 1 ? KERF_MAY_OVERFLOW : 0};

    /* Each element may rescale the sum as s * (old / new)^2 + 1, which rounds five times. The
     * root halves that error, and rounds once itself before the scale is put back. */
    const long double norm = sqrtl(squares);
    kerf_real result = {norm, norm * kerf_gamma(arithmetic, (5 * n + 1) / 2 + 2), 0};
    if (squares == 0)
        return kerf_exact(0);
    if (arithmetic->contract.flush_to_zero)
        result.error += sqrtl((long double)n) * arithmetic->tiny;
    if (arithmetic->contract.unscaled_norm) {
        result.error += sqrtl(2 * (long double)n * arithmetic->tiny);
        if (squares * (1 + kerf_gamma(arithmetic, n)) > arithmetic->highest)
            result.alternatives |= KERF_MAY_OVERFLOW;
    }
    return result;
}
