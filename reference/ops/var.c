#include "reference/families/moments.h"

enum { RANK, SHAPE, KEEP, UNBIASED };

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [KEEP] = KERF_KEEP_PARAM,
    [UNBIASED] = KERF_FLAG_PARAM("unbiased"),
    {0},
};

/* output = sum over i of (input[i] - mean)^2 / n, or / (n - 1) if unbiased */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    const kerf_real variance = kerf_moments_of(reference, &line).variance;
    return reference->args.params[UNBIASED].value
               ? kerf_unbiased(&reference->arithmetic, variance, line.length)
               : variance;
}

const kerf_op kerf_op_var = {
    .name = "var",
    .formula = "output = the variance of input over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .landmarks = kerf_square_landmarks,
    .real = element,
};
