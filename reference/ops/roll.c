#include "reference/families/movement.h"

enum { RANK, SHAPE, SHIFT };
enum { INPUT };

static const kerf_param params[] = {
    KERF_RANK_PARAM(1),
    KERF_SHAPE_PARAM,
    {"shift", KERF_COUNT, KERF_EACH_AXIS, .range = kerf_move_offset_range},
    {0}};

/* output[i] = input[(i - shift) mod length] */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++) {
        const int64_t length = p[SHAPE].at[axis];
        at[axis] = (index[axis] - p[SHIFT].at[axis] % length + length) % length;
    }
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_roll = {
    .name = "roll",
    .formula = "output[i] = input[(i - shift) mod length], along each axis",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_same_shape,
    .copy = element,
};
