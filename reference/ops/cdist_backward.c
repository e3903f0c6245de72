/* The gradient of cdist by x1. As in PyTorch, the forward pass's distances are an input. */
#include "reference/families/distance.h"
#include "reference/families/line.h"
#include "reference/families/polynomial.h"

enum { GRAD_OUTPUT = KERF_DISTANCES + 1, GRAD_X1 };

static const kerf_operand tensors[] = {[KERF_X1] = {"x1"},
                                       [KERF_X2] = {"x2"},
                                       [KERF_DISTANCES] = {"output"},
                                       [GRAD_OUTPUT] = {"grad_output"},
                                       [GRAD_X1] = {"grad_x1", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t cost = kerf_distance_shapes(args, shapes);
    shapes[GRAD_OUTPUT] = shapes[KERF_DISTANCES];
    shapes[GRAD_X1] = shapes[KERF_X1];
    return 2 * cost * shapes[KERF_X2].size[1];
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == KERF_DISTANCES)
        kerf_force_sign(&args->tensors[tensor], false, bits);
}

/* For p = 1, sign(a - b). For p = inf the same where |a - b| is the distance, and 0 elsewhere. */
static kerf_real corner_slope(const kerf_reference *reference, double a, double b, double distance)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const bool everywhere = kerf_distance_order(&reference->args) == 1;
    const kerf_real gap = kerf_stored(arithmetic, kerf_distance_gap(arithmetic, a, b));
    if (isnan(gap.value) ||
        (!everywhere && (gap.alternatives || isinf(gap.value) || !isfinite(distance))))
        return kerf_anything();
    const long double sign = (a > b) - (a < b);
    const bool may_vanish = arithmetic->contract.flush_to_zero && gap.value <= gap.error;
    if (everywhere || (gap.error == 0 && gap.value == distance))
        return (kerf_real){sign, may_vanish, 0};
    /* The gap may be rounded, to the accumulator or to the dtype, before it is compared. */
    const bool may_equal = fabsl(gap.value - distance) <= gap.error ||
                           kerf_round(reference->args.dtype, gap.value) == distance ||
                           (may_vanish && kerf_reads_as_zero(reference, distance));
    return may_equal ? (kerf_real){sign / 2, 0.5, 0} : kerf_exact(0);
}

/* sign(a - b) * (|a - b| / distance)^(p - 1); 0 where the distance is, or for p < 1 the gap */
static kerf_polynomial slope(const kerf_reference *reference, double a, double b, double distance)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const double p = kerf_distance_order(&reference->args);
    if (p == 1 || isinf(p))
        return kerf_poly_factor(arithmetic, corner_slope(reference, a, b, distance));
    const kerf_real gap = kerf_distance_gap(arithmetic, a, b);
    if (distance == 0 || (p < 1 && gap.value == 0))
        return (kerf_polynomial){.alternatives = isfinite(gap.value) ? 0 : KERF_MAY_BE_NAN};
    kerf_real power = kerf_distance_power(arithmetic, gap, p - 1);
    power.value = a < b ? -power.value : power.value;
    /* For p = 2 a matrix product may take a and b apart. */
    const kerf_polynomial rise = p == 2 ? kerf_poly_sub(kerf_poly_factor(arithmetic, kerf_exact(a)),
                                                        kerf_poly_factor(arithmetic, kerf_exact(b)))
                                        : kerf_poly_factor(arithmetic, power);
    const kerf_real run = kerf_distance_power(arithmetic, kerf_exact(distance), p - 1);
    return kerf_poly_mul(rise,
                         kerf_poly_factor(arithmetic, kerf_div(arithmetic, kerf_exact(1), run)));
}

/* grad_x1[i, k] = sum over j of grad_output[i, j] * slope(x1[i, k], x2[j, k], output[i, j]) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const double a = kerf_at(reference, KERF_X1, index);
    kerf_polynomial sum = {0};
    for (int64_t j = 0; j < reference->args.tensors[KERF_X2].shape[1]; j++) {
        const int64_t pair = kerf_position(reference, KERF_DISTANCES,
                                           (int64_t[KERF_MAX_RANK]){index[0], index[1], j});
        const double b =
            kerf_at(reference, KERF_X2, (int64_t[KERF_MAX_RANK]){index[0], j, index[2]});
        const kerf_polynomial grad = kerf_poly_at(reference, GRAD_OUTPUT, pair);
        const kerf_polynomial factor =
            slope(reference, a, b, kerf_scalar_at(reference, KERF_DISTANCES, pair));
        /* A pair with no slope may be skipped, or multiplied by 0. */
        if (factor.degree == 0)
            sum.alternatives |= factor.alternatives | (isfinite(grad.value) ? 0 : KERF_MAY_BE_NAN);
        else
            sum = kerf_poly_add(sum, kerf_poly_mul(grad, factor));
    }
    return kerf_poly_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_cdist_backward = {
    .name = "cdist_backward",
    .formula = "grad_x1 = the gradient of cdist by x1",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_distance_params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
