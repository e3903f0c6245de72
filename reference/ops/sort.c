#include "reference/families/ranking.h"

enum { RANK, SHAPE, AXIS, DESCENDING, STABLE };

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),          [SHAPE] = KERF_SHAPE_PARAM,
    [AXIS] = KERF_LINE_AXIS_PARAM,        [DESCENDING] = KERF_FLAG_PARAM("descending"),
    [STABLE] = KERF_FLAG_PARAM("stable"), {0},
};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return kerf_ranking_shape(args, args->params[SHAPE].at[kerf_line_axis(args)], shapes);
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const kerf_ranking ranking = {
        .descending = p[DESCENDING].value, .sorted = true, .stable = p[STABLE].value};
    return kerf_ranking_accepts(reference, results, index, ranking);
}

const kerf_op kerf_op_sort = {
    .name = "sort",
    .formula = "values = input[indices], in order along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = kerf_ranking_tensors,
    .shape = shape,
    .accepts = accepts,
};
