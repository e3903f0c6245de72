#include "reference/families/movement.h"

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[KERF_SELECT_INPUT] = kerf_ranked_shape(args);
    shapes[KERF_SELECT_INDEX] = shapes[KERF_SELECT_OUTPUT] = kerf_gather_index_shape(args);
    return 1;
}

/* output[i, j, k] = input[i, index[i, j, k], k], for axis 1 */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t position = kerf_position(reference, KERF_SELECT_INDEX, index);
    int64_t at[KERF_MAX_RANK] = {0};
    kerf_move_along(reference, index, kerf_selected(reference, position), at);
    return kerf_moved_from(reference, KERF_SELECT_INPUT, at);
}

const kerf_op kerf_op_gather = {
    .name = "gather",
    .formula = "output = the element of input that each index names along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_gather_params,
    .tensors = kerf_select_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .copy = element,
};
