#include "reference/families/movement.h"

enum { RANK, SHAPE, FLIPPED };
enum { INPUT };

static const kerf_param params[] = {KERF_RANK_PARAM(0),
                                    KERF_SHAPE_PARAM,
                                    {"flipped", KERF_CHOICE, KERF_EACH_AXIS, .choices = kerf_flag},
                                    {0}};

/* output[i] = input[length - 1 - i], along each flipped axis */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++)
        at[axis] = p[FLIPPED].at[axis] ? p[SHAPE].at[axis] - 1 - index[axis] : index[axis];
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_flip = {
    .name = "flip",
    .formula = "output = input, reversed along any axes",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_same_shape,
    .copy = element,
};
