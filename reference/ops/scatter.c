/* scatter, scatter_add and scatter_reduce. For axis 1, src[i, j, k] goes to
 * output[i, index[i, j, k], k]. */
#include "reference/families/arrivals.h"

enum { REDUCE = KERF_MOVE_TRIM + 1, EXCLUDE_INPUT };
enum { INPUT, INDEX, SRC, OUTPUT };

static const kerf_param reduce_params[] = {KERF_GATHER_PARAMS, KERF_COMBINATION_PARAMS, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[INDEX] = shapes[SRC] = kerf_gather_index_shape(args);
    return args->params[KERF_MOVE_COUNT].value;
}

/* What goes to one output element lies on the line of src through it, along the axis. */
static kerf_arrivals search_for(const kerf_reference *reference, const int64_t *index)
{
    const kerf_tensor *src = &reference->args.tensors[SRC];
    const int64_t along = reference->args.params[KERF_MOVE_AXIS].value;
    int64_t first[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, 0, first);
    kerf_arrivals line = {src->shape[along], kerf_moved_from(reference, SRC, first), 1,
                          .indices = 1, .wanted = {index[along]}};
    for (int axis = 0; axis < src->rank; axis++) {
        line.source_step *= axis > along ? src->shape[axis] : 1;
        line.left = first[axis] < src->shape[axis] ? line.left : 0;
    }
    line.index = line.source.position;
    line.index_step = line.source_step;
    return line;
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_holds_an_arrival(reference, search_for(reference, index), results, index);
}

static kerf_combination added(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_combination){search_for(reference, index), KERF_BY_SUM};
}

static kerf_combination reduced(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    return (kerf_combination){search_for(reference, index), (kerf_combiner)p[REDUCE].value,
                              p[EXCLUDE_INPUT].value};
}

KERF_COMBINATION_FORMS(added)
KERF_COMBINATION_FORMS(reduced)

const kerf_op kerf_op_scatter = {
    .name = "scatter",
    .formula = "output = input, with each element of src put where its index says",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_gather_params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .accepts = accepts,
};

const kerf_op kerf_op_scatter_add = {
    .name = "scatter_add",
    .formula = "output = input, with each element of src added where its index says",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = kerf_gather_params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .real = added_real,
    .integer = added_integer,
};

const kerf_op kerf_op_scatter_reduce = {
    .name = "scatter_reduce",
    .formula = "output = input, combined with the elements of src that their indices send there",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = reduce_params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .real = reduced_real,
    .integer = reduced_integer,
};
