#include "reference/families/movement.h"

enum { RANK, SHAPE, SWAP };
enum { INPUT, OUTPUT };

static kerf_range swap_range(const kerf_args *args, int axis)
{
    return (kerf_range){0, args->params[RANK].value - 1 - axis};
}

static const kerf_param params[] = {KERF_RANK_PARAM(0),
                                    KERF_SHAPE_PARAM,
                                    {"swap", KERF_COUNT, KERF_EACH_AXIS, .range = swap_range},
                                    {0}};

/* Each permutation is one series of swaps, so every valid value of the parameter names one. */
static void permutation(const kerf_value *p, int *from)
{
    for (int axis = 0; axis < KERF_MAX_RANK; axis++)
        from[axis] = axis;
    for (int axis = 0; axis < p[RANK].value; axis++) {
        const int64_t other = kerf_min(axis + p[SWAP].at[axis], p[RANK].value - 1);
        const int chosen = from[other];
        from[other] = from[axis];
        from[axis] = chosen;
    }
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    int from[KERF_MAX_RANK];
    permutation(args->params, from);
    kerf_same_shape(args, shapes);
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        shapes[OUTPUT].size[axis] = shapes[INPUT].size[from[axis]];
    return 1;
}

/* Axis k of the output is axis from[k] of the input. */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    int from[KERF_MAX_RANK];
    permutation(reference->args.params, from);
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < reference->args.params[RANK].value; axis++)
        at[from[axis]] = index[axis];
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_transpose = {
    .name = "transpose",
    .formula = "output = input with its axes in any order",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .copy = element,
};
