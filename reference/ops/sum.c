/* sum, nansum, and mean, which is the same sum scaled. */
#include "reference/families/line.h"
#include "reference/families/mixed.h"

/* output[index] = sum over steps along the reduced axes of input[index + step] */
static inline kerf_mixed_sum terms_of(const kerf_reference *reference, const int64_t *index,
                                      bool skip_nan)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_mixed_sum terms = {0};
    for (int64_t i = 0; i < line.length; i++) {
        const int64_t position = kerf_line_at(&line, i);
        if (!(skip_nan && isnan(kerf_scalar_at(reference, 0, position))))
            kerf_mixed_term(reference, position, &terms);
    }
    return terms;
}

static kerf_real real_sum(const kerf_reference *reference, const int64_t *index)
{
    return kerf_mixed_total(&reference->arithmetic, terms_of(reference, index, false), 1);
}

static kerf_real nansum(const kerf_reference *reference, const int64_t *index)
{
    return kerf_mixed_total(&reference->arithmetic, terms_of(reference, index, true), 1);
}

static kerf_real mean(const kerf_reference *reference, const int64_t *index)
{
    const int64_t count = kerf_reduced_line(reference, index).length;
    if (count == 0)
        return kerf_exact(NAN);
    return kerf_mixed_total(&reference->arithmetic, terms_of(reference, index, false), count);
}

static kerf_integer integer_sum(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_integer sum = {0};
    for (int64_t i = 0; i < line.length; i++)
        kerf_mixed_add(reference, kerf_line_at(&line, i), &sum);
    return sum;
}

const kerf_op kerf_op_sum = {
    .name = "sum",
    .formula = "output = the sum of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_REALS_AND_BOOL,
    .out_dtypes = KERF_REALS_AND_BOOL,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = real_sum,
    .integer = integer_sum,
};

const kerf_op kerf_op_nansum = {
    .name = "nansum",
    .formula = "output = the sum of the elements of input that are not NaN, over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = nansum,
};

const kerf_op kerf_op_mean = {
    .name = "mean",
    .formula = "output = the mean of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_REALS,
    .out_dtypes = KERF_FLOATS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = mean,
};
