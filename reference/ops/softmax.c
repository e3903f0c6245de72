#include "reference/families/exponentials.h"

enum { INPUT };

/* output[i] = exp(input[i] - largest) / sum over j of exp(input[j] - largest) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    const kerf_partition partition = kerf_partition_of(reference, &line);
    const kerf_real total = partition.total;
    if (isnan(total.value))
        return kerf_exact(NAN);
    if (total.error >= total.value)
        return kerf_anything();
    const kerf_real reciprocal = {1 / total.value,
                                  1 / (total.value - total.error) - 1 / total.value, 0};
    /* A weight that was taken against its block's largest element is rescaled once. */
    const long double exponent = kerf_at(reference, INPUT, index) - partition.largest;
    return kerf_mul(arithmetic, reciprocal,
                    kerf_softmax_weight(arithmetic, kerf_exact(exponent), exponent < 0));
}

const kerf_op kerf_op_softmax = {
    .name = "softmax",
    .formula = "output = exp(input) / sum(exp(input)) along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_softmax_shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
