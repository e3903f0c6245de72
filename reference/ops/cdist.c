#include "reference/families/distance.h"
#include "reference/families/moments.h"
#include "reference/families/polynomial.h"

static const kerf_operand tensors[] = {
    [KERF_X1] = {"x1"}, [KERF_X2] = {"x2"}, [KERF_DISTANCES] = {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t cost = kerf_distance_shapes(args, shapes);
    return cost * shapes[KERF_X1].size[2];
}

/* sqrt(sum of (a - b)^2), which is also sqrt(max(a . a - 2 a . b + b . b, 0)) */
static kerf_real euclidean(const kerf_reference *reference, int64_t a, int64_t b, int64_t count)
{
    kerf_polynomial sum = {0};
    for (int64_t i = 0; i < count; i++) {
        const kerf_polynomial difference = kerf_poly_sub(kerf_poly_at(reference, KERF_X1, a + i),
                                                         kerf_poly_at(reference, KERF_X2, b + i));
        sum = kerf_poly_add(sum, kerf_poly_mul(difference, difference));
    }
    const kerf_real squares = kerf_poly_total(&reference->arithmetic, sum);
    /* -2 a . b may overflow, and be clamped to 0. */
    if (isfinite(squares.value) && squares.alternatives & KERF_MAY_OVERFLOW)
        return kerf_anything();
    return kerf_distance_power(&reference->arithmetic, squares, 0.5);
}

/* output[i, j] = (sum over k of |x1[i, k] - x2[j, k]|^p)^(1/p), or the largest gap for p = inf */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const double p = kerf_distance_order(&reference->args);
    const int64_t count = reference->args.tensors[KERF_X1].shape[2];
    const int64_t a =
        kerf_position(reference, KERF_X1, (int64_t[KERF_MAX_RANK]){index[0], index[1]});
    const int64_t b =
        kerf_position(reference, KERF_X2, (int64_t[KERF_MAX_RANK]){index[0], index[2]});
    if (p == 2)
        return euclidean(reference, a, b, count);
    kerf_terms powers = {0};
    kerf_real largest = kerf_exact(0);
    for (int64_t k = 0; k < count; k++) {
        const kerf_real gap =
            kerf_distance_gap(arithmetic, kerf_scalar_at(reference, KERF_X1, a + k),
                              kerf_scalar_at(reference, KERF_X2, b + k));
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

const kerf_op kerf_op_cdist = {
    .name = "cdist",
    .formula = "output[i, j] = the p-norm of x1[i] - x2[j]",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_distance_params,
    .tensors = tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
