/* sum, and mean, which is the same sum scaled. */
#include "reference/families/line.h"

enum { INPUT };

/* output[index] = sum over steps along the reduced axes of input[index + step] */
static kerf_sum terms_of(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_sum sum = {0};
    for (int64_t i = 0; i < line.length; i++)
        kerf_sum_product(&sum, kerf_scalar_at(reference, INPUT, kerf_line_at(&line, i)), 1);
    return sum;
}

static kerf_real real_sum(const kerf_reference *reference, const int64_t *index)
{
    return kerf_sum_total(&reference->arithmetic, terms_of(reference, index));
}

static kerf_integer integer_sum(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    uint64_t sum = 0;
    for (int64_t i = 0; i < line.length; i++)
        sum += kerf_integer_at(reference, INPUT, kerf_line_at(&line, i));
    return (kerf_integer){.value = sum};
}

static kerf_real mean(const kerf_reference *reference, const int64_t *index)
{
    const kerf_sum sum = terms_of(reference, index);
    return sum.terms > 0 ? kerf_sum_mean(&reference->arithmetic, sum, sum.terms) : kerf_exact(NAN);
}

const kerf_op kerf_op_sum = {
    .name = "sum",
    .formula = "output = the sum of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = real_sum,
    .integer = integer_sum,
};

const kerf_op kerf_op_mean = {
    .name = "mean",
    .formula = "output = the mean of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = mean,
};
