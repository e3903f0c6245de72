/* scatter and scatter_add. For axis 1, src[i, j, k] goes to output[i, index[i, j, k], k]. */
#include "reference/families/movement.h"

enum { INPUT, INDEX, SRC, OUTPUT };

static const kerf_operand tensors[] = {[INPUT] = {.name = "input"},
                                       [INDEX] = {"index", KERF_INPUT, KERF_I64},
                                       [SRC] = {.name = "src"},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[INDEX] = shapes[SRC] = kerf_gather_index_shape(args);
    return args->params[KERF_MOVE_COUNT].value;
}

/* Where to look for what goes to one output element: the line of src through it, along the axis. */
typedef struct {
    int64_t position, step, left;
    int64_t wanted; /* the index that they have */
} search;

static search search_for(const kerf_reference *reference, const int64_t *index)
{
    const kerf_tensor *src = &reference->args.tensors[SRC];
    const int64_t along = reference->args.params[KERF_MOVE_AXIS].value;
    int64_t first[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, 0, first);
    search line = {kerf_position(reference, SRC, first), 1, src->shape[along], index[along]};
    for (int axis = 0; axis < src->rank; axis++) {
        line.step *= axis > along ? src->shape[axis] : 1;
        line.left = first[axis] < src->shape[axis] ? line.left : 0;
    }
    return line;
}

/* Sets `*position` to the next element of src that goes there. False if there is no more. */
static bool next_arrival(const kerf_reference *reference, search *line, int64_t *position)
{
    while (line->left-- > 0) {
        *position = line->position;
        line->position += line->step;
        if (kerf_selected(reference, *position) == line->wanted)
            return true;
    }
    return false;
}

/* output = any one of the elements that arrive, or input if none does */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    search line = search_for(reference, index);
    bool replaced = false;
    for (int64_t position; next_arrival(reference, &line, &position); replaced = true)
        if (kerf_is_copy_of(reference, results, index, (kerf_source){SRC, position}))
            return true;
    return !replaced &&
           kerf_is_copy_of(reference, results, index, kerf_moved_from(reference, INPUT, index));
}

/* output = input + the sum of the elements that arrive */
static kerf_real real_sum(const kerf_reference *reference, const int64_t *index)
{
    search line = search_for(reference, index);
    kerf_sum sum = {0};
    kerf_sum_product(&sum, kerf_at(reference, INPUT, index), 1);
    for (int64_t position; next_arrival(reference, &line, &position);)
        kerf_sum_product(&sum, kerf_scalar_at(reference, SRC, position), 1);
    return kerf_sum_total(&reference->arithmetic, sum);
}

static kerf_integer integer_sum(const kerf_reference *reference, const int64_t *index)
{
    search line = search_for(reference, index);
    uint64_t sum = kerf_integer_at(reference, INPUT, kerf_position(reference, INPUT, index));
    for (int64_t position; next_arrival(reference, &line, &position);)
        sum += kerf_integer_at(reference, SRC, position);
    return (kerf_integer){.value = sum};
}

const kerf_op kerf_op_scatter = {
    .name = "scatter",
    .formula = "output = input, with each element of src put where its index says",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_gather_params,
    .tensors = tensors,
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
    .tensors = tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .real = real_sum,
    .integer = integer_sum,
};
