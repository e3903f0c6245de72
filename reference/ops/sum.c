#include "reference/families/common.h"

enum { RANK, SHAPE, KEEP };
enum { INPUT, OUTPUT };

/* The axes that are not kept are summed, and have size 1 in the output. */
static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [KEEP] = {"keep", KERF_CHOICE, KERF_EACH_AXIS, .optional = true, .choices = kerf_flag},
    {0},
};

/* Sets the extents that one output element sums over, and returns their product. */
static int64_t summed_extents(const kerf_value *p, int64_t *extents)
{
    int64_t terms = 1;
    for (int axis = 0; axis < p[RANK].value; axis++) {
        extents[axis] = p[KEEP].at[axis] ? 1 : p[SHAPE].at[axis];
        if (__builtin_mul_overflow(terms, extents[axis], &terms))
            terms = INT64_MAX;
    }
    return terms;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    int64_t extents[KERF_MAX_RANK];
    kerf_same_shape(args, shapes);
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        if (!args->params[KEEP].at[axis])
            shapes[OUTPUT].size[axis] = 1;
    return summed_extents(args->params, extents);
}

/* output[index] = sum over steps along the summed axes of input[index + step] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const int rank = (int)reference->args.params[RANK].value;
    const int64_t origin = kerf_position(reference, INPUT, index);
    int64_t extents[KERF_MAX_RANK] = {0};
    int64_t step[KERF_MAX_RANK] = {0};
    kerf_sum sum = {0};
    for (int64_t left = summed_extents(reference->args.params, extents); left > 0; left--) {
        const int64_t position = origin + kerf_position(reference, INPUT, step);
        kerf_sum_product(&sum, kerf_scalar_at(reference, INPUT, position), 1);
        kerf_next_index(step, extents, rank);
    }
    return kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_sum = {
    .name = "sum",
    .formula = "output = the sum of input over any axes",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .real = element,
};
