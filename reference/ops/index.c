/* NumPy's advanced indexing by one to three vectors, on neighbouring axes from `axis` on. With two
 * and axis 1, element [i, j] of what is read or written is input[i, index0[j], index1[j]]. */
#include "reference/families/arrivals.h"
#include "reference/families/line.h"

enum { RANK, SHAPE, AXIS, COUNT, INDICES, FROM_END };
enum { INPUT, FIRST_INDEX, PICKED = FIRST_INDEX + KERF_MAX_INDICES, PUT_OUTPUT };

static kerf_range indices_range(const kerf_args *args, int axis)
{
    (void)axis;
    const int64_t axes_left = args->params[RANK].value - args->params[AXIS].value;
    return (kerf_range){1, kerf_clamp(axes_left, 1, KERF_MAX_INDICES)};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_NONEMPTY_SHAPE_PARAM,
    [AXIS] = {"axis", KERF_COUNT, .range = kerf_move_axis_range},
    [COUNT] = KERF_SIZE_PARAM("count"),
    [INDICES] = {"indices", KERF_COUNT, .plain = 1, .optional = true, .range = indices_range},
    [FROM_END] = KERF_FLAG_PARAM("from_end"),
    {0},
};

/* clang-format off */
#define INDEXED {"input"}, {"index0", KERF_INPUT, KERF_I64}, {"index1", KERF_INPUT, KERF_I64}, \
    {"index2", KERF_INPUT, KERF_I64}
/* clang-format on */

static const kerf_operand tensors[] = {INDEXED, {"output", KERF_OUTPUT}, {0}};
static const kerf_operand put_tensors[] = {INDEXED, {"src"}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[INPUT] = kerf_ranked_shape(args);
    for (int i = 0; i < KERF_MAX_INDICES; i++)
        shapes[FIRST_INDEX + i] = (kerf_shape){1, {i < p[INDICES].value ? p[COUNT].value : 0}};
    kerf_shape *picked = &shapes[PICKED];
    *picked = (kerf_shape){.rank = 0};
    for (int axis = 0; axis < p[RANK].value; axis++)
        if (axis <= p[AXIS].value || axis >= p[AXIS].value + p[INDICES].value)
            picked->size[picked->rank++] =
                axis == p[AXIS].value ? p[COUNT].value : p[SHAPE].at[axis];
    return 1;
}

static int64_t put_shape(const kerf_args *args, kerf_shape *shapes)
{
    shape(args, shapes);
    shapes[PUT_OUTPUT] = shapes[INPUT];
    return args->params[COUNT].value;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_value *p = args->params;
    if (tensor >= FIRST_INDEX && tensor < FIRST_INDEX + p[INDICES].value)
        kerf_wrap_indices(&args->tensors[tensor], p[SHAPE].at[p[AXIS].value + tensor - FIRST_INDEX],
                          p[FROM_END].value, bits);
}

static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int along = (int)p[AXIS].value;
    const int indices = (int)p[INDICES].value;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++) {
        if (axis < along || axis >= along + indices)
            at[axis] = index[axis < along ? axis : axis - indices + 1];
        else
            at[axis] = (int64_t)reference->bits[FIRST_INDEX + axis - along][index[along]];
        at[axis] += at[axis] < 0 ? p[SHAPE].at[axis] : 0;
    }
    return kerf_moved_from(reference, INPUT, at);
}

static kerf_combination added(const kerf_reference *reference, const int64_t *index)
{
    const int indices = (int)reference->args.params[INDICES].value;
    return (kerf_combination){kerf_arrivals_by_vectors(reference, PICKED, indices, index),
                              KERF_BY_SUM};
}

KERF_COMBINATION_FORMS(added)

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_holds_an_arrival(reference, added(reference, index).search, results, index);
}

const kerf_op kerf_op_index = {
    .name = "index",
    .formula = "output = input[..., index0, index1, index2]",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .copy = element,
};

const kerf_op kerf_op_index_put = {
    .name = "index_put",
    .formula = "output = input, and then output[..., index0, index1, index2] = src",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = put_tensors,
    .shape = put_shape,
    .constrain = constrain,
    .accepts = accepts,
};

const kerf_op kerf_op_index_put_add = {
    .name = "index_put_add",
    .formula = "output = input, with src added at [..., index0, index1, index2]",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = put_tensors,
    .shape = put_shape,
    .constrain = constrain,
    .real = added_real,
    .integer = added_integer,
};
