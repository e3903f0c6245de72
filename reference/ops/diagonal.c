/* diagonal and diagonal_scatter. The diagonal of `axis` and `other_axis` is the last axis of what
 * is read or written, after the axes that remain. */
#include "reference/families/movement.h"

enum { RANK, SHAPE, AXIS, OTHER_AXIS, OFFSET };
enum { INPUT, DIAGONAL, SCATTER_OUTPUT };

static kerf_range axis_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[RANK].value - 2};
}

static kerf_range other_axis_range(const kerf_args *args, int axis)
{
    return (kerf_range){args->params[AXIS].value + 1, axis_range(args, axis).max + 1};
}

static const kerf_param params[] = {
    [RANK] = {"rank", KERF_RANK, .plain = 2, .min = 2},
    [SHAPE] = KERF_SHAPE_PARAM,
    [AXIS] = {"axis", KERF_COUNT, .range = axis_range},
    [OTHER_AXIS] = {"other_axis", KERF_COUNT, .plain = 1, .range = other_axis_range},
    [OFFSET] = {"offset", KERF_COUNT, .optional = true, .range = kerf_move_offset_range},
    {0},
};

static bool remains(const kerf_value *p, int axis)
{
    return axis != p[AXIS].value && axis != p[OTHER_AXIS].value;
}

/* Where along one of the two axes the diagonal starts. */
static int64_t start_on(const kerf_value *p, int64_t axis)
{
    return kerf_max(0, axis == p[AXIS].value ? -p[OFFSET].value : p[OFFSET].value);
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    kerf_shape diagonal = {.rank = 0};
    int64_t length = INT64_MAX;
    for (int axis = 0; axis < p[RANK].value; axis++) {
        if (remains(p, axis))
            diagonal.size[diagonal.rank++] = p[SHAPE].at[axis];
        else
            length = kerf_min(length, kerf_max(0, p[SHAPE].at[axis] - start_on(p, axis)));
    }
    diagonal.size[diagonal.rank++] = length;
    shapes[INPUT] = kerf_ranked_shape(args);
    shapes[DIAGONAL] = diagonal;
    return 1;
}

static int64_t scatter_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[SCATTER_OUTPUT] = kerf_ranked_shape(args);
    return shape(args, shapes);
}

/* output[s, i] = input[s, i, i + offset], or input[s, i - offset, i] for a negative offset */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t i = index[p[RANK].value - 2];
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++)
        at[axis] = remains(p, axis) ? *index++ : start_on(p, axis) + i;
    return kerf_moved_from(reference, INPUT, at);
}

static kerf_source scattered(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t row = index[p[AXIS].value];
    if (index[p[OTHER_AXIS].value] - row != p[OFFSET].value)
        return kerf_moved_from(reference, INPUT, index);
    int64_t at[KERF_MAX_RANK] = {0};
    int rank = 0;
    for (int axis = 0; axis < p[RANK].value; axis++)
        if (remains(p, axis))
            at[rank++] = index[axis];
    at[rank] = row - start_on(p, p[AXIS].value);
    return kerf_moved_from(reference, DIAGONAL, at);
}

const kerf_op kerf_op_diagonal = {
    .name = "diagonal",
    .formula = "output = the elements of input where column - row = offset",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .copy = element,
};

const kerf_op kerf_op_diagonal_scatter = {
    .name = "diagonal_scatter",
    .formula = "output = input, with src where column - row = offset",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_inset_tensors,
    .shape = scatter_shape,
    .copy = scattered,
};
