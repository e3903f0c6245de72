#include "reference/families/movement.h"

enum { RANK, SHAPE, ROWS, FEATURES };
enum { WEIGHT, INDEX, OUTPUT };

/* The output has one more axis than the index. */
static kerf_range rank_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, KERF_MAX_RANK - 1};
}

static const kerf_param params[] = {
    {"rank", KERF_RANK, .plain = 1, .range = rank_range},
    KERF_SHAPE_PARAM,
    {"rows", KERF_SIZE, .plain = 1, .min = 1},
    KERF_SIZE_PARAM("features"),
    {0},
};

static const kerf_operand tensors[] = {[WEIGHT] = {.name = "weight"},
                                       [INDEX] = {"index", KERF_INPUT, KERF_I64},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[WEIGHT] = (kerf_shape){.rank = 2, .size = {p[ROWS].value, p[FEATURES].value}};
    shapes[INDEX] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[OUTPUT].size[shapes[OUTPUT].rank++] = p[FEATURES].value;
    return 1;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    kerf_keep_indices_below(args, tensor, args->params[ROWS].value, bits);
}

/* output[i, feature] = weight[index[i], feature] */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t row = kerf_selected(reference, kerf_position(reference, INDEX, index));
    const int64_t at[KERF_MAX_RANK] = {row, index[reference->args.params[RANK].value]};
    return kerf_moved_from(reference, WEIGHT, at);
}

const kerf_op kerf_op_embedding = {
    .name = "embedding",
    .formula = "output = the row of weight that each index names",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .copy = element,
};
