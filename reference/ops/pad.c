#include "reference/families/common.h"

enum { RANK, SHAPE, MODE, BEFORE, AFTER, CROP_BEFORE, CROP_AFTER, END };
enum { INPUT, VALUE, OUTPUT };
enum { CONSTANT, REFLECT, REPLICATE, CIRCULAR };

static const char *const modes[] = {"constant", "reflect", "replicate", "circular", NULL};

/* PyTorch's limits: a reflection is shorter than the axis, and a wrap goes round at most once. */
static kerf_range pad_range(const kerf_args *args, int axis)
{
    const int64_t length = args->params[SHAPE].at[axis];
    switch (args->params[MODE].value) {
    case REFLECT:
        return (kerf_range){0, kerf_max(0, length - 1)};
    case REPLICATE:
        return (kerf_range){0, length > 0 ? INFINITY : 0};
    case CIRCULAR:
        return (kerf_range){0, length};
    default:
        return (kerf_range){0, INFINITY};
    }
}

/* The pads that apply. A negative one cuts elements off. */
static int64_t net_before(const kerf_value *p, int axis)
{
    return p[BEFORE].at[axis] - p[CROP_BEFORE].at[axis];
}

static int64_t net_after(const kerf_value *p, int axis)
{
    return p[AFTER].at[axis] - p[CROP_AFTER].at[axis];
}

/* No more is cut off than there is, and enough is left for the other end to wrap round once. */
static int64_t most_cut(const kerf_value *p, int axis, int64_t other_pad)
{
    const int64_t wrapped = p[MODE].value == CIRCULAR ? kerf_max(0, other_pad) : 0;
    return p[SHAPE].at[axis] + kerf_min(0, other_pad) - wrapped;
}

static kerf_range crop_before_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    return (kerf_range){0, p[BEFORE].at[axis] + most_cut(p, axis, p[AFTER].at[axis])};
}

static kerf_range crop_after_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    return (kerf_range){0, p[AFTER].at[axis] + most_cut(p, axis, net_before(p, axis))};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [MODE] = {"mode", KERF_CHOICE, .optional = true, .choices = modes},
    [BEFORE] = {"before", KERF_COUNT, KERF_EACH_AXIS, .range = pad_range},
    [AFTER] = {"after", KERF_COUNT, KERF_EACH_AXIS, .range = pad_range},
    [CROP_BEFORE] = {"crop_before", KERF_COUNT, KERF_EACH_AXIS, .optional = true,
                     .range = crop_before_range},
    [CROP_AFTER] = {"crop_after", KERF_COUNT, KERF_EACH_AXIS, .optional = true,
                    .range = crop_after_range},
    [END] = {0},
};

static const kerf_operand tensors[] = {[INPUT] = {.name = "input"},
                                       [VALUE] = {.name = "value"},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[VALUE] = (kerf_shape){.rank = 0};
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        shapes[OUTPUT].size[axis] += net_before(args->params, axis) + net_after(args->params, axis);
    return 1;
}

/* The coordinate that stands for i, which may lie outside 0..length-1; -1 for the constant. */
static int64_t source_coordinate(const kerf_value *p, int axis, int64_t i)
{
    const int64_t length = p[SHAPE].at[axis];
    if (i >= 0 && i < length)
        return i;
    switch (p[MODE].value) {
    case REFLECT:
        return i < 0 ? -i : 2 * (length - 1) - i;
    case REPLICATE:
        return kerf_clamp(i, 0, length - 1);
    case CIRCULAR:
        /* A wrap goes round what the other end's cut leaves. */
        return i < 0 ? i + length + kerf_min(0, net_after(p, axis))
                     : i - length - kerf_min(0, net_before(p, axis));
    default:
        return -1;
    }
}

/* output[i] = input[i - before], continued past the ends as the mode says */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++) {
        at[axis] = source_coordinate(p, axis, index[axis] - net_before(p, axis));
        if (at[axis] < 0)
            return (kerf_source){VALUE, 0};
    }
    return (kerf_source){INPUT, kerf_position(reference, INPUT, at)};
}

const kerf_op kerf_op_pad = {
    .name = "pad",
    .formula = "output = input, continued by a constant, reflection, its edge or wrapping",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .copy = element,
};
