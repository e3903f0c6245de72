#include "reference/families/movement.h"

static const kerf_param params[] = {KERF_SELECT_PARAMS, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t count = args->params[KERF_MOVE_COUNT].value;
    shapes[KERF_SELECT_INPUT] = shapes[KERF_SELECT_OUTPUT] = kerf_ranked_shape(args);
    shapes[KERF_SELECT_INDEX] = (kerf_shape){.rank = 1, .size = {count}};
    shapes[KERF_SELECT_OUTPUT].size[args->params[KERF_MOVE_AXIS].value] = count;
    return 1;
}

/* output[i, j, k] = input[i, index[j], k], for axis 1 */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t axis = reference->args.params[KERF_MOVE_AXIS].value;
    int64_t at[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, kerf_selected(reference, index[axis]), at);
    return kerf_moved_from(reference, KERF_SELECT_INPUT, at);
}

const kerf_op kerf_op_index_select = {
    .name = "index_select",
    .formula = "output = the slices of input that index names along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_select_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .copy = element,
};
