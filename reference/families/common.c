#include "reference/families/common.h"

const kerf_param kerf_unary_params[] = {KERF_RANK_PARAM(0), KERF_SHAPE_PARAM, {0}};

const kerf_operand kerf_unary_tensors[] = {
    {.name = "input"}, {.name = "output", .role = KERF_OUTPUT}, {0}};

/* Integer results are not clamped. */
kerf_range kerf_output_min_range(const kerf_args *args, int axis)
{
    (void)axis;
    const kerf_format *format = kerf_format_of(args->dtype);
    return (kerf_range){-INFINITY,
                        format->floating && format->parts == 1 ? format->highest : -INFINITY};
}

kerf_range kerf_output_max_range(const kerf_args *args, int axis)
{
    if (kerf_output_min_range(args, axis).max == -INFINITY)
        return (kerf_range){INFINITY, INFINITY};
    int param = 0;
    while (args->op->params[param].range != kerf_output_min_range)
        param++;
    const double low = args->params[param].real;
    if (low == -INFINITY)
        return (kerf_range){kerf_format_of(args->dtype)->lowest, INFINITY};
    return (kerf_range){kerf_round(args->dtype, low + kerf_ulp(args->dtype, low)), INFINITY};
}

kerf_shape kerf_ranked_shape(const kerf_args *args)
{
    kerf_shape shape = {.rank = (int)args->params[0].value};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = args->params[1].at[axis];
    return shape;
}

int64_t kerf_same_shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[0] = shapes[1] = kerf_ranked_shape(args);
    return 1;
}
