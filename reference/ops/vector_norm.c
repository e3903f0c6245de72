#include "reference/families/distance.h"
#include "reference/families/exponentials.h"
#include "reference/families/moments.h"

enum { RANK, SHAPE, KEEP, P };
enum { INPUT };

static const char *const order_names[] = {"2", "1", "inf", "-inf", "0", "0.5", "1.5", "3", NULL};
static const double orders[] = {2, 1, INFINITY, -INFINITY, 0, 0.5, 1.5, 3};

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_NONEMPTY_SHAPE_PARAM,
    [KEEP] = KERF_KEEP_PARAM,
    [P] = {"p", KERF_CHOICE, .optional = true, .choices = order_names},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const double p = orders[args->params[P].value];
    const bool has_powers = isfinite(p) && p != 0 && p != 1 && p != 2;
    return (has_powers ? 2 * KERF_EXP_COST : 1) * kerf_reduction_shape(args, shapes);
}

static double size_at(const kerf_reference *reference, const kerf_line *line, int64_t i)
{
    return fabs(kerf_scalar_at(reference, INPUT, kerf_line_at(line, i)));
}

/* The largest size for p = inf, and the smallest for p = -inf. A NaN is passed on. */
static kerf_real extreme_size(const kerf_reference *reference, const kerf_line *line, double p)
{
    double best = size_at(reference, line, 0);
    for (int64_t i = 1; i < line->length; i++) {
        const double size = size_at(reference, line, i);
        if (isnan(size) || (p > 0 ? size > best : size < best))
            best = size;
    }
    return kerf_stored(&reference->arithmetic, kerf_exact(best));
}

/* The sum of the sizes for p = 1, and the count of those that are not zero for p = 0. */
static kerf_real plain_sum(const kerf_reference *reference, const kerf_line *line, double p)
{
    kerf_sum sum = {0};
    int64_t may_vanish = 0;
    for (int64_t i = 0; i < line->length; i++) {
        const double size = size_at(reference, line, i);
        kerf_sum_product(&sum, p == 1 ? size : size != 0, 1);
        may_vanish += p == 0 && size != 0 && kerf_reads_as_zero(reference, size);
    }
    kerf_real total = kerf_sum_total(&reference->arithmetic, sum);
    total.error += (long double)may_vanish;
    return total;
}

/* output = (sum of |input|^p)^(1/p) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_reduced_line(reference, index);
    const double p = orders[reference->args.params[P].value];
    if (p == 2)
        return kerf_euclidean_norm(reference, &line);
    if (isinf(p))
        return extreme_size(reference, &line, p);
    if (p == 0 || p == 1)
        return plain_sum(reference, &line, p);
    kerf_terms powers = {0};
    for (int64_t i = 0; i < line.length; i++) {
        const double size = size_at(reference, &line, i);
        if (size != 0)
            kerf_terms_add(arithmetic, &powers,
                           kerf_distance_power(arithmetic, kerf_exact(size), p));
    }
    return kerf_distance_power(arithmetic, kerf_terms_total(arithmetic, powers), 1.0L / p);
}

const kerf_op kerf_op_vector_norm = {
    .name = "vector_norm",
    .formula = "output = the p-norm of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
