/* var, std and var_mean. */
#include "reference/families/moments.h"

enum { RANK, SHAPE, KEEP, UNBIASED, CORRECTION };
enum { INPUT, VARIANCE, MEAN };

static const kerf_param params[] = {KERF_RANK_PARAM(0),
                                    KERF_SHAPE_PARAM,
                                    KERF_KEEP_PARAM,
                                    KERF_FLAG_PARAM("unbiased"),
                                    {"correction", KERF_COUNT, .optional = true},
                                    {0}};

static const kerf_operand both_tensors[] = {[INPUT] = {"input"},
                                            [VARIANCE] = {"variance", KERF_OUTPUT},
                                            [MEAN] = {"mean", KERF_OUTPUT},
                                            {0}};

static int64_t both_shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t terms = kerf_reduction_shape(args, shapes);
    shapes[MEAN] = shapes[VARIANCE];
    return terms;
}

/* variance = sum over i of (input[i] - mean)^2 / (n - correction), and 1 less if unbiased */
static kerf_real variance_or_mean(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    const kerf_moments moments = kerf_moments_of(reference, &line);
    if (reference->output == MEAN)
        return moments.mean;
    const kerf_value *p = reference->args.params;
    const int64_t correction = p[UNBIASED].value + p[CORRECTION].value;
    return correction > 0
               ? kerf_corrected(&reference->arithmetic, moments.variance, line.length, correction)
               : moments.variance;
}

static kerf_real deviation(const kerf_reference *reference, const int64_t *index)
{
    return kerf_sqrt(&reference->arithmetic, variance_or_mean(reference, index));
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
    .real = variance_or_mean,
};

const kerf_op kerf_op_std = {
    .name = "std",
    .formula = "output = the standard deviation of input over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .landmarks = kerf_square_landmarks,
    .real = deviation,
};

const kerf_op kerf_op_var_mean = {
    .name = "var_mean",
    .formula = "the variance and the mean of input over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = both_tensors,
    .shape = both_shape,
    .landmarks = kerf_square_landmarks,
    .real = variance_or_mean,
};
