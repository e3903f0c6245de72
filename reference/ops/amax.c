/* amax and amin, and aminmax, which gives both. */
#include "reference/families/extreme.h"

enum { INPUT, LEAST, GREATEST };

static const kerf_param params[] = {
    KERF_RANK_PARAM(0), KERF_NONEMPTY_SHAPE_PARAM, KERF_KEEP_PARAM, {0}};

static kerf_real extreme(const kerf_reference *reference, const int64_t *index, kerf_sense sense)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_real result = kerf_exact(kerf_extreme(reference, &line, sense));
    /* A kernel that flushes cannot tell its subnormal inputs apart. */
    if (reference->arithmetic.contract.flush_to_zero && kerf_reads_as_zero(reference, result.value))
        result.error = fabsl(result.value) + reference->arithmetic.min_normal;
    return result;
}

static kerf_real real_max(const kerf_reference *reference, const int64_t *index)
{
    return extreme(reference, index, KERF_GREATEST);
}

static kerf_real real_min(const kerf_reference *reference, const int64_t *index)
{
    return extreme(reference, index, KERF_LEAST);
}

static kerf_integer integer_max(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = (uint64_t)(int64_t)real_max(reference, index).value};
}

static kerf_integer integer_min(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = (uint64_t)(int64_t)real_min(reference, index).value};
}

static const kerf_operand both_tensors[] = {
    [INPUT] = {"input"}, [LEAST] = {"min", KERF_OUTPUT}, [GREATEST] = {"max", KERF_OUTPUT}, {0}};

static int64_t both_shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t terms = kerf_reduction_shape(args, shapes);
    shapes[GREATEST] = shapes[LEAST];
    return terms;
}

static kerf_real real_either(const kerf_reference *reference, const int64_t *index)
{
    return (reference->output == LEAST ? real_min : real_max)(reference, index);
}

static kerf_integer integer_either(const kerf_reference *reference, const int64_t *index)
{
    return (reference->output == LEAST ? integer_min : integer_max)(reference, index);
}

const kerf_op kerf_op_amax = {
    .name = "amax",
    .formula = "output = the greatest element of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = real_max,
    .integer = integer_max,
};

const kerf_op kerf_op_amin = {
    .name = "amin",
    .formula = "output = the least element of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = real_min,
    .integer = integer_min,
};

const kerf_op kerf_op_aminmax = {
    .name = "aminmax",
    .formula = "the least and the greatest element of input over any axes",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = both_tensors,
    .shape = both_shape,
    .real = real_either,
    .integer = integer_either,
};
