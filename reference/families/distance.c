#include "reference/families/distance.h"

enum { BATCH, M, N, K, P };

static const char *const order_names[] = {"2", "1", "inf", "0.5", "1.5", "3", NULL};
static const double orders[] = {2, 1, INFINITY, 0.5, 1.5, 3};

const kerf_param kerf_distance_params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [P] = {"p", KERF_CHOICE, .optional = true, .choices = order_names},
    {0},
};

double kerf_distance_order(const kerf_args *args)
{
    return orders[args->params[P].value];
}

int64_t kerf_distance_shapes(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const double order = kerf_distance_order(args);
    shapes[KERF_X1] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[K].value}};
    shapes[KERF_X2] = (kerf_shape){3, {p[BATCH].value, p[N].value, p[K].value}};
    shapes[KERF_DISTANCES] = (kerf_shape){3, {p[BATCH].value, p[M].value, p[N].value}};
    return order == 1 || order == 2 || isinf(order) ? 4 : 32;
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
