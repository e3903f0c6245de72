/* index_copy, index_fill, index_add and index_reduce. For axis 1, src[i, j, k] goes to
 * output[i, index[j], k]. */
#include "reference/families/arrivals.h"

enum { ALPHA = KERF_MOVE_COUNT + 1, REDUCE = ALPHA, EXCLUDE_INPUT };
enum { INPUT, INDEX, SRC, OUTPUT, VALUE = SRC };

/* Integers are not scaled. */
static kerf_range alpha_range(const kerf_args *args, int axis)
{
    (void)axis;
    const kerf_format *format = kerf_format_of(args->dtype);
    return format->floating ? (kerf_range){format->lowest, format->highest} : (kerf_range){1, 1};
}

static const kerf_param params[] = {KERF_SELECT_PARAMS, {0}};
static const kerf_param reduce_params[] = {KERF_SELECT_PARAMS, KERF_COMBINATION_PARAMS, {0}};
static const kerf_param add_params[] = {
    KERF_SELECT_PARAMS,
    {"alpha", KERF_SCALAR, .plain = 1, .optional = true, .range = alpha_range},
    {0}};

static const kerf_operand fill_tensors[] = {
    {"input"}, {"index", KERF_INPUT, KERF_I64}, {"value"}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t count = args->params[KERF_MOVE_COUNT].value;
    shapes[INPUT] = shapes[SRC] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[INDEX] = (kerf_shape){1, {count}};
    shapes[SRC].size[args->params[KERF_MOVE_AXIS].value] = count;
    if (args->op->tensors == fill_tensors)
        shapes[VALUE] = (kerf_shape){.rank = 0};
    return count;
}

static kerf_arrivals search_for(const kerf_reference *reference, const int64_t *index)
{
    return kerf_arrivals_by_vectors(reference, SRC, 1, index);
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_holds_an_arrival(reference, search_for(reference, index), results, index);
}

static void constrain_fill(const kerf_args *args, int tensor, uint64_t *bits)
{
    kerf_keep_indices_on_axis(args, tensor, bits);
    if (tensor == VALUE)
        kerf_keep_number(args, bits);
}

static kerf_source filled(const kerf_reference *reference, const int64_t *index)
{
    kerf_arrivals search = search_for(reference, index);
    return kerf_next_arrival(reference, &search, &(kerf_source){0})
               ? (kerf_source){VALUE, 0}
               : kerf_moved_from(reference, INPUT, index);
}

/* output = input + alpha * the sum of the elements that arrive */
static kerf_real added_real(const kerf_reference *reference, const int64_t *index)
{
    kerf_arrivals search = search_for(reference, index);
    kerf_sum sum = {0};
    kerf_sum own = {0};
    kerf_sum_product(&own, kerf_at(reference, INPUT, index), 1);
    bool any = false;
    for (kerf_source source; kerf_next_arrival(reference, &search, &source); any = true)
        kerf_sum_product(&sum, kerf_scalar_at(reference, SRC, source.position), 1);
    return kerf_sum_scaled(&reference->arithmetic, any ? reference->args.params[ALPHA].real : 1,
                           sum, own);
}

static kerf_integer added_integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_combination sum = {search_for(reference, index), KERF_BY_SUM};
    return kerf_combined_integer(reference, sum, index);
}

static kerf_combination reduced(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    return (kerf_combination){search_for(reference, index), (kerf_combiner)p[REDUCE].value,
                              p[EXCLUDE_INPUT].value};
}

KERF_COMBINATION_FORMS(reduced)

const kerf_op kerf_op_index_copy = {
    .name = "index_copy",
    .formula = "output = input, with each slice of src put where its index says",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .accepts = accepts,
};

const kerf_op kerf_op_index_fill = {
    .name = "index_fill",
    .formula = "output = input, with value in the slices that index names",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = fill_tensors,
    .shape = shape,
    .constrain = constrain_fill,
    .copy = filled,
};

const kerf_op kerf_op_index_add = {
    .name = "index_add",
    .formula = "output = input, with alpha times each slice of src added where its index says",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = add_params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .real = added_real,
    .integer = added_integer,
};

const kerf_op kerf_op_index_reduce = {
    .name = "index_reduce",
    .formula = "output = input, combined with the slices of src that their indices send there",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = reduce_params,
    .tensors = kerf_scatter_tensors,
    .shape = shape,
    .constrain = kerf_keep_indices_on_axis,
    .real = reduced_real,
    .integer = reduced_integer,
};
