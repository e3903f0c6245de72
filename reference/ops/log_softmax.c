#include "reference/families/exponentials.h"

enum { INPUT };

/* output[i] = input[i] - largest - log(sum over j of exp(input[j] - largest)) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    const kerf_partition partition = kerf_partition_of(reference, &line);
    const kerf_real logarithm = kerf_partition_log(arithmetic, partition);
    const kerf_real shifted = kerf_add(arithmetic, kerf_exact(kerf_at(reference, INPUT, index)),
                                       kerf_exact(-partition.largest));
    kerf_real result = kerf_add(arithmetic, shifted, kerf_negated(logarithm));
    /* input - logsumexp(input) rounds largest + logarithm instead. */
    if (isfinite(result.value))
        result.error +=
            arithmetic->unit * (fabsl(partition.largest + logarithm.value) + result.error);
    return result;
}

const kerf_op kerf_op_log_softmax = {
    .name = "log_softmax",
    .formula = "output = input - log(sum(exp(input))) along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_softmax_shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
