#include "reference/families/movement.h"

enum { RANK, SHAPE, AXIS, START, END, STEP };
enum { INPUT, SRC, OUTPUT };

/* As in Python, an end may count from the axis's end or lie past it. */
static const kerf_param params[] = {
    KERF_MOVE_AXIS_PARAMS,
    [START] = {"start", KERF_COUNT, .range = kerf_move_offset_range},
    [END] = {"end", KERF_COUNT, .plain = 1, .range = kerf_move_offset_range},
    [STEP] = {"step", KERF_COUNT, .plain = 1, .min = 1, .optional = true},
    {0},
};

static int64_t coordinate_of(const kerf_args *args, int param)
{
    const int64_t length = kerf_move_axis_length(args);
    const int64_t given = args->params[param].value;
    return kerf_clamp(given < 0 ? given + length : given, 0, kerf_max(length, 0));
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t step = args->params[STEP].value;
    const int64_t span = kerf_max(0, coordinate_of(args, END) - coordinate_of(args, START));
    shapes[INPUT] = shapes[SRC] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[SRC].size[args->params[AXIS].value] = (span + step - 1) / step;
    return 1;
}

/* output[start + i * step] = src[i] along the axis, and elsewhere output = input */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    const int64_t step = args->params[STEP].value;
    const int64_t own = index[args->params[AXIS].value];
    const int64_t distance = own - coordinate_of(args, START);
    if (distance < 0 || distance % step != 0 || own >= coordinate_of(args, END))
        return kerf_moved_from(reference, INPUT, index);
    int64_t at[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, distance / step, at);
    return kerf_moved_from(reference, SRC, at);
}

const kerf_op kerf_op_slice_scatter = {
    .name = "slice_scatter",
    .formula = "output = input, with src in its slice start:end:step along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_inset_tensors,
    .shape = shape,
    .copy = element,
};
