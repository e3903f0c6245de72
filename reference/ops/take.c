#include "reference/families/line.h"
#include "reference/families/movement.h"

enum { RANK, SHAPE, COUNT, FROM_END };

static const kerf_param params[] = {KERF_RANK_PARAM(0),
                                    KERF_NONEMPTY_SHAPE_PARAM,
                                    KERF_SIZE_PARAM("count"),
                                    KERF_FLAG_PARAM("from_end"),
                                    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[KERF_SELECT_INPUT] = kerf_ranked_shape(args);
    shapes[KERF_SELECT_INDEX] = shapes[KERF_SELECT_OUTPUT] =
        (kerf_shape){1, {args->params[COUNT].value}};
    return 1;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == KERF_SELECT_INDEX)
        kerf_wrap_indices(&args->tensors[tensor], kerf_elements(&args->tensors[KERF_SELECT_INPUT]),
                          args->params[FROM_END].value, bits);
}

static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const int64_t position = kerf_selected(reference, index[0]);
    const int64_t elements = kerf_elements(&reference->args.tensors[KERF_SELECT_INPUT]);
    return (kerf_source){KERF_SELECT_INPUT, position < 0 ? position + elements : position};
}

const kerf_op kerf_op_take = {
    .name = "take",
    .formula = "output = the element of input at each row-major position in index",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_select_tensors,
    .shape = shape,
    .constrain = constrain,
    .copy = element,
};
