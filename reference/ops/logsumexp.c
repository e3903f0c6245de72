#include "reference/families/exponentials.h"

enum { INPUT };

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return KERF_EXP_COST * kerf_reduction_shape(args, shapes);
}

/* output = largest + log(sum over i of exp(input[i] - largest)) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_reduced_line(reference, index);
    if (line.length == 0)
        return kerf_exact(-INFINITY);
    for (int64_t i = 0; i < line.length; i++)
        if (isnan(kerf_scalar_at(reference, INPUT, kerf_line_at(&line, i))))
            return kerf_exact(NAN);
    const kerf_partition partition = kerf_partition_of(reference, &line);
    if (isinf(partition.largest))
        return kerf_exact(partition.largest);
    kerf_real result = kerf_add(arithmetic, kerf_exact(partition.largest),
                                kerf_partition_log(arithmetic, partition));
    /* Where nothing overflows the shift may be left out, and then the whole result is a log. */
    result.error += kerf_function(arithmetic, result.value).error;
    return result;
}

const kerf_op kerf_op_logsumexp = {
    .name = "logsumexp",
    .formula = "output = log(sum(exp(input))) over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
