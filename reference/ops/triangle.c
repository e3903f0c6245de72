/* tril and triu, of the matrices in the last two axes. */
#include "reference/families/movement.h"

enum { RANK, SHAPE, DIAGONAL };

static const kerf_param params[] = {
    {"rank", KERF_RANK, .plain = 2, .min = 2},
    KERF_SHAPE_PARAM,
    {"diagonal", KERF_COUNT, .optional = true, .range = kerf_move_offset_range},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[KERF_MASKED_INPUT] = shapes[KERF_MASKED_OUTPUT] = kerf_ranked_shape(args);
    shapes[KERF_MASKED_ZERO] = (kerf_shape){.rank = 0};
    return 1;
}

/* column - row - diagonal */
static int64_t height_above_diagonal(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    return index[p[RANK].value - 1] - index[p[RANK].value - 2] - p[DIAGONAL].value;
}

static kerf_source kept_if(bool kept, const kerf_reference *reference, const int64_t *index)
{
    return kept ? kerf_moved_from(reference, KERF_MASKED_INPUT, index)
                : (kerf_source){KERF_MASKED_ZERO, 0};
}

static kerf_source lower(const kerf_reference *reference, const int64_t *index)
{
    return kept_if(height_above_diagonal(reference, index) <= 0, reference, index);
}

static kerf_source upper(const kerf_reference *reference, const int64_t *index)
{
    return kept_if(height_above_diagonal(reference, index) >= 0, reference, index);
}

const kerf_op kerf_op_tril = {
    .name = "tril",
    .formula = "output = input where column - row <= diagonal, else 0",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_masked_tensors,
    .shape = shape,
    .constrain = kerf_keep_zero,
    .copy = lower,
};

const kerf_op kerf_op_triu = {
    .name = "triu",
    .formula = "output = input where column - row >= diagonal, else 0",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_masked_tensors,
    .shape = shape,
    .constrain = kerf_keep_zero,
    .copy = upper,
};
