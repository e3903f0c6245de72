#include "reference/families/movement.h"

enum { RANK, SHAPE, START, STEP, LENGTH };
enum { INPUT, OUTPUT };

static kerf_range start_range(const kerf_args *args, int axis)
{
    return (kerf_range){0, kerf_max(0, args->params[SHAPE].at[axis] - 1)};
}

static kerf_range length_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    const int64_t step = kerf_max(1, p[STEP].at[axis]); /* a mutation may have left it at 0 */
    const int64_t most = (p[SHAPE].at[axis] - p[START].at[axis] + step - 1) / step;
    return (kerf_range){kerf_min(1, most), most};
}

static const kerf_param params[] = {
    KERF_RANK_PARAM(1),
    KERF_SHAPE_PARAM,
    {"start", KERF_COUNT, KERF_EACH_AXIS, .range = start_range},
    {"step", KERF_COUNT, KERF_EACH_AXIS, .plain = 1, .min = 1, .optional = true},
    {"length", KERF_SIZE, KERF_EACH_AXIS, .plain = 1, .range = length_range},
    {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        shapes[OUTPUT].size[axis] = args->params[LENGTH].at[axis];
    return 1;
}

/* output[i] = input[start + i * step] */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++)
        at[axis] = p[START].at[axis] + index[axis] * p[STEP].at[axis];
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_slice = {
    .name = "slice",
    .formula = "output[i] = input[start + i * step], along each axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .copy = element,
};
