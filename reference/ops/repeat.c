#include "reference/families/movement.h"

enum { RANK, SHAPE, REPEATS };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    KERF_RANK_PARAM(1), KERF_SHAPE_PARAM, {"repeats", KERF_COUNT, KERF_EACH_AXIS, .plain = 1}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        shapes[OUTPUT].size[axis] *= args->params[REPEATS].at[axis];
    return 1;
}

/* output[i] = input[i mod length] */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++)
        at[axis] = index[axis] % p[SHAPE].at[axis];
    return kerf_moved_from(reference, INPUT, at);
}

const kerf_op kerf_op_repeat = {
    .name = "repeat",
    .formula = "output = copies of input, tiled along each axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .copy = element,
};
