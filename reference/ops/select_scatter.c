#include "reference/families/line.h"
#include "reference/families/movement.h"

enum { RANK, SHAPE, AXIS, POSITION };
enum { INPUT, SRC, OUTPUT };

/* A negative position counts from the end. */
static kerf_range position_range(const kerf_args *args, int axis)
{
    (void)axis;
    const int64_t length = kerf_move_axis_length(args);
    return (kerf_range){-length, length - 1};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_NONEMPTY_SHAPE_PARAM,
    [AXIS] = {"axis", KERF_COUNT, .range = kerf_move_axis_range},
    [POSITION] = {"position", KERF_COUNT, .range = position_range},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[SRC] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[SRC].rank--;
    for (int64_t axis = args->params[AXIS].value; axis < shapes[SRC].rank; axis++)
        shapes[SRC].size[axis] = shapes[INPUT].size[axis + 1];
    return 1;
}

/* output[i, j, k] = j == position ? src[i, k] : input[i, j, k], for axis 1 */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t along = p[AXIS].value;
    if ((index[along] - p[POSITION].value) % p[SHAPE].at[along] != 0)
        return kerf_moved_from(reference, INPUT, index);
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value - 1; axis++)
        at[axis] = index[axis + (axis >= along)];
    return kerf_moved_from(reference, SRC, at);
}

const kerf_op kerf_op_select_scatter = {
    .name = "select_scatter",
    .formula = "output = input, with src at one position of an axis",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_inset_tensors,
    .shape = shape,
    .copy = element,
};
