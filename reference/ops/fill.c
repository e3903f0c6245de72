#include "reference/families/movement.h"

enum { VALUE, FILLED };

static const kerf_operand fill_tensors[] = {{"value"}, {"output", KERF_OUTPUT}, {0}};

static int64_t fill_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[VALUE] = (kerf_shape){.rank = 0};
    shapes[FILLED] = kerf_ranked_shape(args);
    return 1;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == VALUE)
        kerf_keep_number(args, bits);
}

static kerf_source filled(const kerf_reference *reference, const int64_t *index)
{
    (void)reference;
    (void)index;
    return (kerf_source){VALUE, 0};
}

const kerf_op kerf_op_fill = {
    .name = "fill",
    .formula = "output = value",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = kerf_unary_params,
    .tensors = fill_tensors,
    .shape = fill_shape,
    .constrain = constrain,
    .copy = filled,
};
