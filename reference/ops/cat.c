#include "reference/families/movement.h"

enum { INPUTS = KERF_MOVE_AXIS + 1, LENGTHS };
enum { MOST_INPUTS = 4, OUTPUT = MOST_INPUTS };

static kerf_range inputs_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){1, MOST_INPUTS};
}

static kerf_range length_range(const kerf_args *args, int later_input)
{
    return (kerf_range){0, later_input + 1 < args->params[INPUTS].value ? INFINITY : 0};
}

/* `shape` is the first input's, and `lengths` are the others' sizes along the axis. */
static const kerf_param params[] = {
    KERF_MOVE_AXIS_PARAMS,
    {"inputs", KERF_COUNT, .plain = 1, .range = inputs_range},
    {"lengths", KERF_SIZE, MOST_INPUTS - 1, .plain = 1, .range = length_range},
    {0}};

static const kerf_operand tensors[] = {{.name = "input0"},
                                       {.name = "input1"},
                                       {.name = "input2"},
                                       {.name = "input3"},
                                       {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t axis = p[KERF_MOVE_AXIS].value;
    shapes[0] = shapes[OUTPUT] = kerf_ranked_shape(args);
    for (int input = 1; input < MOST_INPUTS; input++) {
        shapes[input] = shapes[0];
        shapes[input].size[axis] = p[LENGTHS].at[input - 1];
        shapes[OUTPUT].size[axis] += shapes[input].size[axis];
        if (input >= p[INPUTS].value)
            shapes[input] = (kerf_shape){.rank = 1};
    }
    return 1;
}

/* output[i] = input k[i - the lengths of the inputs before k], along the axis */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t axis = reference->args.params[KERF_MOVE_AXIS].value;
    int64_t coordinate = index[axis];
    int input = 0;
    while (coordinate >= reference->args.tensors[input].shape[axis])
        coordinate -= reference->args.tensors[input++].shape[axis];
    int64_t at[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, coordinate, at);
    return kerf_moved_from(reference, input, at);
}

const kerf_op kerf_op_cat = {
    .name = "cat",
    .formula = "output = up to four inputs, joined along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .copy = element,
};
